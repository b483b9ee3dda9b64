"""A short way through the commonest row: OpenAI's messages with plain text, and tools.

It gives the turns that `row.read` would, or nothing. Decoding into types spares the tests for
every other dialect, and a list of tools stays bytes, by which it is looked up.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

import msgspec
from msgspec.structs import astuple

from curate.sources.dialects import harmony, layouts
from curate.sources.dialects.turns import Turns
from curate.sources.record import MALFORMED, MAX_RECORD_BYTES, Record

_NO_TOOLS = msgspec.Raw(b"null"), msgspec.Raw(b"[]")
_LONGEST_PAUSE = 256


class _Entry(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[dict[str, Any]] | None = None
    tool_call_id: str | None = None
    name: str | None = None


class PlainRow(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    messages: list[_Entry]
    tools: msgspec.Raw = _NO_TOOLS[0]

    def other_fields(self) -> Record:
        fields = zip(self.__struct_encode_fields__, astuple(self), strict=True)
        return dict(islice(fields, len(OWN_FIELDS), None))


OWN_FIELDS = PlainRow.__struct_fields__


class PlainRows:
    """For the rows of one file, which mostly have the keys of the row before."""

    def __init__(self) -> None:
        self._decode: Callable[[bytes], PlainRow] | None = None
        self._n_misses = self._pause = 0

    def read(self, line: bytes) -> tuple[Turns, PlainRow] | None:
        if self._decode and len(line) <= MAX_RECORD_BYTES:
            try:
                if turns := _turns(row := self._decode(line)):
                    self._n_misses = 0
                    return turns, row
            except MALFORMED:
                pass
            # A miss parses a row twice, so a file with many is seldom tried.
            self._pause = min(_LONGEST_PAUSE, self._n_misses**2)
            self._decode, self._n_misses = None, self._n_misses + 1
        return None

    def expect(self, record: Any) -> None:
        """More rows like this one, which went the long way."""
        if self._pause:
            self._pause -= 1
        elif type(record) is dict and "messages" in record:
            self._decode = _decoder(tuple(record))


@lru_cache(maxsize=64)
def _decoder(keys: tuple[str, ...]) -> Callable[[bytes], PlainRow] | None:
    if not layouts.has_only_messages_and_tools(keys) or any(map(_needs_escaping, keys)):
        return None
    others = {f"other_{at}": key for at, key in enumerate(keys) if key not in OWN_FIELDS}
    fields: list[Any] = [(name, Any, None) for name in others]
    kind = msgspec.defstruct("Row", fields, bases=(PlainRow,), rename=others)
    return msgspec.json.Decoder[Any](kind, float_hook=msgspec.Raw).decode


def _needs_escaping(key: str) -> bool:
    return not key.isprintable() or '"' in key or "\\" in key


def _turns(row: PlainRow) -> Turns | None:
    turns = Turns()
    for entry in row.messages:
        role, content = entry.role, entry.content or ""
        if role == "assistant":
            if entry.name is not None or content.startswith(harmony.OPENERS):
                return None
            calls = turns.calls(entry.tool_calls) if entry.tool_calls else ()
            turns.reply(content, entry.reasoning_content or "", calls)
        elif role == "tool":
            turns.result(content, entry.tool_call_id, entry.name or None)
        elif entry.tool_call_id:
            return None
        else:
            turns.say("system" if role == "developer" else role, content, entry.name)
    if row.tools not in _NO_TOOLS:
        if memoryview(row.tools)[0] not in b'["':
            return None
        turns.declare(row.tools)
    return turns if turns.messages else None
