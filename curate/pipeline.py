"""A build from start to end: calibrate, scan, run steps, select, export."""

import os

from curate.measure.spot_check import start_spot_check
from curate.output import checks, totals
from curate.output.exporter import export
from curate.output.folder import OutputFolder
from curate.output.manifest import Manifest
from curate.plan import Plan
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
        _publish(session, plan, has_outcomes=False)
    if screener:
        screener.calibrate()
    plan = _scan(session, plan)
    fast_counts_agree = start_spot_check(session, plan)
    refusal = unreadable_error(database, rules.max_unreadable_share)
    # Until the selection is made, the last build's outcomes tell a reader more than bare facts.
    if refusal or not session.workspace.state().has_outcomes:
        _publish(session, plan, has_outcomes=False)
    if refusal:
        raise refusal

    plan = run_steps(session, plan)
    Selector(session, plan, screener).select(fast_counts_agree)
    _publish(session, plan, has_outcomes=True, reference_only=not fast_counts_agree())
    sources = totals.source_reports(database, plan)
    screens = totals.screen_reports(database, plan, screener.calibrations if screener else {})
    checks.check_budgets(database, sources, allow_short=allow_short)
    checks.check_reasoning_is_kept(plan, sources)

    with output.replacing() as folder:
        return export(session, plan, sources, screens, folder)


def dry_run(session: Session, plan: Plan, store: VerdictStore) -> Forecast:
    """As far as the judge. It publishes nothing, but a build reuses its scan and measures."""
    create_tables(session.database, plan)
    plan = _scan(session, plan)
    fast_counts_agree = start_spot_check(session, plan)
    if refusal := unreadable_error(session.database, plan.recipe.rules.max_unreadable_share):
        raise refusal
    plan = run_steps(session, plan)
    Selector(session, plan, None).select(fast_counts_agree)
    return forecast_of(session, plan, store)


def _scan(session: Session, plan: Plan) -> Plan:
    scanned = scan(session, plan.files)
    plan, rules = plan.with_files(scanned.files), plan.recipe.rules
    load_facts(session, _files(plan), scanned.facts, require_reasoning=rules.require_reasoning)
    return plan


def _files(plan: Plan) -> dict[str, list[SourceFile]]:
    return {source.name: source.files for source in plan.sources}


def _publish(
    session: Session, plan: Plan, *, has_outcomes: bool, reference_only: bool = True
) -> None:
    session.database.run("documents")
    session.database.run("screenings")
    tokenizer = os.fsencode(plan.tokenizer.folder), plan.tokenizer.sha256
    sources = {
        source.name: Published(
            [*source.files, *source.rewritten],
            Counting(plan.template, plan.prompts_of(source), *tokenizer, reference_only),
        )
        for source in plan.sources
    }
    publish(session, sources, is_mix=True, has_outcomes=has_outcomes)
