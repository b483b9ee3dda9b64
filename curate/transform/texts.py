"""Put the text beside rows that had only facts, keeping their order."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA, Conversation, text_table
from curate.runtime.session import Session
from curate.runtime.slicing import slices
from curate.sources.copies import Copy, copy_rows
from curate.sources.places import Wanted
from curate.sources.reader import SourceFile


def fetch_texts(
    session: Session, files: Mapping[str, SourceFile], facts: Path, rows: list[Wanted]
) -> list[Path]:
    """`rows` locate those of the Parquet file `facts`. The results lie beside that, in order."""
    distinct = sorted(set(rows))
    copies = dict(
        zip(distinct, copy_rows(session, files, distinct, _encode, "Fetching"), strict=True)
    )
    table, ordered = pq.ParquetFile(facts).read(), [copies[row] for row in rows]
    runs = slices(np.array([copy.size for copy in ordered], int), session.sizes.measure_bytes) or [
        (0, 0)
    ]
    tasks = (
        (table.take(np.arange(start, stop)), ordered[start:stop], facts.with_suffix(f".{start}"))
        for start, stop in runs
    )
    paths = list(session.workers.map(_join, tasks))
    for path in {copy.path for copy in ordered}:
        path.unlink()
    return paths


def _encode(conversations: list[Conversation]) -> list[tuple[bytes, bytes]]:
    return [(conversation.packed(), b"") for conversation in conversations]


def _join(task: tuple[pa.Table, list[Copy], Path]) -> Path:
    table, copies, target = task
    conversations = [Conversation.unpacked(copy.read()) for copy in copies]
    for field, column in zip(TEXT_SCHEMA, text_table(conversations).columns, strict=True):
        table = table.append_column(field, column)
    pq.write_table(table, target, compression="lz4", use_dictionary=False, write_statistics=False)
    return target
