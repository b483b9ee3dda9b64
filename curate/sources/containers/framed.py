"""Text formats in which a record's end can only be found by reading up to it."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterator, Sequence
from itertools import pairwise

from curate.sources.containers.streams import BUFFER_BYTES, Stream
from curate.sources.record import MAX_RECORD_BYTES, BadFile, Block, Locator

_FIRST_BYTES = 1 << 16  # each block begins with a look at the file's first row alone


class Framed(ABC):
    """A block lists the offsets between its records, so workers need not look for them again."""

    def __init__(self, stream: Stream, start: int) -> None:
        self._stream, self._start = stream, start
        self.is_seekable = not stream.compression

    @abstractmethod
    def _ends(self, text: bytes) -> list[int]:
        """Where each whole record ends, in text that starts with a record."""

    @abstractmethod
    def _is_last_record(self, rest: bytes, n_records: int) -> bool:
        """Whether what follows the last end is one more record. Raises BadFile."""

    def _is_blank(self, row: bytes) -> bool:
        return False

    def _trimmed(self, row: bytes) -> bytes:
        """Without what only parts it from the next."""
        return row

    def blocks(self, block_bytes: int) -> Iterator[Block | None]:
        if not self.is_seekable:
            yield None
            return
        offsets = array("q", [self._start])
        for offset, _, ends in self._windows():
            offsets.extend([offset + end for end in ends])
            if offsets[-1] - offsets[0] >= block_bytes:
                yield offsets
                offsets = offsets[-1:]
        yield offsets

    def read(self, block: Block | None) -> Iterator[tuple[Locator, bytes | None]]:
        rows = self._rows_of_file() if block is None else self._rows_between(block)
        for number, (offset, row) in enumerate(rows, 1):
            record = None if self._is_blank(row) else self._trimmed(row)
            yield Locator(number, offset, len(row)), record

    def fetch(self, locators: Sequence[Locator]) -> Iterator[bytes]:
        return map(self._trimmed, self._stream.pieces(locators))

    def _rows_between(self, offsets: Block) -> Iterator[tuple[int, bytes]]:
        with self._stream.open() as file:
            file.seek(offsets[0])
            for start, stop in pairwise(offsets):
                yield start, file.read(stop - start)

    def _rows_of_file(self) -> Iterator[tuple[int, bytes]]:
        for offset, text, ends in self._windows():
            for start, stop in pairwise([0, *ends]):
                yield offset + start, text[start:stop]

    def _windows(self) -> Iterator[tuple[int, bytes, list[int]]]:
        offset, text, n_records = self._start, b"", 0
        size = min(_FIRST_BYTES, BUFFER_BYTES)
        with self._stream.open(4096) as file:
            file.seek(offset)
            # A long record doubles the window, so that it is searched only a few times.
            while more := file.read(max(size, len(text))):
                text += more
                size = min(offset + len(text) - self._start, BUFFER_BYTES)
                if ends := self._ends(text):
                    yield offset, text, ends
                    offset, text, n_records = (
                        offset + ends[-1],
                        text[ends[-1] :],
                        n_records + len(ends),
                    )
                if len(text) >= MAX_RECORD_BYTES:
                    raise BadFile(
                        f"row {n_records + 1:,} is over the limit of {MAX_RECORD_BYTES >> 20} MiB, "
                        "or a quote or bracket in it is never closed. Repair or remove it"
                    )
        if self._is_last_record(text, n_records):
            yield offset, text, [len(text)]
