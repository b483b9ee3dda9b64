"""JSON that is not one value a line: an array of any size, or values spread over many lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from curate.sources.containers.framed import Framed
from curate.sources.containers.json_document import ROW_KEYS, JsonDocument
from curate.sources.containers.jsonl import JsonLines
from curate.sources.containers.streams import Stream
from curate.sources.record import (
    MAX_RECORD_BYTES,
    BadFile,
    decode_record,
)

_HEAD_BYTES = 1 << 16
_SMALL_BYTES = 8 << 20
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_INDENTED = re.compile(rb"[\[{]\s*\n[ \t]+\S|\[\s*\n\{")
_ROWS_IN_ONE_LINE = re.compile(rb'\[\s*(?:\[|\{\s*"(?!role"|content"|from"|value"|type"))')
_ROWS_BY_NAME = re.compile(
    rb'\{(?:\s*"[^"\\]*"\s*:\s*(?:"[^"\\]*"|[\w.+-]+)\s*,)*'
    rb'\s*"(?:%b)"\s*:\s*\[(?=\s*[\[{])' % "|".join(ROW_KEYS).encode()
)
_AFTER_ROWS = re.compile(rb'(?:\s*,\s*"[^"\\]*"\s*:\s*(?:"[^"\\]*"|[\w.+-]+))*\s*\}\s*')
_SLICE_BYTES = 1 << 19  # small enough for the processor's cache
_QUOTE, _COMMA, _BACKSLASH = b'",\\'
_DEPTH_CHANGE = np.zeros(256, np.int8)
_DEPTH_CHANGE[list(b"[{")], _DEPTH_CHANGE[list(b"]}")] = 1, -1
_USUAL_BACKSLASHES = 7  # before a quote in JSON text that is nested three deep


def open_json(
    path: Path, *, expects_lines: bool
) -> "JsonLines | JsonArray | JsonValues | JsonDocument":
    """Files of either kind go by either suffix, so their first bytes decide."""
    stream = Stream(path)
    head = stream.head(_HEAD_BYTES)
    start = _START.match(head).end()  # type: ignore[union-attr]
    line, _, rest = head[start:].partition(b"\n")
    if not rest and b"}\r{" in line:  # lines that end in a carriage return alone
        return JsonValues(stream, start)
    if expects_lines:
        is_one_array = not rest.strip() and _ROWS_IN_ONE_LINE.match(line)
        if not (is_one_array or _INDENTED.match(head, start)):
            return JsonLines(stream)
    else:
        if len(head) == _HEAD_BYTES and not rest.strip() and not _ROWS_IN_ONE_LINE.match(line):
            with stream.open() as file:
                line, rest = file.readline(MAX_RECORD_BYTES)[start:], file.read(_HEAD_BYTES)
            rest = rest if line.endswith(b"\n") else b""
        if rest.strip() and _is_whole(line):
            return JsonLines(stream)
    if head[start : start + 1] == b"[":
        return JsonArray(stream, start + 1, re.compile(rb"\s*"))
    wrapper = _ROWS_BY_NAME.match(head, start)
    limit = _SMALL_BYTES if wrapper else MAX_RECORD_BYTES
    if path.stat().st_size < limit:
        with suppress(ValueError, TypeError, RecursionError):
            text = stream.head(limit) if stream.compression else path.read_bytes()
            return JsonDocument(text[start:])
    return JsonArray(stream, wrapper.end(), _AFTER_ROWS) if wrapper else JsonValues(stream, start)


def _is_whole(line: bytes) -> bool:
    """Whether a line closes every bracket that it opens."""
    if len(line.strip()) < 2:
        return False
    depths = [depths for _, _, depths in _structure(line) if len(depths)]
    return bool(depths) and depths[-1][-1] == 0


class JsonArray(Framed):
    """A row runs up to and including its comma, or the array's closing bracket."""

    name = "JSON array"
    decode = staticmethod(decode_record)

    def __init__(self, stream: Stream, start: int, ending: re.Pattern[bytes]) -> None:
        super().__init__(stream, start)
        self._ending = ending

    def _trimmed(self, row: bytes) -> bytes:
        return row[:-1] if row.endswith(b",") else row[: self._closing(row)]

    def _ends(self, text: bytes) -> list[int]:
        ends: list[int] = []
        for places, marks, depths in _structure(text):
            is_inside = np.minimum.accumulate(depths) >= 0
            ends += (places[(marks == _COMMA) & (depths == 0) & is_inside] + 1).tolist()
            if not is_inside.all():
                break
        return ends

    def _is_last_record(self, rest: bytes, n_records: int) -> bool:
        closing = self._closing(rest)
        if closing is None:
            raise BadFile(
                f"its array breaks off in row {n_records + 1:,}. If it is cut off or damaged, "
                "download or write it again"
            )
        if not self._ending.fullmatch(rest, closing + 1):
            raise BadFile(
                f"more follows its array, which ends in row {n_records + 1:,}. Keep one array in "
                "a file, or name it .jsonl if it holds a value on each line"
            )
        return bool(rest[:closing].strip())

    def _closing(self, text: bytes) -> int | None:
        closers = (places[depths < 0] for places, _, depths in _structure(text))
        return next((int(found[0]) for found in closers if len(found)), None)


class JsonValues(Framed):
    """One object, or several in a row as `jq` prints them."""

    name = "JSON"
    decode = staticmethod(decode_record)

    def _ends(self, text: bytes) -> list[int]:
        found = (p[(_DEPTH_CHANGE[marks] < 0) & (d == 0)] for p, marks, d in _structure(text))
        return [end for places in found for end in (places + 1).tolist()]

    def _is_last_record(self, rest: bytes, n_records: int) -> bool:
        return bool(rest.strip())


def _structure(text: bytes) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The brackets and commas outside strings: their places, bytes, and the depth after each."""
    data = np.frombuffer(text, np.uint8)
    depth = in_string = 0
    for start in range(0, len(data), _SLICE_BYTES):
        piece = data[start : start + _SLICE_BYTES]
        quotes = _unescaped((piece == _QUOTE).nonzero()[0] + start, text)
        lengths = np.diff(np.concatenate(([start], quotes, [start + len(piece)])))
        is_outside = np.repeat(np.arange(len(lengths)) & 1 == in_string, lengths)
        # `[\]` and `{|}` differ in one bit, so one comparison finds all six.
        is_mark = ((piece | 0x20) - np.uint8(ord("{"))) < 3
        places = np.flatnonzero((is_mark | (piece == _COMMA)) & is_outside) + start
        marks = data.take(places)
        depths = _DEPTH_CHANGE.take(marks).cumsum(dtype=np.int32) + depth
        yield places, marks, depths
        depth = int(depths[-1]) if len(depths) else depth
        in_string = (in_string + len(quotes)) & 1


def _unescaped(quotes: np.ndarray, text: bytes) -> np.ndarray:
    """Those of these places that follow an even number of backslashes."""
    data = np.frombuffer(text, np.uint8)
    is_kept, in_run = np.ones(len(quotes), bool), np.arange(len(quotes))
    for back in range(1, _USUAL_BACKSLASHES + 2):
        in_run = in_run[data.take(quotes[in_run] - back, mode="clip") == _BACKSLASH]
        if not len(in_run):
            break
        is_kept[in_run] = back % 2 == 0
    for at in in_run.tolist():  # the rare longer runs
        before = text[quotes[at - 1] if at else 0 : quotes[at]]
        is_kept[at] = (len(before) - len(before.rstrip(b"\\"))) % 2 == 0
    return quotes[is_kept]
