"""Open a snapshot, with the views that reach the text in the workspace's cache."""

import re
import threading
from pathlib import Path
from typing import Self

import duckdb
from duckdb import DuckDBPyConnection

from curate.errors import CurateError
from curate.runtime.database import (
    CONNECTION_SETTINGS,
    Database,
    connect,
    literal,
    literal_globs,
    query_text,
)
from curate.runtime.workspace import Workspace
from curate.snapshot.glossary import comments

# A query that names a view of text, builds such a name, or lists what there is.
_MAY_NEED_TEXT = re.compile(
    r"candid|load|query|glossary|show|describe|pragma|duckdb_|sqlite_|pg_|information_schema",
    re.IGNORECASE,
)


class Snapshot:
    """The tables as they were when it was opened, whatever is built meanwhile."""

    def __init__(self, workspace: Workspace) -> None:
        if not workspace.snapshot.exists():
            raise CurateError(
                f"{workspace.root} holds no build. Run `curate build` first, or name the workspace "
                "with --work."
            )
        self.workspace, self.has_outcomes = workspace, workspace.state().has_outcomes
        # Opened by its path, a file that this process has open would be served from before.
        self._connection = connect(temp_directory=workspace.reader_spill())
        try:
            self._connection.execute(
                f"attach {literal(workspace.snapshot)} as curate (read_only); use curate"
            )
        except duckdb.Error as error:
            raise CurateError(f"{error}. Build again to replace it.") from error
        self.database, self._lock = Database(self._connection), threading.Lock()
        self.has_origins = bool(self.database.rows("snapshot_has_origins"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def cursor_for(self, sql: str) -> DuckDBPyConnection:
        """A connection of its own, with all that this query may use."""
        with self._lock:  # Polars runs a query's scans in threads
            views = self.text_views() if _MAY_NEED_TEXT.search(sql) else _macros()
            cursor = self._connection.cursor()
        return cursor.execute(f"{CONNECTION_SETTINGS}; use curate; {views}")

    def text_views(self) -> str:
        """The SQL that makes `candidates` and `loaded`, for those whose files are there."""
        described = [row[0] for row in self._connection.execute("describe documents").fetchall()]
        described += ["messages", "tools"]
        statements = [_macros()]
        if parts := self._measured_parts():
            statements += [query_text("candidates", {"parts": parts})]
            statements += comments("candidates", described, is_view=True)
        if lists := self._load_lists():
            names = self.database.run("loaded_parts", {"lists": lists}).fetchall()
            if parts := self._parts(names):
                statements += [query_text("loaded", {"lists": lists, "parts": parts})]
                statements += comments("loaded", [*described, "template_error"], is_view=True)
        return ";\n".join([*statements, ""])

    def check_has_origins(self) -> None:
        if not self.has_origins:
            raise CurateError(
                f"The build in {self.workspace.root} did not record where its rows' text is. Run "
                "it again with this version of curate."
            )

    def note_on_traces(self) -> str:
        """For a message about something that is not there."""
        if self.database.rows("snapshot_is_mix"):
            return ""
        return (
            " This workspace shows its last run, which was `curate traces`. For a mix, build it "
            "again, or give each its own --work."
        )

    def has_candidates(self) -> bool:
        return bool(self._measured_parts())

    def _measured_parts(self) -> str | None:
        return self._parts(self.database.run("measured_parts").fetchall())

    def _load_lists(self) -> str | None:
        keys = self.database.run("load_keys").fetchall() if self.has_origins else []
        paths = [self.workspace.load_list(key) for (key,) in keys]
        present = list(filter(Path.exists, paths))
        return literal_globs(present) if present else None

    def _parts(self, names: list[tuple[str]]) -> str | None:
        paths = [self.workspace.candidates / name for (name,) in names]
        return literal_globs(paths) if paths and all(map(Path.exists, paths)) else None


def _macros() -> str:
    return query_text("text_macros", {}).replace("create macro", "create temp macro")


def is_whole(workspace: Workspace) -> bool:
    """Whether the snapshot is there, with the text that it points to."""
    try:
        with Snapshot(workspace) as snapshot:
            return snapshot.has_candidates()
    except CurateError:
        return False
