"""Progress bars and safe text for the terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    DownloadColumn,
    Progress,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from curate.runtime.progress import Advance


def console(width_when_piped: int = 200) -> Console:
    width = None if sys.stdout.isatty() else width_when_piped
    return Console(markup=False, emoji=False, highlight=False, width=width)


def printable(text: str) -> str:
    """Control characters in data must not reach the terminal as commands."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda c: f"\\x{ord(c[0]):02x}", text)


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Advance]:
    """In a log, where nothing can move, this leaves one line when the stage ends."""
    columns = (BarColumn(), DownloadColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(f"{description:<10}", *columns, console=Console(stderr=True)) as bars:
        task = bars.add_task(description, total=total)
        yield lambda amount: bars.advance(task, amount)
        bars.update(task, completed=total)
