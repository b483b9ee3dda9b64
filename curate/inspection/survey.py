"""Scan a path as a build would, in a workspace that is thrown away."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from curate.conversation import Conversation
from curate.errors import CurateError
from curate.runtime.database import Database
from curate.runtime.progress import Progress
from curate.runtime.resources import Resources
from curate.runtime.session import BatchSizes, open_session
from curate.runtime.workspace import Workspace
from curate.scan.scanner import scan
from curate.scan.tables import load_facts
from curate.sources.layout import first_row
from curate.sources.reader import SourceFile
from curate.sources.record import Locator


class Problem(Struct):
    outcome: str
    n_rows: int
    examples: list[str]


class Spread(Struct):
    min: int
    median: int
    p95: int
    max: int


class Example(Struct):
    place: str
    conversation: Conversation


class Inspection(Struct, kw_only=True):
    path: str
    n_files: int
    n_bytes: int
    dialects: dict[str, int]  # conversations
    unread_fields: list[str]  # of the first row
    n_rows: int
    n_conversations: int
    n_usable: int  # those that pass the rules which need no tokenizer
    n_with_reasoning: int
    n_with_tool_calls: int
    n_multi_turn: int
    n_with_system_prompt: int
    lengths: dict[str, Spread]
    problems: list[Problem]
    example: Example | None


class Survey(NamedTuple):
    database: Database
    files: dict[str, SourceFile]

    def inspection(self, path: str, row: int | None = None) -> Inspection:
        database = self.database
        [totals] = database.rows("inspect_totals")
        return Inspection(
            path=path,
            n_files=len(self.files),
            n_bytes=sum(file.n_bytes for file in self.files.values()),
            unread_fields=self._unread_fields(),
            lengths={s.pop("measure"): Spread(**s) for s in database.rows("inspect_lengths")},
            problems=[Problem(**problem) for problem in database.rows("inspect_problems")],
            example=self._example(row),
            **totals,
        )

    def with_undeclared_tools(self) -> Iterator[Conversation]:
        for key, locators in self.database.run("inspect_undeclared").fetchall():
            yield from self.files[key].fetch([Locator(*locator) for locator in locators])

    def _unread_fields(self) -> list[str]:
        with suppress(CurateError):  # the problems say why
            if first := first_row(list(self.files.values())):
                return first.unread_fields()
        return []

    def _example(self, row: int | None) -> Example | None:
        for key, *locator in self.database.run("inspect_example", row=row).fetchall():
            [conversation] = self.files[key].fetch([Locator(*locator)])
            return Example(f"{self.files[key].name}:{locator[0]}", conversation)
        if row is not None:
            raise CurateError(
                f"No conversation starts in or after row {row}. Choose a lower --row."
            )
        return None


@contextmanager
def survey(files: list[SourceFile], progress: Progress) -> Iterator[Survey]:
    allotment = Resources().allot(sum(file.n_bytes for file in files))
    with tempfile.TemporaryDirectory(prefix="curate-") as folder:
        workspace = Workspace(Path(folder))
        with (
            workspace.locked(),
            open_session(workspace, allotment, progress, BatchSizes()) as session,
        ):
            database = session.database
            scanned = scan(session, files)
            load_facts(session, {"": files}, scanned.facts, require_reasoning=False)
            database.run("inspected")
            yield Survey(database, scanned.files)
