"""A database for commands that have no workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from curate.runtime.database import Database, connect


@contextmanager
def scratch_database() -> Iterator[tuple[Database, Path]]:
    """Also gives the temporary folder that it spills to."""
    with (
        TemporaryDirectory(prefix="curate-") as folder,
        connect(memory_limit="1GiB", temp_directory=f"{folder}/duckdb") as connection,
    ):
        yield Database(connection), Path(folder)
