"""Write the shards in two passes, so that memory stays bounded however large the mix is.

Stored parts are in file order. The first pass scatters their rows into spill files, with one
record batch for each shard. The second gathers a shard's batches and puts them in order.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA
from curate.output.manifest import Shard
from curate.output.screen_configs import excluded_rows, write_judge_config
from curate.recipe.model import Recipe
from curate.runtime.database import Database, Row
from curate.runtime.keys import file_digest
from curate.runtime.session import Session
from curate.runtime.slicing import slices

SHARD_BYTES = 128 << 20
ROW_GROUP_BYTES = 8 << 20
_SPILL_SCHEMA = TEXT_SCHEMA.append(pa.field("position", pa.int64()))


class _Scatter(NamedTuple):
    parts: pa.Table  # rows of sql/part_moves.sql
    spill: Path


class _Gather(NamedTuple):
    rows: pa.Table
    batches: list[tuple[Path, int]]
    path: Path
    row_group_bytes: int


def write_shards(session: Session, folder: Path, recipe: Recipe) -> list[Shard]:
    database = session.database
    database.run("judge_rows")
    database.run("placements", shard_bytes=SHARD_BYTES)
    shards = database.rows("shards")
    for shard in shards:
        shard["path"] = shard_path(
            *(shard[key] for key in ("config", "split", "number", "n_shards"))
        )
    batches = defaultdict(list)
    written = [s for name in recipe.screens for s in write_judge_config(database, folder, name)]
    with session.progress(
        "Exporting", 2 * sum(s["text_bytes"] for s in shards), "bytes"
    ) as advance:
        for spill, shard_ids, n_bytes in _scatter_all(session):
            for index, shard_id in enumerate(shard_ids):
                batches[shard_id].append((spill, index))
            advance(n_bytes)
        tasks = (
            _Gather(
                _rows_of(shard, database, recipe),
                batches[shard["shard_id"]],
                folder / shard["path"],
                ROW_GROUP_BYTES,
            )
            for shard in shards
        )
        for shard, sha256 in zip(shards, session.workers.map(_gather, tasks), strict=True):
            written.append(Shard.of(folder / shard["path"], shard["n_rows"], sha256))
            advance(shard["text_bytes"])
    return sorted(written, key=lambda shard: shard.path)


def shard_path(config: str, split: str, number: int, n_shards: int) -> str:
    return f"{config}/{split}-{number:05}-of-{n_shards:05}.parquet"


def shard_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        compression_level=1,
        use_dictionary=["source", "source_file"],
        write_statistics=[name for name in schema.names if name not in TEXT_SCHEMA.names],
    )


def _rows_of(shard: Row, database: Database, recipe: Recipe) -> pa.Table:
    if screen := shard["excluded_by"]:
        return excluded_rows(database, shard["shard_id"], screen, recipe.screens[screen])
    repeats = any(source.max_copies > 1 for source in recipe.sources.values())
    optional = ", copy_index" * repeats + ", split_hash" * bool(recipe.splits)
    return database.table("shard_rows", {"optional_columns": optional}, shard_id=shard["shard_id"])


def _scatter_all(session: Session) -> Iterator[tuple[Path, list[int], int]]:
    parts = session.database.table("part_moves")
    sizes = parts["text_bytes"].to_numpy()
    groups = slices(sizes, session.sizes.scatter_bytes)
    tasks = [
        # `take` copies. A slice would be pickled with all of the table behind it.
        _Scatter(parts.take(np.arange(start, stop)), session.workspace.scratch / f"spill-{start}")
        for start, stop in groups
    ]
    results = session.workers.map(_scatter, tasks)
    for task, (start, stop), shard_ids in zip(tasks, groups, results, strict=True):
        yield task.spill, shard_ids, int(sizes[start:stop].sum())


def _scatter(task: _Scatter) -> list[int]:
    """Returns the shard of each batch that it wrote."""
    lists = task.parts["moves"].combine_chunks()
    moves = pa.RecordBatch.from_struct_array(lists.flatten())
    parts, rows, n_rows = [], [], 0
    for path, wanted in zip(task.parts["part"].to_pylist(), lists, strict=True):
        # A part may hold many rows that an earlier, larger build measured.
        kept, places = np.unique(wanted.values.field("part_row"), return_inverse=True)
        parts.append(pq.ParquetFile(path).read(TEXT_SCHEMA.names, use_threads=False).take(kept))
        rows.append(places + n_rows)
        n_rows += len(kept)
    texts, row_of_move = pa.concat_tables(parts).cast(TEXT_SCHEMA).combine_chunks(), np.hstack(rows)
    del parts
    targets = moves["shard_id"].to_numpy()
    shard_ids: list[int] = np.unique(targets).tolist()
    with pa.ipc.new_file(task.spill, _SPILL_SCHEMA) as spill:
        for shard_id in shard_ids:
            chosen = np.flatnonzero(targets == shard_id)
            [batch] = texts.take(row_of_move[chosen]).to_batches()
            spill.write_batch(batch.append_column("position", moves["position"].take(chosen)))
    return shard_ids


def _gather(task: _Gather) -> str:
    """Returns the shard's SHA-256."""
    batches = []
    for path, index in task.batches:
        with pa.OSFile(str(path)) as spill:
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
