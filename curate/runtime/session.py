"""What the stages of one running build share."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace

from curate.runtime.database import CONNECTION_SETTINGS, Database
from curate.runtime.progress import Progress
from curate.runtime.resources import DEFAULT_DATABASE_BYTES, Allotment
from curate.runtime.scratch import bounded_database
from curate.runtime.workers import Workers
from curate.runtime.workspace import Workspace


@dataclass(frozen=True)
class BatchSizes:
    """How work is cut up. No value here changes an outcome or an exported byte."""

    scan_bytes: int = 32 << 20
    measure_bytes: int = 8 << 20
    scatter_bytes: int = 32 << 20
    # The first guess of how far to measure. Later rounds use what they saw.
    tokens_per_char: float = 0.3
    spare_tokens: int = 20_000


@dataclass(frozen=True)
class Session:
    workspace: Workspace
    database: Database
    workers: Workers
    progress: Progress
    sizes: BatchSizes
    database_bytes: int = DEFAULT_DATABASE_BYTES  # for each database

    @contextmanager
    def meanwhile(self, work: Callable[["Session"], None]) -> Iterator[Callable[[], None]]:
        """Run SQL in a thread beside the block. It is finished even if the block fails."""
        with self.database.connection.cursor() as cursor, ThreadPoolExecutor(1) as thread:
            cursor.execute(CONNECTION_SETTINGS)
            running = thread.submit(work, replace(self, database=Database(cursor)))
            try:
                try:
                    yield running.result
                except Exception:
                    wait([running])
                    raise
                running.result()
            finally:
                while not running.done():  # only after Ctrl-C
                    cursor.interrupt()
                    wait([running], timeout=0.05)


@contextmanager
def open_session(
    workspace: Workspace,
    allotment: Allotment,
    progress: Progress,
    sizes: BatchSizes,
    workers: Workers | None = None,
) -> Iterator[Session]:
    """The caller holds the workspace's lock. No reader ever opens the session's database.

    The session ends `workers`, or starts its own.
    """
    count, n_bytes, scratch = allotment.n_workers, allotment.database_bytes, workspace.scratch
    with (
        workers or Workers(count) as pool,
        bounded_database(count, n_bytes, scratch / "duckdb") as database,
    ):
        yield Session(workspace, database, pool, progress, sizes, n_bytes)
