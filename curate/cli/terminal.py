"""Progress bars and safe text for the terminal."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    DownloadColumn,
    MofNCompleteColumn,
    Progress,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from curate.runtime.progress import Advance, Unit


def console(width_when_piped: int = 200) -> Console:
    width = None if sys.stdout.isatty() else width_when_piped
    return Console(markup=False, emoji=False, highlight=False, width=width)


def printable(text: str) -> str:
    """Control characters in data must not reach the terminal as commands."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda c: f"\\x{ord(c[0]):02x}", text)


@contextmanager
def progress_bar(description: str, total: int, unit: Unit) -> Iterator[Advance]:
    """In a log, where nothing can move, this leaves one line when the stage ends."""
    amount = DownloadColumn() if unit == "bytes" else MofNCompleteColumn()
    columns = (BarColumn(), amount, TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(f"{description:<11}", *columns, console=Console(stderr=True)) as bars:
        task = bars.add_task(description, total=total)
        yield lambda done: bars.advance(task, done)
        bars.update(task, completed=total)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: under a progress bar, sys.stderr is the bar's own.
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


def show_notices() -> None:
    logger = logging.getLogger("curate")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Notices()]
