"""What the stages of one running build share."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace

from curate.runtime.database import CONNECTION_SETTINGS, Database, connect
from curate.runtime.progress import Progress
from curate.runtime.workers import Workers, workers_for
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
    input_bytes: int,
    workers: int | None,
    progress: Progress,
    sizes: BatchSizes,
) -> Iterator[Session]:
    """The caller holds the workspace's lock."""
    count = workers or workers_for(input_bytes)
    with Workers(count) as pool, working_database(workspace, count) as database:
        yield Session(workspace, database, pool, progress, sizes)


@contextmanager
def working_database(
    workspace: Workspace, threads: int, name: str = "duckdb"
) -> Iterator[Database]:
    """A build's own database, which no reader ever opens."""
    with connect(
        threads=threads,
        memory_limit=f"{max(1024, 256 * threads)}MiB",
        temp_directory=str(workspace.scratch / name),
    ) as connection:
        yield Database(connection)
