"""Rows to fetch, gathered into tasks of a fair size."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from curate.conversation import Conversation
from curate.sources.reader import SourceFile
from curate.sources.record import Locator

# (file_key, source_row, byte_offset, n_bytes)
Wanted = tuple[str, int, int, int]
Place = tuple[SourceFile, list[Locator]]
_ROWS_AT_ONCE = 200_000


class Fetched(NamedTuple):
    file_key: str
    source_row: int
    conversation: Conversation


def in_tasks(
    rows: Iterable[Wanted], files: Mapping[str, SourceFile], task_bytes: int, n_workers: int
) -> Iterator[list[Place]]:
    """The rows of a file follow each other, in file order."""
    places: list[Place] = []
    size = 0
    for place in _places(rows, files, task_bytes, n_workers):
        places.append(place)
        size += n_bytes([place])
        if size >= task_bytes // 2:
            yield places
            places, size = [], 0
    if places:
        yield places


def in_batches(places: list[Place], batch_bytes: int) -> Iterator[list[Fetched]]:
    batch: list[Fetched] = []
    size = 0
    for file, locators in places:
        # Strict, so that the file is read to the end and checked for changes.
        for locator, conversation in zip(locators, file.fetch(locators), strict=True):
            if size >= batch_bytes:
                file.check_unchanged()
                yield batch
                batch, size = [], 0
            batch.append(Fetched(file.key, locator.source_row, conversation))
            size += locator.n_bytes
    yield batch


def n_bytes(places: list[Place]) -> int:
    return sum(locator.n_bytes for _, locators in places for locator in locators)


def _places(
    rows: Iterable[Wanted], files: Mapping[str, SourceFile], task_bytes: int, n_workers: int
) -> Iterator[Place]:
    for key, rows_of_file in groupby(rows, key=itemgetter(0)):
        file = files[key]
        while locators := [Locator(*row[1:]) for row in islice(rows_of_file, _ROWS_AT_ONCE)]:
            n_pieces = n_bytes([(file, locators)]) // task_bytes + 1
            if n_pieces > 1 and not file.is_seekable():  # every piece pays for decompression
                n_pieces = min(n_pieces, n_workers)
            step = -(-len(locators) // n_pieces)
            for start in range(0, len(locators), step):
                yield file, locators[start : start + step]
