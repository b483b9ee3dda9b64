"""A run from start to end: scan with redaction and scoring, dedup, write."""

import logging
from pathlib import Path

import msgspec

from curate.dedup.finder import NearDuplicates
from curate.errors import CurateError
from curate.output_names import TRACE_CARD, TRACE_DUPLICATES
from curate.runtime.session import Session
from curate.scan.scanner import scan
from curate.scan.tables import load_facts
from curate.snapshot.writer import Published, publish
from curate.sources.reader import SourceFile
from curate.traces.card import Report, Settings, render_card
from curate.traces.scenarios import Scenario
from curate.traces.writer import write_traces

_log = logging.getLogger(__name__)


def run(
    session: Session, files: list[SourceFile], settings: Settings, folder: Path
) -> tuple[Report, list[Scenario]]:
    """Fills `folder` with all but the scenarios, which it returns."""
    database = session.database
    scanned = scan(session, files)
    load_facts(
        session, {"traces": list(scanned.files.values())}, scanned.facts, require_reasoning=False
    )
    database.run("near_duplicates_table")
    database.run("trace_pool")
    NearDuplicates(session, scanned.files, settings.dedup).update()
    database.run("trace_documents")
    published = {"traces": Published(list(scanned.files.values()), None)}
    publish(session, published, is_mix=False, has_outcomes=True)
    if _log.isEnabledFor(logging.INFO):
        for (line,) in database.run("trace_log").fetchall():
            _log.info(line)

    [totals] = database.rows("trace_totals", min_quality=settings.min_quality)
    problem = totals.pop("first_problem")
    if "selected" not in (totals["outcomes"] or ()):
        cause = (
            f"The first problem is {problem}."
            if problem
            else "The input is empty, or no session has that id."
        )
        raise CurateError(f"No trace was found. {cause}")
    report = Report(settings, **totals)
    scenarios = write_traces(
        session, scanned.files, folder, with_scenarios=settings.exports_scenarios
    )
    duplicates = database.rows("trace_duplicates")
    (folder / TRACE_DUPLICATES).write_bytes(msgspec.json.Encoder().encode_lines(duplicates))
    (folder / TRACE_CARD).write_text(render_card(report), encoding="utf-8")
    return report, scenarios
