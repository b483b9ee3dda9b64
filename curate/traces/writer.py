"""Write data.jsonl and sharegpt.jsonl. Workers make parts, which are then joined."""

import shutil
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from curate.output_names import TRACE_ROWS
from curate.runtime.session import Session
from curate.sources.places import Place, in_tasks, n_bytes
from curate.sources.reader import SourceFile
from curate.traces.rows import data_row, optional_parts, sharegpt_row
from curate.traces.scenarios import Scenario, scenarios_in

_encode = msgspec.json.Encoder().encode


class _Task(NamedTuple):
    places: list[Place]
    labels: list[tuple[str, dict[str, str]]]
    parts: list[Path]  # one for each of TRACE_ROWS
    with_scenarios: bool


class _Written(NamedTuple):
    first_with: dict[str, int]  # by optional part, the first line that has it
    scenarios: list[Scenario]


def write_traces(
    session: Session, files: Mapping[str, SourceFile], folder: Path, *, with_scenarios: bool
) -> list[Scenario]:
    rows = session.database.run("kept_traces").fetchall()
    labels = (row[4:] for row in rows)
    batches = in_tasks(
        (row[:4] for row in rows), files, session.sizes.measure_bytes, session.workers.count
    )
    tasks = [
        _Task(
            places,
            list(islice(labels, sum(len(locators) for _, locators in places))),
            [session.workspace.scratch / f"{number}.{name}" for name in TRACE_ROWS],
            with_scenarios,
        )
        for number, places in enumerate(batches)
    ]
    first_with: dict[str, tuple[int, int]] = {}
    scenarios: dict[str, Scenario] = {}
    with session.progress("Writing", sum(row[3] for row in rows), "bytes") as advance:
        for number, written in enumerate(session.workers.map(_write, tasks)):
            for part, line in written.first_with.items():
                first_with.setdefault(part, (number, line))
            for scenario in written.scenarios:
                scenarios.setdefault(" ".join(scenario.scenario.casefold().split()), scenario)
            advance(n_bytes(tasks[number].places))
    for at, name in enumerate(TRACE_ROWS):
        _join([task.parts[at] for task in tasks], set(first_with.values()), folder / name)
    return list(scenarios.values())


def _write(task: _Task) -> _Written:
    written = _Written({}, [])
    conversations = (each for file, locators in task.places for each in file.fetch(locators))
    with task.parts[0].open("wb") as data, task.parts[1].open("wb") as sharegpt:
        for line, (conversation, (trace_id, labels)) in enumerate(
            zip(conversations, task.labels, strict=True)
        ):
            row = data_row(conversation, trace_id, labels)
            for part in optional_parts(row):
                written.first_with.setdefault(part, line)
            data.write(_encode(row) + b"\n")
            sharegpt.write(_encode(sharegpt_row(conversation, trace_id)) + b"\n")
            if task.with_scenarios:
                written.scenarios.extend(scenarios_in(conversation, trace_id))
    return written


def _join(parts: list[Path], leading: set[tuple[int, int]], target: Path) -> None:
    """`datasets` takes a file's columns from its first megabytes, and fails on a later new one.

    So the first trace that has each goes to the top.
    """
    with target.open("wb") as out:
        for number, line in sorted(leading):
            with parts[number].open("rb") as part:
                out.writelines(islice(part, line, line + 1))
        for number, path in enumerate(parts):
            with path.open("rb") as part:
                if any(number == moved for moved, _ in leading):
                    out.writelines(
                        t for line, t in enumerate(part) if (number, line) not in leading
                    )
                else:
                    shutil.copyfileobj(part, out, 1 << 20)
            path.unlink()
