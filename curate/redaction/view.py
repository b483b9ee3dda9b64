"""Text with its escapes undone, and the way back from there to the text as written.

Rules read the view, so JSON in JSON is plain text to them at any depth, even if it is cut off or
stands in prose. A placeholder then replaces whole escapes only, which keeps that JSON valid.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

_WINDOWS_PATH = rb"(?<=\b[A-Za-z]:\\)(\\*+)(?:[^\\\"'\n\0]{1,80}+\\\2(?![\\\"]))*+"
_COLOUR = rb"\[[0-9;]{0,20}[mK]"
_ESCAPE = re.compile(
    rb"(\\(?:" + _WINDOWS_PATH + rb"|\\*+(?:[nrt\"'/]|u001[bB]" + _COLOUR + rb"|u[0-9a-fA-F]{4}|))"
    rb"|\x1b" + _COLOUR + rb"|%(?:40|2[BFbf]|3[ADad]|5[BDbd])|&quot;)"
)
_LETTERS = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b'"': b'"', b"'": b"'", b"/": b"/"}


class _Meanings(dict[bytes, bytes]):
    def __missing__(self, escape: bytes) -> bytes:
        code = escape.lstrip(b"\\")
        if escape.startswith(b"%"):
            meaning = bytes.fromhex(escape[1:].decode())
        elif escape == b"&quot;":
            meaning = b'"'
        elif code.startswith((b"\x1b", b"u001b[", b"u001B[")):
            meaning = b""
        elif re.fullmatch(rb"u[0-9a-fA-F]{4}", code):
            meaning = chr(int(code[1:], 16) or 32).encode(errors="replace")
        else:
            meaning = _LETTERS.get(code) or re.sub(rb"\\+", rb"\\", escape)
        self[escape] = meaning
        return meaning


def readings(written: str) -> set[bytes]:
    """What a view may show of a phrase. In a Windows path, `\\t` is no escape."""
    encoded = written.encode(errors="replace")
    return {encoded, View(encoded).text} - {b""}


class View:
    def __init__(self, written: bytes) -> None:
        self._written = _ESCAPE.split(written)
        del self._written[2::3]  # the group that a path's separators are compared with
        self._parts = self._written.copy()
        self._parts[1::2] = map(_Meanings().__getitem__, self._written[1::2])
        self.text = b"".join(self._parts)

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        in_view, in_written = self._offsets
        first, last = bisect_right(in_view, start) - 1, bisect_left(in_view, end) - 1
        return (
            in_written[first] + self._into(first, start - in_view[first], is_end=False),
            in_written[last] + self._into(last, end - in_view[last], is_end=True),
        )

    def show_as_letters(self, offsets: Iterable[int]) -> None:
        """Each `\\n`, `\\r` or `\\t` at these written offsets becomes a space and its letter."""
        _, in_written = self._offsets
        for offset in offsets:
            if (at := bisect_right(in_written, offset) - 1) % 2 and self._parts[at].isspace():
                self._parts[at] = b" " + self._written[at][-1:]
        self.text = b"".join(self._parts)
        del self._offsets

    def _into(self, part: int, offset: int, *, is_end: bool) -> int:
        if part % 2 == 0:
            return offset
        written, shown = self._written[part], self._parts[part]
        if not shown.startswith(b"\\"):
            return len(written) if is_end else 0
        # In a path, each separator stands for as many backslashes as the first.
        extra = len(written) - len(written.lstrip(b"\\")) - 1
        return offset + extra * shown.count(b"\\", 0, offset)

    @cached_property
    def _offsets(self) -> tuple[list[int], list[int]]:
        return (
            list(accumulate(map(len, self._parts), initial=0)),
            list(accumulate(map(len, self._written), initial=0)),
        )
