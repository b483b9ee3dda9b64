"""Run each source's steps and then the mix's, and bring their results into the table `facts`."""

import tempfile
from dataclasses import replace
from pathlib import Path

from curate.conversation import TEXT_SCHEMA
from curate.errors import CurateError, suggestion
from curate.plan import Plan, PlannedSource, PlannedStep
from curate.quality import SCORE_COLUMNS
from curate.recipe.expressions import Scope
from curate.runtime.database import identifier, literal
from curate.runtime.keys import cache_key, short_digest
from curate.runtime.session import Session
from curate.scan.tables import carried_columns, list_files, load_facts_table
from curate.sources.reader import SourceFile
from curate.sources.reading import Reading
from curate.transform.chain import Chain
from curate.transform.rewrites import store_rewrites
from curate.transform.sandbox import explained, sandbox


def run_steps(session: Session, plan: Plan) -> Plan:
    """Returns the plan with the columns and the rewritten files that the steps gave."""
    lists: list[tuple[str | None, list[PlannedStep]]] = [(s.name, s.steps) for s in plan.sources]
    for source, steps in [*lists, (None, plan.steps)]:
        if steps:
            with tempfile.TemporaryDirectory(dir=session.workspace.scratch) as folder:
                plan = _run_list(session, plan, source, steps, Path(folder))
            database, names = session.database, [each.name for each in plan.sources]
            database.snippets |= carried_columns(database, plan.added_columns, names)
    for planned in plan.sources:
        if planned.steps or plan.steps:
            _check_expressions(plan, planned)
    return plan


def _run_list(
    session: Session, plan: Plan, source: str | None, steps: list[PlannedStep], folder: Path
) -> Plan:
    sources = [each for each in plan.sources if source in (None, each.name)]
    names = [each.name for each in sources]
    with sandbox(session, plan.tables, folder, session.workers.count) as database:
        chain = Chain(session, plan, database, folder, source)
        chain.start(names, list(dict.fromkeys(name for s in sources for name in s.columns)))
        for step in steps:
            chain.apply(step)
    place = steps[-1].place
    columns = _own_columns(chain.columns, place)
    with explained(place):
        rewritten = _settle(session, plan, chain, columns, names, place)
    changed = {
        s.name: replace(s, columns=columns, rewritten=s.rewritten + rewritten.get(s.name, []))
        for s in sources
    }
    return replace(plan, sources=[changed.get(each.name, each) for each in plan.sources])


def _own_columns(columns: list[str], place: str) -> list[str]:
    """Facts and measures are worked out afresh, whatever a step gave under their names."""
    scope = Scope([])
    afresh = {*scope.columns, *TEXT_SCHEMA.names, "copy_index", "split_hash"}
    own = [name for name in columns if name not in afresh]
    if odd := [name for name in own if name not in SCORE_COLUMNS and not scope.is_free(name)]:
        raise CurateError(
            f'{place} gives the column "{odd[0]}", which is one of curate\'s own or no lowercase '
            "SQL name. Write `select * rename (OLD as new)` or `select * exclude (OLD)`."
        )
    return own


def _settle(
    session: Session, plan: Plan, chain: Chain, columns: list[str], sources: list[str], place: str
) -> dict[str, list[SourceFile]]:
    """Returns the files that stand for each source's rewritten rows."""
    database = session.database
    values = (f"coalesce(to_json({identifier(name)})::varchar, 'null')" for name in columns)
    tools = "tools" if "tools" in chain.columns else "null"
    code = {
        "rows": chain.rows(),
        "carried": f"map([{', '.join(map(literal, columns))}], [{', '.join(values)}])",
        "digest": f"text_digest(messages, {tools})" if chain.has_text else "null::varchar",
    }
    database.run("step_results", code)
    for source, file, row, is_known in database.run("step_misfits", sources=sources).fetchall():
        if source not in sources:
            raise CurateError(
                f"{place} gives a row whose `source` is {source!r}. "
                f"{suggestion(str(source), sources)}"
            )
        cause = "twice" if is_known else "without `messages`, and it is no row of the source"
        raise CurateError(
            f"{place} gives {file}:{row} {cause}. If a join did this, use a semi join, or make "
            "the other table's key unique."
        )
    [(digest,)] = database.run("rewrites").fetchall()
    readings = {s.name: Reading(steps=s.files[0].reading.steps) for s in plan.sources}
    stem = cache_key(digest, [(name, readings[name].key) for name in sources], place)
    files: dict[str, list[SourceFile]] = {}
    for source, name in database.run("rewritten_files").fetchall():
        # No such file exists. The path and signature let a later result replace this one.
        path = session.workspace.cache / "steps" / short_digest(plan.name, place, source, name)
        key = short_digest(stem, source, name)
        file = SourceFile(
            path, name, readings[source], True, (0, int(stem[:15], 16)), scanned_as=key
        )
        files.setdefault(source, []).append(file)
    listed = [file for of_source in files.values() for file in of_source]
    list_files(database, files)
    scanned = store_rewrites(session, chain.paths[0], listed)
    load_facts_table(session, "rewritten_facts", scanned.facts, plan.recipe.rules.require_reasoning)
    database.run("stepped_facts", sources=sources)
    return {source: [scanned.files[file.key] for file in own] for source, own in files.items()}


def _check_expressions(plan: Plan, source: PlannedSource) -> None:
    """Until now, the columns that the steps give were unknown."""
    scope = Scope(plan.recipe.screens).adding(source.columns)
    try:
        for expression in source.spec.expressions(plan.recipe.splits):
            scope.check_order_by(expression)
    except ValueError as error:
        raise CurateError(f"sources.{source.name}, after its steps: {error}") from None
