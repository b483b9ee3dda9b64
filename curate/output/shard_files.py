"""The workers' side of writing shards: scatter parts into spill files, and gather a shard."""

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
    """Returns the shard of each batch that it wrote."""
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
    targets = moves["shard_id"].to_numpy()
    shard_ids: list[int] = np.unique(targets).tolist()
    with pa.ipc.new_file(task.spill, _SPILL_SCHEMA) as spill:
        for shard_id in shard_ids:
            chosen = np.flatnonzero(targets == shard_id)
            [batch] = texts.take(row_of_move[chosen]).to_batches()
            spill.write_batch(batch.append_column("position", moves["position"].take(chosen)))
    return shard_ids


def gather(task: Gather) -> str:
    """Returns the shard's SHA-256."""
    batches = []
    for path, index in task.batches:
        with pa.memory_map(str(path)) as spill:
            batches.append(pa.ipc.open_file(spill).get_batch(index))
    texts = pa.concat_batches(batches)
    del batches
    order = texts["position"].to_numpy().argsort()
    facts = task.rows.drop_columns("text_bytes")
    schema = pa.unify_schemas([facts.schema, TEXT_SCHEMA])
    task.path.parent.mkdir(exist_ok=True)
    with shard_writer(task.path, schema) as writer:
        for start, stop in slices(task.rows["text_bytes"].to_numpy(), task.row_group_bytes):
            text = texts.select(TEXT_SCHEMA.names).take(order[start:stop])
            # Pages break at chunk boundaries, so chunks must not depend on how work was split.
            columns = facts.slice(start, stop - start).combine_chunks().columns + text.columns
            writer.write_table(pa.table(columns, schema=schema))
    return file_digest(task.path)
