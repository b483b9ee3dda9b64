"""The workers' side of screening: from stored candidates to a scratch file of chunks."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from curate.conversation import conversations_in
from curate.recipe.judging import Screen
from curate.screening.chunks import chunks_of, screen_text

_SCHEMA = pa.schema(
    {"part": pa.int32(), "part_row": pa.int64(), "chunk_index": pa.int64(), "text": pa.string()}
)


class ChunkTask(NamedTuple):
    screen: Screen
    part: int
    part_rows: list[int]
    target: Path


def chunk_documents(of_part: tuple[str, ChunkTask]) -> Path:
    path, task = of_part
    return write_chunks(task, stored_texts(path, task.part_rows, task.screen))


def stored_texts(path: str, part_rows: list[int], screen: Screen) -> list[str]:
    """What the screen reads of these candidates."""
    rows = pq.ParquetFile(path).read(["messages"], use_threads=False).take(part_rows)
    return [screen_text(c, screen) for c in conversations_in(rows)]


def write_chunks(task: ChunkTask, texts: Sequence[str]) -> Path:
    rows = [
        {"part": task.part, "part_row": part_row, "chunk_index": index, "text": chunk}
        for part_row, chunks in zip(task.part_rows, chunks_of(texts, task.screen), strict=True)
        for index, chunk in enumerate(chunks)
    ]
    table = pa.Table.from_pylist(rows, _SCHEMA)
    pq.write_table(table, task.target, compression="zstd", use_dictionary=["part"])
    return task.target
