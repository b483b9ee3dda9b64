"""The prose of compared rows, in scratch files from which any one can be read at once."""

from collections.abc import Iterable, Iterator, Mapping

from curate.conversation import Conversation
from curate.dedup.prose import prose_of, sketches
from curate.runtime.session import Session
from curate.sources.copies import Copy, Encode, copy_rows
from curate.sources.places import Wanted
from curate.sources.reader import SourceFile


class ProseStore:
    """An item is a number that stands for a row of a source."""

    def __init__(self, session: Session, files: Mapping[str, SourceFile]) -> None:
        self._session, self._files = session, files
        self._items: dict[tuple[str, str, int], int] = {}
        self._stored: dict[tuple[str, int], Copy] = {}
        self._copies: list[Copy] = []
        self.sketches: list[bytes] = []  # empty for an item without words

    def add(self, rows: list[tuple[str, str, int, int, int]]) -> list[int]:
        """The item of each row, which is its source and then where to fetch it."""
        new = sorted({row[1:] for row in rows if row[1:3] not in self._stored})
        copies = self.encoded(new, _encode)
        self._stored |= {row[:2]: copy for row, copy in zip(new, copies, strict=True)}
        for row in rows:
            if row[:3] not in self._items:
                self._items[row[:3]] = len(self._copies)
                self._copies.append(copy := self._stored[row[1:3]])
                self.sketches.append(copy.summary)
        return [self._items[row[:3]] for row in rows]

    def encoded(self, rows: list[Wanted], encode: Encode) -> Iterator[Copy]:
        return copy_rows(self._session, self._files, rows, encode, "Comparing")

    def copy(self, item: int) -> Copy:
        return self._copies[item]

    def prose(self, item: int) -> str:
        return self._copies[item].read().decode()


def _encode(conversations: list[Conversation]) -> Iterable[tuple[bytes, bytes]]:
    texts = list(map(prose_of, conversations))
    return zip(texts, sketches(texts), strict=True)
