"""A map for work that releases the GIL, which Ctrl-C can stop in the middle of a task."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import repeat
from threading import Event
from typing import TypeVar

from curate.runtime.progress import Progress

Task = TypeVar("Task")
Result = TypeVar("Result")
# A long task calls this between its steps. It raises once the result is no longer wanted.
CheckWanted = Callable[[], None]


def map_in_threads(
    function: Callable[[Task, CheckWanted], Result],
    tasks: Iterable[Task],
    n_threads: int,
    progress: Progress,
    stage: str,
    task_bytes: Sequence[int],
) -> list[Result]:
    results, is_over = [], Event()

    def check_wanted() -> None:
        if is_over.is_set():
            raise CancelledError

    with progress(stage, sum(task_bytes), "bytes") as advance:
        pool = ThreadPoolExecutor(n_threads)
        try:
            ended = pool.map(function, tasks, repeat(check_wanted))
            for result, n_bytes in zip(ended, task_bytes, strict=True):
                results.append(result)
                advance(n_bytes)
        finally:
            is_over.set()
            pool.shutdown(cancel_futures=True)
    return results
