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
        footer = _footer_of(file)
        first = first or footer
        if footer[_SCHEMA] != first[_SCHEMA]:
            raise CurateError(f"{file.name} has other columns than the shard before. Build again.")
        for number in numbers:
            group = footer[_GROUPS].items[number]
            group.pop(_ORDINAL, None)
            group[_GROUP_START] = position
            for column in group[_COLUMNS].items:
                metadata = column[_METADATA]
                start = metadata.get(_DICTIONARY_START) or metadata[_DATA_START]
                file.seek(start)
                yield file.read(metadata[_N_BYTES])
                _move(column, position - start)
                position += metadata[_N_BYTES]
            groups.append(group)
    totals = {_GROUPS: thrift.List(STRUCT, groups), _N_ROWS: sum(g[_N_ROWS] for g in groups)}
    ending = thrift.encoded(first | totals, STRUCT)
    yield ending + len(ending).to_bytes(4, "little") + _MAGIC


def _footer_of(file: BinaryIO) -> Struct:
    file.seek(-8, io.SEEK_END)
    file.seek(-8 - int.from_bytes(file.read(4), "little"), io.SEEK_END)
    footer: Struct = thrift.read(file, STRUCT)
    return footer


def _move(column: Struct, distance: int) -> None:
    """Page indexes and Bloom filters lie outside the column, and stay behind."""
    metadata = {key: value for key, value in column[_METADATA].items() if key not in _BLOOM_FILTER}
    for key in (_DATA_START, _DICTIONARY_START):
        if metadata.get(key):
            metadata[key] += distance
    column.clear()
    column |= {_UNUSED_OFFSET: 0, _METADATA: metadata}
