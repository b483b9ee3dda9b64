"""How stages report progress, without knowing who listens."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal

Advance = Callable[[int], None]
Unit = Literal["bytes", "chunks"]
# Takes a stage's description and its total amount of work.
Progress = Callable[[str, int, Unit], AbstractContextManager[Advance]]


@contextmanager
def silent(description: str, total: int, unit: Unit) -> Iterator[Advance]:
    yield lambda amount: None
