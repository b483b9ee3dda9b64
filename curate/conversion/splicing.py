"""Join Parquet row groups without decoding them, which pyarrow cannot do.

A column's pages hold no offsets, so they are copied, and only the footer is made anew.
"""

import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from curate.conversion import thrift
from curate.conversion.thrift import I16, I32, I64, LIST, STRUCT, Struct
from curate.errors import CurateError

_MAGIC = b"PAR1"
# From parquet.thrift: FileMetaData, RowGroup, ColumnChunk and ColumnMetaData.
_SCHEMA, _N_ROWS, _GROUPS = (2, LIST), (3, I64), (4, LIST)
_COLUMNS, _GROUP_START, _ORDINAL = (1, LIST), (5, I64), (7, I16)
_UNUSED_OFFSET, _METADATA = (2, I64), (3, STRUCT)
_N_BYTES, _DATA_START, _DICTIONARY_START = (7, I64), (9, I64), (11, I64)
_BLOOM_FILTER = (14, I64), (15, I32)


def spliced(sources: Iterable[tuple[BinaryIO, Iterable[int]]]) -> Iterator[bytes]:
    """One file, from the numbered groups of others. pyarrow must have accepted their footers."""
    yield _MAGIC
    position, groups = len(_MAGIC), []
    first: Struct = {}
    for file, numbers in sources:
        footer = footer_of(file)
        first = first or footer
        if footer[_SCHEMA] != first[_SCHEMA]:
            raise CurateError(f"{file.name} has other columns than the shard before. Build again.")
        for number in numbers:
            group = footer[_GROUPS].items[number]
            group.pop(_ORDINAL, None)
            group[_GROUP_START] = position
            for column in group[_COLUMNS].items:
                metadata = column[_METADATA]
                start = _start(metadata)
                file.seek(start)
                yield file.read(metadata[_N_BYTES])
                _move(column, position - start)
                position += metadata[_N_BYTES]
            groups.append(group)
    totals = {_GROUPS: thrift.List(STRUCT, groups), _N_ROWS: sum(g[_N_ROWS] for g in groups)}
    ending = thrift.encoded(first | totals, STRUCT)
    yield ending + len(ending).to_bytes(4, "little") + _MAGIC


def footer_of(file: BinaryIO) -> Struct:
    """pyarrow forgives more in a footer than it writes, and checks no offset until it reads."""
    end = file.seek(-8, io.SEEK_END)
    start = file.seek(end - int.from_bytes(file.read(4), "little"))
    content = io.BytesIO(file.read(end - start))
    try:
        footer: Struct = thrift.read(content, STRUCT)
        if content.read(1):
            raise ValueError("bytes follow its last field")
        _structs(footer, _SCHEMA)
        for group in _structs(footer, _GROUPS):
            if not 0 <= group.get(_N_ROWS, -1) < 2**31:
                raise ValueError("a row group has no sound number of rows")
            for column in _structs(group, _COLUMNS):
                metadata = column.get(_METADATA, {})
                if not 0 <= metadata.get(_N_BYTES, -1) <= start - _start(metadata) <= start:
                    raise ValueError("a column lies outside the file's pages")
    except (ValueError, RecursionError) as error:
        raise CurateError(
            f"{file.name} has a footer that curate did not write ({error}). Build again."
        ) from error
    return footer


def _structs(holder: Struct, key: tuple[int, int]) -> list[Struct]:
    if key not in holder or holder[key].kind != STRUCT:
        raise ValueError(f"field {key[0]} is no list of structs")
    return list(holder[key].items)


def _start(metadata: Struct) -> int:
    """As in pyarrow, a dictionary counts only if it comes before the data."""
    data, dictionary = metadata.get(_DATA_START, -1), metadata.get(_DICTIONARY_START, 0)
    return int(dictionary if 0 < dictionary < data else data)


def _move(column: Struct, distance: int) -> None:
    """Page indexes and Bloom filters lie outside the column, and stay behind."""
    metadata = {key: value for key, value in column[_METADATA].items() if key not in _BLOOM_FILTER}
    if _start(metadata) == metadata[_DATA_START]:
        metadata.pop(_DICTIONARY_START, None)
    for key in (_DATA_START, _DICTIONARY_START):
        if key in metadata:
            metadata[key] += distance
    column.clear()
    column |= {_UNUSED_OFFSET: 0, _METADATA: metadata}
