"""Ctrl-C, held back for the moments in which it would be lost or leave a traceback."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_LONGEST_WAIT_SECONDS = 1


def let_imports_finish() -> None:
    """For the executable. An import may swallow Ctrl-C, and a native one may abort on it."""
    presses: list[float] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        presses.append(time.monotonic())
        if presses[-1] - presses[0] > _LONGEST_WAIT_SECONDS or not _is_importing(frame):
            presses.clear()
            raise KeyboardInterrupt
        again = threading.Timer(0.05, os.kill, (os.getpid(), number))
        again.daemon = True
        again.start()

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect after the block, which must be short."""
    before, presses = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield
        return
    signal.signal(signal.SIGINT, lambda number, _: presses.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if presses:
            signal.raise_signal(signal.SIGINT)


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
