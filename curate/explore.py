"""Run a user's query on a workspace's snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from duckdb import DuckDBPyConnection

from curate.errors import CurateError
from curate.runtime.workspace import Workspace


@contextmanager
def run_query(sql: str, workspace: Workspace) -> Iterator[DuckDBPyConnection]:
    """The pending result. An error while it is fetched is explained too."""
    try:
        with workspace.open_snapshot() as connection:
            if not connection.extract_statements(sql):
                raise CurateError('The query is empty. Try "from documents limit 10".')
            yield connection.execute(sql)
    except duckdb.Error as error:
        raise CurateError(
            f"{error}\n\nThe tables are read-only. `describe documents` lists the columns."
        ) from error
