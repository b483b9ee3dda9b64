"""Run a user's query on a snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb
from duckdb import DuckDBPyRelation

from curate.errors import CurateError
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
        with snapshot.cursor() as connection:
            result: DuckDBPyRelation | None = connection.sql(sql)
            # A statement such as COPY has done its work by now, and has no rows.
            yield connection.sql("select null as done limit 0") if result is None else result
    except duckdb.Error as error:
        hints = (hint for symptom, hint in _HINTS.items() if symptom in str(error))
        usual = "The tables are read-only. `from glossary` lists them and their columns."
        raise CurateError(f"{error}\n\n{next(hints, usual)}") from error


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
