"""The workers' side of writing shards: scatter parts into spill files, and gather a shard."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA
from curate.runtime.keys import file_digest
from curate.runtime.slicing import slices

_SPILL_SCHEMA = TEXT_SCHEMA.append(pa.field("position", pa.int64()))


class Scatter(NamedTuple):
    parts: tuple[str, ...]
    moves: pa.Table  # rows of sql/moves_of_parts.sql
    spill: Path


class Gather(NamedTuple):
    rows: pa.Table
    batches: list[tuple[Path, int]]
    path: Path
    row_group_bytes: int


def shard_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        compression_level=1,
        use_dictionary=["source", "source_file"],
        write_statistics=[name for name in schema.names if name not in TEXT_SCHEMA.names],
    )


def scatter(task: Scatter) -> list[int]:
    """Returns the shard of each batch that it wrote. A batch is in its shard's order."""
    [moves] = task.moves.combine_chunks().to_batches()
    part_indexes, part_rows = moves["part_index"].to_numpy(), moves["part_row"].to_numpy()
    parts, row_of_move, n_rows = [], np.empty(len(moves), np.int64), 0
    for index, path in enumerate(task.parts):
        # A part may hold many rows that an earlier, larger build measured.
        kept, places = np.unique(part_rows[own := part_indexes == index], return_inverse=True)
        parts.append(pq.ParquetFile(path).read(TEXT_SCHEMA.names, use_threads=False).take(kept))
        row_of_move[own] = places + n_rows
        n_rows += len(kept)
    texts = pa.concat_tables(parts).cast(TEXT_SCHEMA).combine_chunks()
    del parts
    targets, positions = moves["shard_id"].to_numpy(), moves["position"].to_numpy()
    shard_ids: list[int] = np.unique(targets).tolist()
    with pa.ipc.new_file(task.spill, _SPILL_SCHEMA) as spill:
        for shard_id in shard_ids:
            chosen = np.flatnonzero(targets == shard_id)
            chosen = chosen[positions[chosen].argsort()]
            [batch] = texts.take(row_of_move[chosen]).to_batches()
            spill.write_batch(batch.append_column("position", pa.array(positions[chosen])))
    return shard_ids


def gather(task: Gather) -> str:
    """Returns the shard's SHA-256."""
    batches = []
    for path, index in task.batches:
        with pa.memory_map(str(path)) as spill:
            batches.append(pa.ipc.open_file(spill).get_batch(index))
    facts = task.rows.drop_columns("text_bytes")
    schema = pa.unify_schemas([facts.schema, TEXT_SCHEMA])
    groups = slices(task.rows["text_bytes"].to_numpy(), task.row_group_bytes)
    task.path.parent.mkdir(exist_ok=True)
    with shard_writer(task.path, schema) as writer:
        for (start, stop), text in zip(groups, _merged(batches, groups), strict=True):
            # Pages break at chunk boundaries, so chunks must not depend on how work was split.
            columns = facts.slice(start, stop - start).combine_chunks().columns + text.columns
            writer.write_table(pa.table(columns, schema=schema))
    return file_digest(task.path)


def _merged(
    batches: list[pa.RecordBatch], groups: list[tuple[int, int]]
) -> Iterator[pa.RecordBatch]:
    """The text of each group of rows, so that only one at a time is copied into memory."""
    positions = [batch["position"].to_numpy() for batch in batches]
    lasts = np.sort(np.concatenate(positions))[[stop - 1 for _, stop in groups]]
    stops = np.array([own.searchsorted(lasts, side="right") for own in positions]).T
    for starts, ends in pairwise([[0] * len(batches), *stops.tolist()]):
        spans = zip(batches, starts, ends, strict=True)
        rows = pa.concat_batches([batch[start:end] for batch, start, end in spans if start < end])
        yield rows.select(TEXT_SCHEMA.names).take(rows["position"].to_numpy().argsort())
