"""Walk each source's pool in rank order, measuring only as far as its budget needs."""

from collections.abc import Callable

import duckdb

from curate.errors import CurateError
from curate.measure.measurer import Measurer
from curate.plan import Plan, PlannedSource
from curate.recipe.expressions import as_code
from curate.runtime.session import Session


def select(session: Session, plan: Plan, fast_counts_agree: Callable[[], bool]) -> None:
    """Makes the tables `measured`, `pool` and `selection`."""
    database = session.database
    database.run("selection_tables")
    whole_pools = [source for source in plan.sources if source.measures_whole_pool]
    for source in plan.sources:
        if not source.measures_whole_pool:
            _rank(session, source)
    measurer = Measurer(session, plan, reference_only=not fast_counts_agree())
    measurer.measure(
        {s.name: database.run("unmeasured_pool", source=s.name).fetchall() for s in whole_pools}
    )
    for source in whole_pools:
        _rank(session, source)

    unsettled = [source.name for source in plan.sources]
    reach = 1
    while unsettled:
        wanted = {}
        for name in unsettled:
            database.run("selection", source=name, max_tokens=plan.recipe.rules.max_tokens)
            wanted[name] = database.run(
                "next_candidates",
                source=name,
                reach=reach,
                tokens_per_char=session.sizes.tokens_per_char,
                spare_tokens=session.sizes.spare_tokens,
            ).fetchall()
        # A source is final only once those before it are, as their documents suppress its own.
        while unsettled and not wanted[unsettled[0]]:
            unsettled.pop(0)
        measurer.measure(wanted)
        reach *= 2


def _rank(session: Session, source: PlannedSource) -> None:
    spec = source.spec
    expressions = {"where": as_code(spec.where or "true"), "order_by": as_code(spec.order_by)}
    try:
        session.database.run("pool", expressions, source=source.name, where_text=spec.where)
    except (duckdb.DataError, duckdb.ProgrammingError) as error:
        cause = str(error).partition("\n")[0]
        raise CurateError(
            f"sources.{source.name}: `where` or `order_by` failed on a row. {cause}. Correct the "
            "expression; try(...) turns a failure into null."
        ) from error
