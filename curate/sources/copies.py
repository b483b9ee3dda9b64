"""Rows copied to scratch files, from which any one can be read at once.

Sources are best read front to back, but steps and dedup want their rows in another order.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from curate.conversation import Conversation
from curate.runtime.session import Session
from curate.sources.places import Place, Wanted, in_batches, in_tasks, n_bytes
from curate.sources.reader import SourceFile

# For each conversation of a small batch: what to store, and a summary to keep in memory.
Encode = Callable[[list[Conversation]], Iterable[tuple[bytes, bytes]]]
_BATCH_BYTES = 128 << 10  # fits the processor's cache


class Copy(NamedTuple):
    path: Path
    offset: int
    size: int
    summary: bytes

    def read(self) -> bytes:
        with self.path.open("rb", buffering=0) as file:
            file.seek(self.offset)
            return file.read(self.size)


def copy_rows(
    session: Session,
    files: Mapping[str, SourceFile],
    rows: list[Wanted],
    encode: Encode,
    stage: str,
) -> Iterator[Copy]:
    """One for each of `rows`, which are sorted."""
    batches = in_tasks(rows, files, session.sizes.measure_bytes, session.workers.count)
    tasks = [(places, encode, session.workspace.scratch) for places in batches]
    if tasks:
        with session.progress(stage, sum(row[3] for row in rows), "bytes") as advance:
            for task, copies in zip(tasks, session.workers.map(_copy, tasks), strict=True):
                yield from copies
                advance(n_bytes(task[0]))


def _copy(task: tuple[list[Place], Encode, Path]) -> list[Copy]:
    places, encode, folder = task
    with (path := folder / uuid.uuid4().hex).open("wb") as out:
        batches = in_batches(places, _BATCH_BYTES)
        encoded = (each for batch in batches for each in encode([r.conversation for r in batch]))
        return [Copy(path, out.tell(), out.write(data), summary) for data, summary in encoded]
