"""The build's side of measuring: hand out candidates, and keep the table `measured`."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from curate.measure.benchmark_index import benchmark_index
from curate.measure.candidates import MeasureTask, Method, measure
from curate.plan import Plan, PlannedSource
from curate.rules.routing import Router
from curate.runtime.database import literal_glob
from curate.runtime.session import Session
from curate.sources.places import Wanted, in_tasks, n_bytes
from curate.sources.reader import SourceFile


class Measurer:
    def __init__(self, session: Session, plan: Plan, *, reference_only: bool) -> None:
        self._session = session
        self._files = {file.key: file for file in plan.files}
        index = benchmark_index(plan, session.workspace)
        self._methods = {s.name: _method(plan, s, index, reference_only) for s in plan.sources}
        self._is_routing = "vea" in plan.recipe.screens
        keys = [method.key for method in self._methods.values()]
        session.database.run("methods", sources=list(self._methods), keys=keys)
        folders = {method.folder(session.workspace) for method in self._methods.values()}
        self._load([part for folder in folders for part in folder.glob("*.parquet")])

    def measure_wanted(self) -> None:
        """Measure the rows in the table `wanted`, and empty it."""
        database = self._session.database
        [(total_bytes,)] = database.run("wanted_bytes").fetchall()
        if total_bytes:
            with closing(self._tasks()) as tasks:
                parts = measure_all(self._session, tasks, total_bytes)
            self._load(parts)
        database.connection.execute("delete from wanted")

    def _load(self, parts: list[Path]) -> None:
        if parts:
            paths = {"paths": list(map(literal_glob, parts)), "plain_paths": list(map(str, parts))}
            with self._session.workspace.reading_cache():
                self._session.database.run("measured", **paths, is_routing=self._is_routing)

    def _tasks(self) -> Generator[MeasureTask, None, None]:
        methods = {method.key: method for method in self._methods.values()}
        rows = self._session.database.relation("wanted_rows").iter_rows()
        for key, of_method in groupby(rows, itemgetter(0)):
            wanted = (row[1:] for row in of_method)
            yield from measure_tasks(self._session, methods[key], wanted, self._files)


def measure_tasks(
    session: Session, method: Method, rows: Iterable[Wanted], files: Mapping[str, SourceFile]
) -> Iterator[MeasureTask]:
    limit = session.sizes.measure_bytes
    for places in in_tasks(rows, files, limit, session.workers.count):
        yield MeasureTask(method, session.workspace, places, 2 * limit)


def measure_all(session: Session, tasks: Iterable[MeasureTask], total_bytes: int) -> list[Path]:
    """The parts that the tasks wrote. Tasks are drawn as needed: there may be millions of rows."""
    started: deque[tuple[Path, int]] = deque()
    parts: list[Path] = []

    def noted(task: MeasureTask) -> MeasureTask:
        started.append((task.method.folder(session.workspace), n_bytes(task.places)))
        return task

    with session.progress("Measuring", total_bytes, "bytes") as advance:
        for written in session.workers.map(measure, map(noted, tasks)):
            # Ray may run a task twice, so only the run whose result came back is stored.
            folder, task_bytes = started.popleft()
            folder.mkdir(parents=True, exist_ok=True)
            parts += [part.replace(folder / part.name) for part in written]
            advance(task_bytes)
    return parts


def _method(plan: Plan, source: PlannedSource, index: Path | None, reference_only: bool) -> Method:
    return Method(
        plan.tokenizer,
        plan.template,
        plan.prompts_of(source),
        plan.text_rules,
        index,
        {name: Router.of(s) for name, s in plan.recipe.screens.items()},
        counts_routed_rows=plan.recipe.has_judge or bool(source.spec.strata),
        counts_stopped_rows=source.measures_whole_pool,
        reference_only=reference_only,
    )
