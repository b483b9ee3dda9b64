"""What every format needs: the input's row groups, and shards cut from them."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.conversion.joining import Piece
from curate.conversion.row_group import RowGroup, row_groups_in
from curate.output.manifest import Shard
from curate.output.reading import Export
from curate.output.shard_names import shard_path
from curate.runtime.keys import cache_key, file_digest
from curate.runtime.progress import Progress
from curate.runtime.slicing import slices
from curate.runtime.threads import CheckWanted, map_in_threads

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
    kept: Path  # may hold what a killed run finished
    shard_bytes: int
    n_workers: int
    progress: Progress

    def work_folder(self, *inputs: object) -> Path:
        """A killed run's work is still there if it had these inputs. Any other is deleted."""
        return _only_folder(self.kept / cache_key(self.source.manifest, *inputs))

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
        self, shards: list[NewShard], join: Callable[[list[Piece]], Iterator[bytes]], work: Path
    ) -> list[Shard]:
        """In threads, since copying, hashing and Arrow all release the GIL."""
        folder = _only_folder(work / "shards" / str(self.shard_bytes))
        tasks = [(folder / str(at), join(shard.pieces)) for at, shard in enumerate(shards)]
        sizes = [sum(piece.n_bytes for piece in shard.pieces) for shard in shards]
        hashes = map_in_threads(_make_shard, tasks, self.n_workers, self.progress, "Writing", sizes)
        written = []
        for (path, _), shard, sha256 in zip(tasks, shards, hashes, strict=True):
            shard.path.parent.mkdir(exist_ok=True)
            path.rename(shard.path)
            written.append(Shard.of(shard.path, sum(p.n_rows for p in shard.pieces), sha256))
        return written


def _make_shard(task: tuple[Path, Iterator[bytes]], check_wanted: CheckWanted) -> str:
    """Returns its SHA-256. As with a part, one that is as its note says is reused."""
    path, chunks = task
    note = path.with_suffix(".note")
    with suppress(FileNotFoundError):
        if note.read_bytes() == (found := file_digest(path, check_wanted)).encode():
            return found
    sha256 = hashlib.sha256()
    with path.open("wb") as file, ThreadPoolExecutor(1) as beside:
        for chunk in chunks:
            check_wanted()
            hashing = beside.submit(sha256.update, chunk)
            file.write(chunk)
            hashing.result()
    note.write_text(sha256.hexdigest())
    return sha256.hexdigest()


def _only_folder(path: Path) -> Path:
    path.mkdir(parents=True, exist_ok=True)
    for other in set(path.parent.iterdir()) - {path}:
        shutil.rmtree(other)
    return path
