"""Write a built mix again, in other shards or in a trainer's format."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from curate.conversion.converter import convert
from curate.conversion.destination import Destination
from curate.conversion.job import Job
from curate.conversion.resharding import reshard
from curate.errors import CurateError, suggestion
from curate.output.reading import Export
from curate.runtime.progress import Progress, silent
from curate.runtime.workers import Workers, workers_for

Format = Literal["parquet", "trl", "axolotl", "llama-factory", "sharegpt", "tokens"]


@dataclass(frozen=True)
class Exported:
    out: Path
    build_id: str
    rows: dict[str, int]  # by split; for `parquet`, those of `default`
    n_skipped: int
    notes: list[str]


def export(
    folder: str | Path,
    *,
    format: Format,
    out: str | Path,
    config: str | None = None,
    shard_size: str | int = "500MB",
    tokenizer: str | Path | None = None,
    skip_unfit: bool = False,
    workers: int | None = None,
    progress: Progress = silent,
) -> Exported:
    """Write the export in `folder` again. The keywords are the options of `curate export`."""
    if format not in get_args(Format):
        raise CurateError(f'There is no format "{format}". {suggestion(format, get_args(Format))}')
    if workers is not None and workers < 1:
        raise CurateError(f"--workers must be at least 1, not {workers}.")
    if format == "parquet" and config:
        raise CurateError("--format parquet writes every config. Leave --config out.")
    shard_bytes = _in_bytes(shard_size)
    source = Export.at(folder)
    config = config or "default"
    shards = source.manifest.shards if format == "parquet" else source.shards(config)
    destination = Destination(Path(out), source)
    count = workers or workers_for(sum(shard.n_bytes for shard in shards))
    # The workers end first, so that none writes into a folder that is being removed.
    with destination.filling() as new, Workers(count) as pool:
        job = Job(source, new, shard_bytes, pool, progress)
        if format == "parquet":
            mix = reshard(job)
            return Exported(destination.path, mix.build_id, mix.rows_by_split(config), 0, [])
        done = convert(job, format, config, tokenizer, skip_unfit=skip_unfit)
        return Exported(destination.path, done.build_id, done.rows, done.n_skipped, done.notes)


def _in_bytes(size: str | int) -> int:
    """A number in text needs a unit: 500, meant as megabytes, would make a file of each row."""
    n_bytes = size if isinstance(size, int) else 0
    if parts := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([kmgt])(i?)b?", str(size).lower()):
        n_bytes = int(float(parts[1]) * (1024 if parts[3] else 1000) ** " kmgt".index(parts[2]))
    if n_bytes < 1:
        raise CurateError(f'--shard-size must be a size such as 500MB or 2GiB, not "{size}".')
    return min(n_bytes, 1 << 62)
