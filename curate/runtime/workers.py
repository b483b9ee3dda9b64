"""A pool of worker processes that never outlives the build."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from multiprocessing import resource_tracker
from typing import Self, TypeVar

import loky

from curate.errors import CurateError
from curate.runtime.interrupts import uninterrupted
from curate.runtime.startup import tune_process

Task = TypeVar("Task")
Result = TypeVar("Result")

# loky would take a loaded tokenizer or model for a leak, and restart the worker.
NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
ENVIRONMENT = {
    # The pool is the parallelism, so each worker's libraries keep to one thread.
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1"),
    **NO_RESTARTS,
    # glibc would hand each batch's memory back to the system, and fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(96 << 20),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_TASKS_AHEAD_PER_WORKER = 16
_BYTES_WORTH_A_WORKER = 4 << 20


def workers_for(input_bytes: int) -> int:
    """One per core, unless the input is too small to repay starting them."""
    return max(1, min(int(loky.cpu_count()), input_bytes // _BYTES_WORTH_A_WORKER))


class Workers:
    """With a count of one, tasks run in this process."""

    def __init__(self, count: int) -> None:
        self.count = 1
        self._pool: loky.ProcessPoolExecutor | None = None
        self.resize(count)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resize(1)

    def resize(self, count: int) -> None:
        """Any other count ends the workers, and their tasks."""
        if count == self.count:
            return
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self.count, self._pool = count, None
        if count > 1:
            # Unlike multiprocessing's, these workers do not import the caller's script again.
            self._pool = loky.ProcessPoolExecutor(
                count, initializer=follow_parent, initargs=(os.getpid(),), env=ENVIRONMENT
            )

    def start(self, function: Callable[[Task], Result], task: Task) -> Callable[[], Result]:
        """Begin one task in the background. Calling what this returns waits for its result."""
        if not self._pool:
            return cache(lambda: function(task))
        # A pool that is stopped halfway through starting does not end its workers.
        with _explaining_death(), uninterrupted(), deaf_children():
            future: Future[Result] = self._pool.submit(function, task)
        return _explaining_death()(future.result)

    def prepare(self, function: Callable[[Task], object], task: Task) -> None:
        """Have the workers load what they will need, while this process does other work."""
        for _ in range(self.count if self._pool else 0):
            self.start(function, task)

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        *,
        ahead_per_worker: int = _TASKS_AHEAD_PER_WORKER,
    ) -> Iterator[Result]:
        """Results in the order of their tasks. Tasks are drawn only as there is room for them."""
        running: deque[Callable[[], Result]] = deque()
        n_ahead = self._n_at_once(function) * ahead_per_worker
        for task in tasks:
            running.append(self.start(function, task))
            if len(running) > n_ahead:
                yield running.popleft()()
        while running:
            yield running.popleft()()

    def _n_at_once(self, function: Callable[[Task], Result]) -> int:
        """How many of its tasks can run beside this process."""
        return self.count if self._pool else 0


@contextmanager
def _explaining_death() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool as error:
        raise CurateError(
            "A worker process died, most likely for lack of memory. Run the command again with "
            "a lower --memory or --workers."
        ) from error


@contextmanager
def deaf_children() -> Iterator[None]:
    """Processes started in this block never get Ctrl-C, not even while they import."""
    resource_tracker.ensure_running()  # loky would start it in the block, which unblocks Ctrl-C
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def follow_parent(parent: int) -> None:
    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    tune_process()
    threading.Thread(target=exit_when_orphaned, daemon=True).start()
