"""The build's side of measuring: hand out candidates, and keep the table `measured`."""

from collections.abc import Iterator
from pathlib import Path

from curate.measure.benchmark_index import benchmark_index
from curate.measure.candidates import MeasureTask, Method, measure
from curate.plan import Plan, PlannedSource
from curate.rules.routing import Router
from curate.runtime.database import literal_glob
from curate.runtime.session import Session
from curate.sources.places import Wanted, in_tasks, n_bytes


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

    def measure(self, wanted: dict[str, list[Wanted]]) -> None:
        """Measure these rows of each source."""
        self._load(measure_all(self._session, list(self._tasks(wanted))))

    def _load(self, parts: list[Path]) -> None:
        if parts:
            paths = list(map(literal_glob, parts))
            with self._session.workspace.reading_cache():
                self._session.database.run("measured", paths=paths, is_routing=self._is_routing)

    def _tasks(self, wanted: dict[str, list[Wanted]]) -> Iterator[MeasureTask]:
        """Sources that share a method share their parts, so no row is measured twice."""
        limit = self._session.sizes.measure_bytes
        for method in {method.key: method for method in self._methods.values()}.values():
            sharing = [rows for name, rows in wanted.items() if self._methods[name] == method]
            rows = sorted({row for of_source in sharing for row in of_source})
            for places in in_tasks(rows, self._files, limit, self._session.workers.count):
                yield MeasureTask(method, self._session.workspace, places, 2 * limit)


def measure_all(session: Session, tasks: list[MeasureTask]) -> list[Path]:
    """The parts that the tasks wrote."""
    parts: list[Path] = []
    if tasks:
        with session.progress("Measuring", sum(map(_task_bytes, tasks)), "bytes") as advance:
            for task, written in zip(tasks, session.workers.map(measure, tasks), strict=True):
                # Ray may run a task twice, so only the run whose result came back is stored.
                folder = task.method.folder(session.workspace)
                folder.mkdir(parents=True, exist_ok=True)
                parts += [part.replace(folder / part.name) for part in written]
                advance(_task_bytes(task))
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


def _task_bytes(task: MeasureTask) -> int:
    return n_bytes(task.places)
