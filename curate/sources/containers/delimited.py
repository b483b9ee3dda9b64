"""CSV and TSV. Every cell is text.

The `csv` module reads a tenth as fast as these patterns, and gives no offset to fetch a row by.
"""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from curate.sources.containers.framed import Framed
from curate.sources.containers.streams import Stream
from curate.sources.record import BadFile, BadRecord, Record

_HEAD_BYTES = 1 << 18
_MAX_TITLE_ROWS = 10
_PLAIN_VALUE = re.compile(
    r'"(?:-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+][0-9]+)?|true|false)"', re.I
)
_SOLE_COLUMNS = ("messages", "conversations", "conversation", "text")
# Excel may state the separator in a line of its own.
_START = re.compile(rb'(?:\xef\xbb\xbf)?(?:"?sep=.?"?[,;]*\r?\n)?')


class BadHeader(BadFile):
    """The file's start shows that it is no table of the kind that its name says."""


class _Syntax(NamedTuple):
    separator: bytes
    row: re.Pattern[bytes]
    cell: re.Pattern[bytes]


@cache
def _syntax(separator: str) -> _Syntax:
    """A quote opens a cell only if one closes it before a separator, or the text ends first."""
    inside, bare = r'[^"]*+(?:""[^"]*+)*+', rf"[^{separator}\r\n]*+"
    cell = rf'(?> *"{inside}(?:" *(?=[{separator}\r\n]|\Z)|\Z)|{bare})'
    row = rf"{cell}(?:[{separator}]{cell})*+(?:\r\n?|\n|\Z)"
    parts = rf'(?: *"({inside})" *(?=[{separator}\r\n])|({bare}))(?:[{separator}]|\r\n?|\n)'
    return _Syntax(separator.encode(), re.compile(row.encode()), re.compile(parts.encode()))


class Delimited(Framed):
    def __init__(self, path: Path, usual_separator: str) -> None:
        stream = Stream(path)
        self._syntax, self._names, start = _header(stream.head(_HEAD_BYTES), usual_separator)
        super().__init__(stream, start)
        self.name = "TSV" if self._syntax.separator == b"\t" else "CSV"
        self._filler = self._syntax.separator + b' \t\r\n"'
        if repeated := {name for name, n in Counter(self._names).items() if name and n > 1}:
            raise BadHeader(f'two columns are called "{min(repeated)}". Rename one')

    def decode(self, row: bytes) -> Record:
        cells = _cells(row, self._syntax)
        if len(cells) != len(self._names):
            n_named = max(at for at, name in enumerate(self._names, 1) if name)
            if len(cells) < n_named or any(cells[n_named:]):
                raise BadRecord(
                    f"the row has {len(cells)} cells and the header {len(self._names)}; put quotes "
                    "round a cell that holds a separator, a quote or a line break"
                )
        return dict(zip(self._names, cells, strict=False))

    def _ends(self, text: bytes) -> list[int]:
        # A row that reaches the end of the text may go on.
        return [end for row in self._syntax.row.finditer(text) if (end := row.end()) < len(text)]

    def _is_last_record(self, rest: bytes, n_records: int) -> bool:
        if b"\n" in rest.rstrip() and _row_end(rest + b"\n-", 0, self._syntax) > len(rest) + 1:
            raise BadFile(
                f"a quote in row {n_records + 1:,} is never closed. If the file is cut off, "
                "download or write it again"
            )
        return bool(rest)

    def _is_blank(self, row: bytes) -> bool:
        return len(row) < 4096 and not row.lstrip(self._filler)


def with_numbers(cells: dict[str, str]) -> dict[str, str]:
    """Cells as JSON strings. One that is a plain number or truth value becomes that."""
    return {name: _bare(cell) for name, cell in cells.items()}


def _bare(cell: str) -> str:
    if cell == '""':
        return "null"
    return cell[1:-1].lower() if _PLAIN_VALUE.fullmatch(cell) else cell


def _row_end(text: bytes, start: int, syntax: _Syntax) -> int:
    return next(syntax.row.finditer(text, start)).end()


def _cells(row: bytes, syntax: _Syntax) -> list[str]:
    cells = []
    for quoted, bare in syntax.cell.findall(row if row.endswith((b"\n", b"\r")) else row + b"\n"):
        if bare.startswith(b'"') and bare.count(b'"') % 2:
            raise BadRecord("a quote is never closed")
        cells.append((bare or _unquoted(quoted)).decode())
    return cells


def _unquoted(cell: bytes) -> bytes:
    """Quotes come in pairs. Splitting at one byte is several times as fast as replacing two."""
    return b'"'.join(cell.split(b'"')[::2]) if b'"' in cell else cell


def _header(head: bytes, usual_separator: str) -> tuple[_Syntax, list[str], int]:
    """The first row with several names, as there may be a title above it."""
    start = _START.match(head).end()  # type: ignore[union-attr]
    for _ in range(_MAX_TITLE_ROWS):
        tried = []
        for syntax in map(_syntax, dict.fromkeys(usual_separator + ",;\t|")):
            end = _row_end(head, start, syntax)
            cells = syntax.cell.findall(head[start:end].rstrip(b"\r\n") + b"\n")
            tried.append(
                (syntax, [b"".join(c).decode(errors="replace").strip() for c in cells], end)
            )
        best = max(tried, key=lambda found: sum(map(bool, found[1])))
        if sum(map(bool, best[1])) > 1 or "".join(best[1]).lower() in _SOLE_COLUMNS:
            return best
        start = best[2]
    raise BadHeader("it has no header. Name the columns in the first row")
