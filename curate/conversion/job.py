"""What every format needs: the input's row groups, and shards cut from them."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np

from curate.conversion.joining import Piece
from curate.conversion.row_group import RowGroup, row_groups_in
from curate.output.manifest import Shard
from curate.output.reading import Export
from curate.output.shard_names import shard_path
from curate.runtime.progress import Progress
from curate.runtime.slicing import slices

_LEAST_WHOLE_GROUPS_PER_SHARD = 10


class NewShard(NamedTuple):
    path: Path
    pieces: list[Piece]


# Groups in order, each with the bytes of its rows.
SizedGroups = list[tuple[RowGroup, np.ndarray]]


@dataclass(frozen=True)
class Job:
    source: Export
    folder: Path
    shard_bytes: int
    n_workers: int
    progress: Progress

    def row_groups(self, shards: list[Shard]) -> list[tuple[Shard, RowGroup]]:
        return [(s, group) for s in shards for group in row_groups_in(self.source.folder / s.path)]

    def uncut_sizes(self, group: RowGroup) -> np.ndarray | None:
        """Sizes that keep a Parquet group in one shard, if it is small enough to be copied so."""
        if group.n_bytes * _LEAST_WHOLE_GROUPS_PER_SHARD > self.shard_bytes:
            return None
        return np.append(np.zeros(group.n_rows - 1, np.int64), group.n_bytes)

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

    def write(
        self, shards: list[NewShard], join: Callable[[list[Piece]], Iterator[bytes]]
    ) -> list[Shard]:
        """In threads, since copying, hashing and Arrow all release the GIL."""
        is_over = Event()

        def write_one(shard: NewShard) -> Shard:
            shard.path.parent.mkdir(exist_ok=True)
            sha256 = hashlib.sha256()
            with shard.path.open("wb") as file, ThreadPoolExecutor(1) as beside:
                for chunk in join(shard.pieces):
                    if is_over.is_set():  # after Ctrl-C, or another shard's failure
                        break
                    hashing = beside.submit(sha256.update, chunk)
                    file.write(chunk)
                    hashing.result()
            return Shard.of(shard.path, sum(p.n_rows for p in shard.pieces), sha256.hexdigest())

        sizes = [sum(piece.n_bytes for piece in shard.pieces) for shard in shards]
        written = []
        with (
            self.progress("Writing", sum(sizes), "bytes") as advance,
            ThreadPoolExecutor(self.n_workers) as threads,
        ):
            try:
                for size, shard in zip(sizes, threads.map(write_one, shards), strict=True):
                    written.append(shard)
                    advance(size)
            finally:
                is_over.set()
                threads.shutdown(cancel_futures=True)
        return written
