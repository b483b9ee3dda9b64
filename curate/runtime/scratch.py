"""Databases that last for one command, and keep to their share of the memory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from curate.errors import CurateError
from curate.runtime.database import Database, connect
from curate.runtime.resources import Allotment, Resources


@contextmanager
def bounded_database(threads: int, n_bytes: int, spill: Path) -> Iterator[Database]:
    try:
        with connect(
            threads=threads, memory_limit=f"{n_bytes}B", temp_directory=str(spill)
        ) as connection:
            yield Database(connection)
    except duckdb.OutOfMemoryException as error:
        raise CurateError(
            f"DuckDB ran out of room ({str(error).splitlines()[0]}). Run the command again with "
            "a higher --memory or a lower --workers, and check that the disk has room."
        ) from error


@contextmanager
def scratch_database(allotment: Allotment | None = None) -> Iterator[tuple[Database, Path]]:
    """For commands that have no workspace. Also gives the temporary folder that it spills to."""
    share = allotment or Resources().allot(sys.maxsize)
    with (
        TemporaryDirectory(prefix="curate-") as name,
        bounded_database(share.n_workers, share.database_bytes, Path(name, "duckdb")) as database,
    ):
        yield database, Path(name)
