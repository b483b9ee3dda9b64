"""Write a built mix again, in other shards or in a trainer's format."""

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
from curate.runtime.resources import USUAL_TOKENIZER_BYTES, Resources
from curate.runtime.sizes import in_bytes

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
    memory: str | int | None = None,
    progress: Progress = silent,
) -> Exported:
    """Write the export in `folder` again. The keywords are the options of `curate export`."""
    if format not in get_args(Format):
        raise CurateError(f'There is no format "{format}". {suggestion(format, get_args(Format))}')
    resources = Resources(workers, memory)
    if format == "parquet" and config:
        raise CurateError("--format parquet writes every config. Leave --config out.")
    shard_bytes = in_bytes(shard_size, "--shard-size")
    source = Export.at(folder, workers)
    config = config or "default"
    shards = source.manifest.shards if format == "parquet" else source.shards(config)
    destination = Destination(Path(out), source)
    allotment = resources.allot(
        sum(shard.n_bytes for shard in shards),
        tokenizer_bytes=USUAL_TOKENIZER_BYTES if format == "tokens" else 0,
        n_databases=0,
    )
    with destination.filling() as (new, kept):
        job = Job(source, new, kept, shard_bytes, allotment.n_workers, progress)
        if format == "parquet":
            mix = reshard(job)
            return Exported(destination.path, mix.build_id, mix.rows_by_split(config), 0, [])
        done = convert(job, format, config, tokenizer, skip_unfit=skip_unfit)
        return Exported(destination.path, done.build_id, done.rows, done.n_skipped, done.notes)
