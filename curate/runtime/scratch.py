"""Databases that last for one command, and keep to their share of the memory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from curate.runtime.database import Database, connect
from curate.runtime.resources import Allotment, Resources


@contextmanager
def bounded_database(threads: int, n_bytes: int, spill: Path) -> Iterator[Database]:
    with connect(
        threads=threads,
        memory_limit=f"{n_bytes}B",
        temp_directory=str(spill),
        checkpoint_threshold="1TB",  # in memory, a checkpoint would only copy the tables
    ) as opened:
        yield Database(opened)


@contextmanager
def scratch_database(allotment: Allotment | None = None) -> Iterator[tuple[Database, Path]]:
    """For commands that have no workspace. Also gives the temporary folder that it spills to."""
    share = allotment or Resources().allot(sys.maxsize)
    with (
        TemporaryDirectory(prefix="curate-") as name,
        bounded_database(share.n_workers, share.database_bytes, Path(name, "duckdb")) as database,
    ):
        yield database, Path(name)
