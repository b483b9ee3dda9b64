"""The configs that show a screen's work: SCREEN_judge and SCREEN_excluded."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from curate.output.manifest import Shard
from curate.recipe.judging import Screen
from curate.runtime.database import Database, literal

_ROWS_PER_GROUP = 50_000


def write_judge_config(database: Database, folder: Path, name: str) -> list[Shard]:
    """It holds no text, so one shard is enough. `datasets` cannot open an empty config."""
    rows = _named(database.table("judge_shard_rows", screen=name), name)
    if not len(rows):
        return []
    config = f"{name}_judge"
    path = folder / config / "train-00000-of-00001.parquet"
    path.parent.mkdir()
    pq.write_table(rows.combine_chunks(), path, _ROWS_PER_GROUP, compression="zstd")
    return [Shard.of(path, len(rows))]


def excluded_rows(database: Database, shard_id: int, name: str, screen: Screen) -> pa.Table:
    # As code, since DuckDB compiles a pattern once only if it is a constant.
    cases = "".join(
        f"when regexp_matches(phrase, {literal(pattern)}, 'i') then {literal(label)} "
        for label, pattern in screen.router.items()
    )
    code = {"pattern_name": f"case {cases} end" if cases else "null::varchar"}
    return _named(database.table("excluded_shard_rows", code, shard_id=shard_id, screen=name), name)


def _named(rows: pa.Table, name: str) -> pa.Table:
    return rows.rename_columns([c.replace("screen_", f"{name}_", 1) for c in rows.column_names])
