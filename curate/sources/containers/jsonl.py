"""JSON Lines: plain, gzip or zstd."""

import codecs
import json
import sys
from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

import msgspec
from xopen import xopen

from curate.sources.record import BadRecord, Locator, Record, decode_json

MAX_LINE_BYTES = 64 << 20
_BUFFER_BYTES = 1 << 20


class JsonLines:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_seekable = path.suffix.lower() not in (".gz", ".zst", ".zstd")

    def blocks(self, block_bytes: int) -> list[range]:
        if not self.is_seekable:
            return [range(sys.maxsize)]
        starts = range(0, max(1, self.path.stat().st_size), block_bytes)
        return [range(start, start + block_bytes) for start in starts]

    def read(self, block: range) -> Iterator[tuple[Locator, bytes | None]]:
        """A line belongs to the block in which it starts."""
        with self._open(_BUFFER_BYTES) as file:
            offset = 0
            if block.start:
                offset = file.seek(block.start - 1) + _skip_line(file)
            number = 0
            while offset < block.stop and (line := file.readline(MAX_LINE_BYTES + 1)):
                size = len(line)
                if size > MAX_LINE_BYTES and not line.endswith(b"\n"):
                    size += _skip_line(file)
                number += 1
                is_blank = line.isspace() or (size < 8 and not _without_bom(line).strip())
                yield Locator(number, offset, size), None if is_blank else line
                offset += size

    def fetch(self, locators: Sequence[Locator]) -> Iterator[bytes]:
        with self._open(4096) as file:
            for locator in locators:
                file.seek(locator.byte_offset)
                yield file.read(locator.n_bytes)

    def decode(self, row: bytes) -> Record:
        if len(row) > MAX_LINE_BYTES:
            raise BadRecord(f"the line is over the limit of {MAX_LINE_BYTES >> 20} MiB")
        try:
            record = decode_json(row)
        except (msgspec.DecodeError, UnicodeDecodeError):
            record = _decode_as_python_does(row)
        if not isinstance(record, dict):
            raise BadRecord("the line is not a JSON object; JSONL holds one object per line")
        return record

    def _open(self, buffer_bytes: int) -> IO[bytes]:
        if self.is_seekable:
            return self.path.open("rb", buffering=buffer_bytes)
        stream: Any = xopen(self.path, "rb", threads=0)
        return BufferedReader(stream, _BUFFER_BYTES)


def _skip_line(file: IO[bytes]) -> int:
    skipped = 0
    while piece := file.readline(_BUFFER_BYTES):
        skipped += len(piece)
        if piece.endswith(b"\n"):
            break
    return skipped


def _without_bom(line: bytes) -> bytes:
    return line.removeprefix(codecs.BOM_UTF8)


def _decode_as_python_does(line: bytes) -> Any:
    """Python writes NaN and lone surrogates. In a column that is never read they harm nothing."""
    try:
        return json.loads(line.decode("utf-8-sig").rstrip("\r\n"), parse_float=msgspec.Raw)
    except UnicodeDecodeError as error:
        raise BadRecord(f"not UTF-8 at byte {error.start}; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at")
        raise BadRecord(f"invalid JSON at character {error.pos + 1}: {problem}") from None
    except ValueError as error:
        raise BadRecord(f"invalid JSON: {error}") from None
