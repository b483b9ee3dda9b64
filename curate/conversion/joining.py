"""The bytes of a new shard, from pieces of row groups or of parts."""

import io
from collections.abc import Iterator
from itertools import groupby
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from curate.conversion.row_group import RowGroup
from curate.conversion.splicing import spliced
from curate.output.shard_files import shard_writer


class Piece(NamedTuple):
    """Consecutive rows of a group, and the bytes that they take in it."""

    group: RowGroup
    rows: slice
    offset: int
    n_bytes: int

    @property
    def n_rows(self) -> int:
        return int(self.rows.stop - self.rows.start)


def join_lines(pieces: list[Piece]) -> Iterator[bytes]:
    for piece in pieces:
        with piece.group.path.open("rb") as lines:
            lines.seek(piece.offset)
            yield lines.read(piece.n_bytes)


def join_parquet(pieces: list[Piece]) -> Iterator[bytes]:
    """All groups are copied or none, since another pyarrow may store the columns otherwise."""
    are_whole = all(piece.n_rows == piece.group.n_rows for piece in pieces)
    return spliced(_as_stored(pieces) if are_whole else map(_encoded_anew, pieces))


def _as_stored(pieces: list[Piece]) -> Iterator[tuple[BinaryIO, list[int]]]:
    for path, of_file in groupby(pieces, lambda piece: piece.group.path):
        with path.open("rb") as file:
            yield file, [piece.group.number for piece in of_file]


def _encoded_anew(piece: Piece) -> tuple[BinaryIO, list[int]]:
    rows, sink = piece.group.read()[piece.rows], pa.BufferOutputStream()
    with shard_writer(sink, rows.schema) as writer:
        writer.write_table(rows, len(rows))
    file = io.BytesIO(sink.getvalue())
    file.name = str(piece.group.path)
    return file, [0]
