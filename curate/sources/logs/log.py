"""What the readers of all agents share."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import msgspec

from curate.sources.containers import Container
from curate.sources.dialects.turns import Turns
from curate.sources.record import (
    MALFORMED,
    MAX_RECORD_BYTES,
    BadRecord,
    Block,
    Record,
    decode_json,
    decode_record,
    refusal,
)

Item = TypeVar("Item")
MAX_LOG_BYTES = 512 << 20
_ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)


class Window(NamedTuple):
    """One conversation of a session."""

    turns: Turns
    session_id: str | None
    header: Record  # what the log says of the session, for `carry`
    has_unique_id: bool = True  # so that it tells the same session in another file
    record: int = 0  # tells apart the sessions of a file that has one in each record
    # The raw text of its parent and its children, in which a secret of its own may be marked.
    relatives: Callable[[], Iterable[str]] | None = None


class Line(msgspec.Struct, gc=False):
    number: int
    record: Record


# A row's number, counted from 1 within its block, and what it holds. A blank line is None.
Rows = Iterator[tuple[int, Window | BadRecord | None]]


class Log(ABC):
    name: str

    def blocks(self, block_bytes: int) -> Iterator[Block | None]:
        yield None

    @abstractmethod
    def read(self, block: Block | None) -> Rows: ...


class SessionFile(Log):
    """A log whose lines are the events of one session."""

    def __init__(
        self,
        name: str,
        container: Container,
        windows: Callable[[list[Line]], Iterable[tuple[int, Window]]],
        bodies: Mapping[str, str],
    ) -> None:
        """`bodies` names the object that each type of event must have."""
        self.name, self._container, self._windows, self._bodies = name, container, windows, bodies

    def read(self, block: Block | None) -> Rows:
        lines, damaged = [], []
        for locator, row in self._container.read(None):
            number = locator.source_row
            if locator.byte_offset > MAX_LOG_BYTES:
                yield number, BadRecord(f"the log is over the limit of {MAX_LOG_BYTES >> 20} MiB")
                return
            try:
                if row is not None:
                    lines.append(Line(number, self._event(decoded(row, self._container))))
            except MALFORMED as error:
                damaged.append(number)
                yield number, refusal(error)
        if not lines:
            return
        try:
            found = sorted(self._windows(lines), key=lambda window: window[0])
        except MALFORMED as error:
            yield lines[0].number, refusal(error)
            return
        starts = [start for start, _ in found]
        for number in damaged:
            if starts and starts[0] < number < lines[-1].number:
                turns = found[bisect_right(starts, number) - 1][1].turns
                turns.note_loss(f"line {number} is damaged, so a turn may be missing")
        if not found:
            found = [(0, Window(new_turns(), None, {}))]
        yield lines[0].number, found[0][1]
        yield from found[1:]

    def _event(self, record: Any) -> Record:
        if type(record) is not dict:
            raise BadRecord("the line is not a JSON object")
        body = self._bodies.get(str(record.get("type")))
        if body and type(record.get(body)) is not dict:
            raise BadRecord(f"the event has no `{body}`")
        return record


def decoded(row: Any, container: Container) -> Any:
    """Agents cut long output inside an emoji. Half a character must not cost a whole session."""
    if type(row) is not bytes or len(row) > MAX_RECORD_BYTES:
        return container.decode(row)
    try:
        return decode_json(row)
    except (ValueError, RecursionError):
        return container.decode(_mended(row))


def decode_stored(text: str) -> Any:
    """JSON that an agent keeps in a database."""
    try:
        return decode_json(text)
    except msgspec.DecodeError:
        return decode_record(_mended(text.encode()))


def _mended(row: bytes) -> bytes:
    return _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], row)


def new_turns() -> Turns:
    return Turns(separator="\n\n")


def worth_keeping(windows: list[tuple[int, Window]]) -> list[tuple[int, Window]]:
    """A window in which the model never spoke adds nothing to those in which it did."""
    spoken = [
        (number, window)
        for number, window in windows
        if any(message.role == "assistant" for message in window.turns.messages)
    ]
    return spoken or windows[:1]


def ancestry(leaf: int, parents: dict[int, int | None]) -> list[int]:
    """From the root to the leaf. A parent always comes before its child."""
    path: list[int] = []
    at: int | None = leaf
    while at is not None:
        path.append(at)
        at = parents[at]
    return path[::-1]


def around_compactions(
    items: list[Item], compaction: Callable[[Item, list[Item]], list[Item] | None]
) -> list[list[Item]]:
    """Split a history into context windows, so that no turn is in two.

    `compaction` gives None for an ordinary item. For one that starts a window, it gives the
    items that the agent kept from the end of the window before; they move to the new one.
    """
    windows: list[list[Item]] = [[]]
    for item in items:
        kept = compaction(item, windows[-1])
        if kept is None:
            windows[-1].append(item)
        else:
            del windows[-1][len(windows[-1]) - len(kept) :]
            windows.append([item, *kept])
    return [window for window in windows if window]
