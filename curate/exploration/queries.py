"""Run a user's query on a snapshot."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
from duckdb import DuckDBPyRelation

from curate.errors import CurateError, suggestion
from curate.snapshot.reader import Snapshot

if TYPE_CHECKING:
    import polars as pl

_HINTS = {
    "name loaded does not exist": "`curate load SOURCE` makes the view `loaded`.",
    "name candidates does not exist": (
        "`candidates` is there once a build has measured rows, for as long as its cache is kept."
    ),
}


@contextmanager
def run_query(sql: str, snapshot: Snapshot) -> Iterator[DuckDBPyRelation]:
    """The query's result, not yet fetched. An error while it is fetched is explained too."""
    if not sql.strip():
        raise CurateError('The query is empty. Try "from documents limit 10".')
    try:
        with snapshot.cursor_for(sql) as connection:
            result: DuckDBPyRelation | None = connection.sql(_without_ending(sql))
            # A statement such as COPY has done its work by now, and has no rows.
            yield connection.sql("select null as done limit 0") if result is None else result
    except duckdb.Error as error:
        raise CurateError(f"{error}\n\n{_hint(error, snapshot)}".strip()) from error


def one_of(names: Collection[str], name: str, kind: str) -> str:
    if name not in names:
        raise CurateError(f'The build has no {kind} "{name}". {suggestion(name, names)}')
    return name


def check_not_needed(path: Path, snapshot: Snapshot) -> None:
    """A result may replace a file, but none that a build read or wrote."""
    from curate.output.manifest import read_manifest  # both are slow to import
    from curate.snapshot.origins import path_key

    real = path.resolve()
    if any(read_manifest(folder) for folder in real.parents[:2]):
        raise CurateError(f"{path} is inside an export. Put --out elsewhere.")
    if snapshot.has_origins:
        may_be_input = bool(snapshot.database.rows("input_files", path_key=path_key(path)))
    else:
        may_be_input = path.exists()
    if may_be_input or real.is_relative_to(snapshot.workspace.cache):
        raise CurateError(f"The build may need {path}. Give --out another name.")


def _without_ending(sql: str) -> str:
    """DuckDB builds on a query's text, in which a last `;` with a comment after it does harm."""
    return re.sub(r""";\s*+(?:--[^\n'"]*+\s*+)*+$""", "", sql) + "\n"


def _hint(error: duckdb.Error, snapshot: Snapshot) -> str:
    if hint := next((hint for symptom, hint in _HINTS.items() if symptom in str(error)), None):
        return hint
    if not isinstance(error, duckdb.CatalogException | duckdb.BinderException):
        return ""
    if snapshot.has_origins:
        return "`from glossary` lists the tables and their columns." + snapshot.note_on_traces()
    return "Build again to get the tables and views of this version of curate."


def lazy_query(sql: str, snapshot: Snapshot) -> "pl.LazyFrame":
    """DuckDB's own lazy frames share a connection, on which Polars cannot join two of them."""
    import polars as pl
    from polars.io.plugins import register_io_source

    def batches(
        columns: list[str] | None, predicate: pl.Expr | None, n_rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        with run_query(sql, snapshot) as result:
            frame = result.pl(lazy=True)
            frame = frame if n_rows is None else frame.head(n_rows)
            frame = frame if predicate is None else frame.filter(predicate)
            yield from (frame if columns is None else frame.select(columns)).collect_batches()

    with run_query(sql, snapshot) as result:
        return register_io_source(batches, schema=result.pl(lazy=True).collect_schema())
