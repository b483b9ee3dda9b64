"""A build from start to end: scan, select, export."""

from curate.export import checks, totals
from curate.export.exporter import export
from curate.export.folder import OutputFolder
from curate.export.manifest import Manifest
from curate.export.notes import notes
from curate.measure.spot_check import start_spot_check
from curate.plan import Plan
from curate.runtime.session import Session
from curate.scan.scanner import load_facts, scan, unreadable_error
from curate.selection.selector import select


def run(session: Session, plan: Plan, output: OutputFolder, *, allow_short: bool) -> Manifest:
    database = session.database
    if not session.workspace.snapshot.exists():
        load_facts(session, plan, is_scanned=False)
        _publish_undecided(session)
    scan(session, plan)
    load_facts(session, plan, is_scanned=True)
    fast_counts_agree = start_spot_check(session, plan)
    refusal = unreadable_error(session, plan)
    # Until the selection is made, the last build's outcomes tell a reader more than bare facts.
    if refusal or not session.workspace.state().has_outcomes:
        _publish_undecided(session)
    if refusal:
        raise refusal

    select(session, plan, fast_counts_agree)
    _publish(session, has_outcomes=True)
    reports = totals.source_reports(database, plan)
    checks.check_budgets(database, reports, allow_short=allow_short)
    checks.check_reasoning_is_kept(plan, reports)

    with output.replacing() as folder:
        return export(session, plan, reports, notes(plan, reports), folder)


def _publish_undecided(session: Session) -> None:
    session.database.run("selection_tables")
    _publish(session, has_outcomes=False)


def _publish(session: Session, *, has_outcomes: bool) -> None:
    session.database.run("documents")
    session.workspace.publish(session.database, has_outcomes=has_outcomes)
