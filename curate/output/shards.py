"""Write the shards in two passes, so that memory stays bounded however large the mix is.

Stored parts are in file order. The first pass scatters their rows into spill files, with one
record batch for each shard. The second gathers a shard's batches and puts them in order.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from curate.output.manifest import Shard
from curate.output.screen_configs import excluded_rows, write_judge_config
from curate.output.shard_files import Gather, Scatter, gather, scatter
from curate.output.shard_names import shard_path
from curate.recipe.model import Recipe
from curate.runtime.database import Database, Row
from curate.runtime.session import Session
from curate.runtime.slicing import slices

SHARD_BYTES = 128 << 20
ROW_GROUP_BYTES = 8 << 20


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
            Gather(
                _rows_of(shard, database, recipe),
                batches[shard["shard_id"]],
                folder / shard["path"],
                ROW_GROUP_BYTES,
            )
            for shard in shards
        )
        # A task holds the facts of a whole shard, which may be a million rows.
        digests = session.workers.map(gather, tasks, ahead_per_worker=1)
        for shard, sha256 in zip(shards, digests, strict=True):
            written.append(Shard.of(folder / shard["path"], shard["n_rows"], sha256))
            advance(shard["text_bytes"])
    return sorted(written, key=lambda shard: shard.path)


def _rows_of(shard: Row, database: Database, recipe: Recipe) -> pa.Table:
    if screen := shard["excluded_by"]:
        return excluded_rows(database, shard["shard_id"], screen, recipe.screens[screen])
    repeats = any(source.max_copies > 1 for source in recipe.sources.values())
    optional = ", copy_index" * repeats + ", split_hash" * bool(recipe.splits)
    return database.table("shard_rows", {"optional_columns": optional}, shard_id=shard["shard_id"])


def _scatter_all(session: Session) -> Iterator[tuple[Path, list[int], int]]:
    database = session.database
    parts, sizes = zip(*database.run("part_moves").fetchall(), strict=True)
    groups = slices(np.array(sizes), session.sizes.scatter_bytes)
    spills = [session.workspace.scratch / f"spill-{start}" for start, _ in groups]
    tasks = (
        Scatter(parts[start:stop], database.table("moves_of_parts", start=start, stop=stop), spill)
        for (start, stop), spill in zip(groups, spills, strict=True)
    )
    results = session.workers.map(scatter, tasks)
    for spill, (start, stop), shard_ids in zip(spills, groups, results, strict=True):
        yield spill, shard_ids, sum(sizes[start:stop])
