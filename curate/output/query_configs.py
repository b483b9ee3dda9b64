"""The configs that a recipe defines as queries over the finished mix."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyRelation

from curate.errors import CurateError
from curate.output import shards
from curate.output.manifest import Shard
from curate.output.shard_names import shard_path
from curate.plan import Plan
from curate.runtime.database import with_plain_sums
from curate.runtime.session import Session
from curate.runtime.slicing import row_groups
from curate.transform.sandbox import TEXT_ROWS_PER_BATCH, explained, parquet, sandbox


def write_query_configs(
    session: Session, plan: Plan, folder: Path, written: list[Shard]
) -> list[Shard]:
    """Each split is queried by itself, so that no query can mix them."""
    if not plan.recipe.configs:
        return []
    of_mix = [shard for shard in written if shard.config == "default"]
    results = []
    # One thread, so that rows come in the same order every time.
    with sandbox(session, plan.tables, folder, threads=1) as database:
        for split in dict.fromkeys(shard.split for shard in of_mix):
            paths = [folder / shard.path for shard in of_mix if shard.split == split]
            database.connection.execute(f"create or replace view mix as from {parquet(paths)}")
            for name, query in plan.recipe.configs.items():
                with explained(f"configs.{name}"):
                    rows = _loadable(database.connection.sql(query), name)
                    results += _write(rows, folder, name, split)
    return results


def _loadable(result: DuckDBPyRelation, config: str) -> pa.RecordBatchReader:
    """In columns that `datasets` can read."""
    for name, kind in zip(result.columns, map(str, result.types), strict=True):
        if result.columns.count(name) > 1:
            raise CurateError(f'configs.{config} gives two columns "{name}". Rename one with `as`.')
        if re.search(r"\b(?:MAP\(|UNION\(|INTERVAL\b)", kind):
            raise CurateError(
                f'configs.{config}: `datasets` cannot load "{name}", a {kind}. Use to_json(...).'
            )
    return with_plain_sums(result).to_arrow_reader(TEXT_ROWS_PER_BATCH)


def _write(rows: pa.RecordBatchReader, folder: Path, config: str, split: str) -> list[Shard]:
    groups = row_groups(rows, shards.ROW_GROUP_BYTES)
    paths: list[Path] = []
    for group in groups:
        paths.append(folder / f"{config}.{len(paths)}")
        with pq.ParquetWriter(paths[-1], rows.schema, compression="zstd") as writer:
            writer.write_table(group)
            size = group.nbytes
            while size < shards.SHARD_BYTES and (more := next(groups, None)) is not None:
                writer.write_table(more)
                size += more.nbytes
    for number, path in enumerate(paths):
        (folder / config).mkdir(exist_ok=True)
        paths[number] = path.rename(folder / shard_path(config, split, number, len(paths)))
    return [Shard.of(path, pq.read_metadata(path).num_rows) for path in paths]
