"""What `--workers` and `--memory` allow, shared out between the workers and DuckDB."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path

from curate.errors import CurateError
from curate.runtime import machine
from curate.runtime.sizes import in_bytes
from curate.runtime.workers import workers_for

_log = logging.getLogger(__name__)

# Measured peaks, rounded up. docs/scaling.md lists them.
_MAIN_BYTES = 300 << 20
_WORKER_BYTES = 400 << 20
_BYTES_PER_TOKENIZER_BYTE = 16
_DATABASE_BYTES_PER_THREAD = 256 << 20
DEFAULT_DATABASE_BYTES = 1 << 30
# Of a tokenizer.json with 128,000 tokens.
USUAL_TOKENIZER_BYTES = 17 << 20


@dataclass(frozen=True)
class Allotment:
    n_workers: int  # and DuckDB's threads
    worker_bytes: int
    database_bytes: int  # for each database


class Resources:
    """Both options are upper bounds, as are the machine's and the container's limits."""

    def __init__(self, workers: int | None = None, memory: str | int | None = None) -> None:
        if workers is not None and workers < 1:
            raise CurateError(f"--workers must be at least 1, not {workers}.")
        self.workers = workers
        self._memory = None if memory is None else in_bytes(memory, "--memory")

    def allot(
        self, input_bytes: int, *, tokenizer_bytes: int = 0, n_databases: int = 1
    ) -> Allotment:
        worker_bytes = _WORKER_BYTES + _BYTES_PER_TOKENIZER_BYTE * tokenizer_bytes
        each = worker_bytes + n_databases * _DATABASE_BYTES_PER_THREAD
        least = f"{math.ceil((_MAIN_BYTES + each) / 1e8) / 10}GB"
        if self._memory and self._memory < _MAIN_BYTES + each:
            raise CurateError(
                f"--memory is too small for even one worker. Give it {least} or more."
            )
        limit, count = self._limit(), self._count(input_bytes, each)
        if limit < _MAIN_BYTES + each:  # a small input may still fit
            _log.warning(f"This may need {least} of memory, and only {limit / 1e9:.1f}GB is there.")
        elif self.workers and count < self.workers:
            _log.warning(f"{limit / 1e9:.1f}GB of memory fits {count} of {self.workers} workers.")

        room = (limit - _MAIN_BYTES - count * worker_bytes) // max(1, n_databases)
        # DuckDB fills what it is given, so it gets all the rest only if a limit was named.
        if not self._memory:
            room = min(room, max(DEFAULT_DATABASE_BYTES, count * _DATABASE_BYTES_PER_THREAD))
        return Allotment(count, worker_bytes, max(room, _DATABASE_BYTES_PER_THREAD))

    def likely_workers(self, input_bytes: int) -> int:
        """What `allot` gives a usual recipe."""
        usual = _WORKER_BYTES + _BYTES_PER_TOKENIZER_BYTE * USUAL_TOKENIZER_BYTES
        return self._count(input_bytes, usual + _DATABASE_BYTES_PER_THREAD)

    def _count(self, input_bytes: int, bytes_each: int) -> int:
        n_fitting = (self._limit() - _MAIN_BYTES) // bytes_each
        return max(1, min(self.workers or workers_for(input_bytes), n_fitting))

    def _limit(self) -> int:
        return min(self._memory or 1 << 62, machine.memory_bytes() * 9 // 10)


def tokenizer_size(folder: Path) -> int:
    return (folder / "tokenizer.json").stat().st_size
