"""`curate export`."""

from typing import Any

import click

import curate
from curate.cli.commands.options import memory_option, workers_option


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--format",
    required=True,
    type=click.Choice(["parquet", "trl", "axolotl", "llama-factory", "sharegpt", "tokens"]),
)
@click.option("--out", metavar="DIR", required=True, help="Where to write.")
@click.option("--config", metavar="NAME", help="The config to convert.  [default: default]")
@click.option(
    "--shard-size", metavar="SIZE", default="500MB", show_default=True, help="Before compression."
)
@click.option("--tokenizer", metavar="ID|DIR", help="For `tokens`: where the build's tokenizer is.")
@click.option("--skip-unfit", is_flag=True, help="List and leave out rows that do not fit.")
@workers_option
@memory_option
def export(folder: str, **options: Any) -> None:
    """Write the built mix in DIR again: in other shards, for a trainer, or as token ids.

    \b
    curate export out/demo --format trl --out out/demo-trl
    curate export out/demo --format parquet --shard-size 1GB --out out/demo-1gb
    """
    from curate.cli.exported import print_exported
    from curate.cli.terminal import progress_bar

    print_exported(curate.export(folder, progress=progress_bar, **options))
