"""Put the text beside rows that had only facts, keeping their order.

Files are best read front to back, so a first pass copies the text to where any row can be read.
"""

import uuid
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA, Conversation, text_table
from curate.runtime.session import Session
from curate.runtime.slicing import slices
from curate.sources.places import Place, Wanted, in_tasks, n_bytes
from curate.sources.reader import SourceFile

_Copy = tuple[Path, int, int]  # a file, an offset and a size


def fetch_texts(
    session: Session, files: Mapping[str, SourceFile], facts: Path, rows: list[Wanted]
) -> list[Path]:
    """`rows` locate those of the Parquet file `facts`. The results lie beside that, in order."""
    copies = _copy_all(session, files, sorted(set(rows)), facts.parent)
    table, ordered = pq.ParquetFile(facts).read(), [copies[row] for row in rows]
    runs = slices(np.array([size for *_, size in ordered], int), session.sizes.measure_bytes) or [
        (0, 0)
    ]
    tasks = (
        (table.take(np.arange(start, stop)), ordered[start:stop], facts.with_suffix(f".{start}"))
        for start, stop in runs
    )
    paths = list(session.workers.map(_join, tasks))
    for path in {path for path, *_ in ordered}:
        path.unlink()
    return paths


def _copy_all(
    session: Session, files: Mapping[str, SourceFile], rows: list[Wanted], folder: Path
) -> dict[Wanted, _Copy]:
    batches = in_tasks(rows, files, session.sizes.measure_bytes, session.workers.count)
    tasks = [(places, folder / uuid.uuid4().hex) for places in batches]
    copies: list[_Copy] = []
    with session.progress("Fetching", sum(row[3] for row in rows), "bytes") as advance:
        for (places, _), written in zip(tasks, session.workers.map(_copy, tasks), strict=True):
            copies += written
            advance(n_bytes(places))
    return dict(zip(rows, copies, strict=True))


def _copy(task: tuple[list[Place], Path]) -> list[_Copy]:
    places, path = task
    with path.open("wb") as out:
        conversations = (each for file, locators in places for each in file.fetch(locators))
        return [(path, out.tell(), out.write(each.packed())) for each in conversations]


def _join(task: tuple[pa.Table, list[_Copy], Path]) -> Path:
    table, copies, target = task
    conversations = []
    for path, offset, size in copies:
        with path.open("rb", buffering=0) as file:
            file.seek(offset)
            conversations.append(Conversation.unpacked(file.read(size)))
    for field, column in zip(TEXT_SCHEMA, text_table(conversations).columns, strict=True):
        table = table.append_column(field, column)
    pq.write_table(table, target, compression="lz4", use_dictionary=False, write_statistics=False)
    return target
