"""A build from start to end: calibrate, scan, run steps, select, export."""

import os
import time
from functools import partial

from curate.exporter import export
from curate.measure.spot_check import SpotCheck
from curate.output import checks, totals
from curate.output.folder import OutputFolder
from curate.output.manifest import Manifest
from curate.plan import Plan
from curate.runtime.database import Database
from curate.runtime.session import Session
from curate.scan.scanner import scan
from curate.scan.tables import load_facts, unreadable_error
from curate.screening.screener import Screener
from curate.screening.store import VerdictStore
from curate.selection.forecast import Forecast, forecast_of
from curate.selection.pools import create_tables
from curate.selection.selector import Selector
from curate.snapshot.origins import Counting
from curate.snapshot.writer import Published, publish
from curate.sources.reader import SourceFile
from curate.transform.steps import run_steps

# After a shorter one the outcomes come so soon that bare facts are not worth publishing.
_LONG_SCAN_SECONDS = 20


def run(
    session: Session,
    plan: Plan,
    screener: Screener | None,
    output: OutputFolder,
    *,
    allow_short: bool,
) -> Manifest:
    database = session.database
    create_tables(database, plan)
    rules = plan.recipe.rules
    if not session.workspace.snapshot.exists():
        load_facts(session, _files(plan), [], require_reasoning=rules.require_reasoning)
        _publish_facts(session, plan)
    if screener:
        screener.calibrate()
    started = time.monotonic()
    plan = _scan(session, plan)
    check = SpotCheck(session, plan)
    refusal = unreadable_error(database, rules.max_unreadable_share)
    is_long = screener or time.monotonic() - started > _LONG_SCAN_SECONDS
    # Until the selection is made, the last build's outcomes tell a reader more than bare facts.
    if refusal or (is_long and not session.workspace.state().has_outcomes):
        _publish_facts(session, plan)
    if refusal:
        raise refusal

    plan = run_steps(session, plan)
    Selector(session, plan, screener, check).select()
    _decide(database)
    publishing = partial(_publish, plan=plan, has_outcomes=True, reference_only=not check.agrees)
    with session.meanwhile(publishing) as wait_for_snapshot:
        sources = totals.source_reports(database, plan)
        screens = totals.screen_reports(database, plan, screener.calibrations if screener else {})
        checks.check_budgets(database, sources, allow_short=allow_short)
        checks.check_reasoning_is_kept(plan, sources)
        with output.replacing() as folder:
            manifest = export(session, plan, sources, screens, folder)
            wait_for_snapshot()
    return manifest


def dry_run(session: Session, plan: Plan, store: VerdictStore) -> Forecast:
    """As far as the judge. It publishes nothing, but a build reuses its scan and measures."""
    create_tables(session.database, plan)
    plan = _scan(session, plan)
    check = SpotCheck(session, plan)
    if refusal := unreadable_error(session.database, plan.recipe.rules.max_unreadable_share):
        raise refusal
    plan = run_steps(session, plan)
    Selector(session, plan, None, check).select()
    return forecast_of(session, plan, store)


def _scan(session: Session, plan: Plan) -> Plan:
    scanned = scan(session, plan.files)
    plan, rules = plan.with_files(scanned.files), plan.recipe.rules
    load_facts(session, _files(plan), scanned.facts, require_reasoning=rules.require_reasoning)
    return plan


def _files(plan: Plan) -> dict[str, list[SourceFile]]:
    return {source.name: source.files for source in plan.sources}


def _decide(database: Database) -> None:
    database.run("documents")
    database.run("screenings")


def _publish_facts(session: Session, plan: Plan) -> None:
    _decide(session.database)
    _publish(session, plan, has_outcomes=False, reference_only=True)


def _publish(session: Session, plan: Plan, *, has_outcomes: bool, reference_only: bool) -> None:
    tokenizer = os.fsencode(plan.tokenizer.folder), plan.tokenizer.sha256
    sources = {
        source.name: Published(
            [*source.files, *source.rewritten],
            Counting(plan.template, plan.prompts_of(source), *tokenizer, reference_only),
        )
        for source in plan.sources
    }
    publish(session, sources, is_mix=True, has_outcomes=has_outcomes)
