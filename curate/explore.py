"""Run a user's query on a workspace's snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from duckdb import DuckDBPyRelation

from curate.errors import CurateError
from curate.runtime.workspace import Workspace


@contextmanager
def run_query(sql: str, workspace: Workspace) -> Iterator[DuckDBPyRelation]:
    """The query's result, not yet fetched. An error while it is fetched is explained too."""
    if not sql.strip():
        raise CurateError('The query is empty. Try "from documents limit 10".')
    try:
        with workspace.open_snapshot() as connection:
            result: DuckDBPyRelation | None = connection.sql(sql)
            # A statement such as COPY has done its work by now, and has no rows.
            yield connection.sql("select null as done limit 0") if result is None else result
    except duckdb.Error as error:
        raise CurateError(
            f"{error}\n\nThe tables are read-only. `describe documents` lists the columns."
        ) from error
