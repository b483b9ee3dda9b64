"""What every format needs: checked input, its row groups, and shards cut from them."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from curate.errors import CurateError
from curate.output.manifest import Shard
from curate.output.reading import Export
from curate.output.shard_files import shard_writer
from curate.output.shards import shard_path
from curate.runtime.keys import file_digest
from curate.runtime.progress import Progress
from curate.runtime.slicing import slices
from curate.runtime.workers import Workers


class RowGroup(NamedTuple):
    path: Path
    number: int
    n_bytes: int = 0  # its share of the file, for the progress bar

    def read(self, columns: list[str] | None = None) -> pa.Table:
        """Columns that the file lacks are left out."""
        with pq.ParquetFile(self.path) as file:
            return file.read_row_group(self.number, columns, use_threads=False)


class Piece(NamedTuple):
    """Consecutive rows of a group, and the bytes that they take in it."""

    group: RowGroup
    rows: slice
    offset: int
    n_bytes: int


class NewShard(NamedTuple):
    path: Path
    pieces: list[Piece]

    @property
    def n_rows(self) -> int:
        return sum(piece.rows.stop - piece.rows.start for piece in self.pieces)


# Groups in order, each with the bytes of its rows.
SizedGroups = list[tuple[RowGroup, np.ndarray]]


@dataclass(frozen=True)
class Job:
    source: Export
    folder: Path
    shard_bytes: int
    workers: Workers
    progress: Progress

    def check_intact(self, names: list[str]) -> None:
        for name, cause in self.source.damaged(names, self.progress):
            raise CurateError(f"{self.source.folder / name} {cause}. Restore it, or build again.")

    def row_groups(self, shards: list[Shard]) -> list[tuple[Shard, RowGroup]]:
        groups = []
        for shard in shards:
            path = self.source.folder / shard.path
            count = pq.read_metadata(path).num_row_groups
            groups += [(shard, RowGroup(path, n, shard.n_bytes // count)) for n in range(count)]
        return groups

    def cut(self, groups: SizedGroups, folder: str, split: str, suffix: str) -> list[NewShard]:
        sizes = np.concatenate([each for _, each in groups])
        runs = slices(sizes, self.shard_bytes)
        firsts = np.cumsum([0, *(len(each) for _, each in groups)])
        offsets = np.concatenate([[0], sizes.cumsum()])

        def pieces(start: int, stop: int) -> Iterator[Piece]:
            for at in range(firsts.searchsorted(start, "right") - 1, firsts.searchsorted(stop)):
                first = int(firsts[at])
                low, high = max(start, first), min(stop, int(firsts[at + 1]))
                if low < high:
                    place = int(offsets[low] - offsets[first]), int(offsets[high] - offsets[low])
                    yield Piece(groups[at][0], slice(low - first, high - first), *place)

        paths = (shard_path(folder, split, number, len(runs)) for number in range(len(runs)))
        return [
            NewShard((self.folder / path).with_suffix(suffix), list(pieces(*run)))
            for path, run in zip(paths, runs, strict=True)
        ]

    def write(self, shards: list[NewShard], writer: Callable[[NewShard], str]) -> list[Shard]:
        sizes = [sum(piece.n_bytes for piece in shard.pieces) for shard in shards]
        for shard in shards:
            shard.path.parent.mkdir(exist_ok=True)
        written = []
        with self.progress("Writing", sum(sizes), "bytes") as advance:
            digests = self.workers.map(writer, shards)
            for shard, size, sha256 in zip(shards, sizes, digests, strict=True):
                written.append(Shard.of(shard.path, shard.n_rows, sha256))
                advance(size)
        return written


def join_parquet(shard: NewShard) -> str:
    """Returns the shard's SHA-256, as `join_lines` does."""
    with shard_writer(shard.path, pq.read_schema(shard.pieces[0].group.path)) as writer:
        for piece in shard.pieces:
            writer.write_table(piece.group.read()[piece.rows])
    return file_digest(shard.path)


def join_lines(shard: NewShard) -> str:
    sha256 = hashlib.sha256()
    with shard.path.open("wb") as joined:
        for piece in shard.pieces:
            with piece.group.path.open("rb") as lines:
                lines.seek(piece.offset)
                content = lines.read(piece.n_bytes)
            joined.write(content)
            sha256.update(content)
    return sha256.hexdigest()
