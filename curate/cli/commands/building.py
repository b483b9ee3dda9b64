"""`curate build` and `curate plan`."""

from collections.abc import Callable
from typing import Any

import click

import curate
from curate.cli.commands.options import (
    judge_option,
    memory_option,
    mirror_option,
    text_or_json,
    work_option,
    workers_option,
)
from curate.cli.commands.pushing import public_option


def _mix_options(command: Callable[..., None]) -> Callable[..., None]:
    """Those that `build` and `plan` share."""
    options = [
        click.argument("mix"),
        work_option,
        mirror_option,
        click.option("--scale", metavar="F", default=1.0, help="Multiply every budget by F."),
        click.option("--tokenizer", metavar="ID|DIR", help="Count with this tokenizer."),
        click.option(
            "--chat-template", metavar="FILE", help="Render with this template, or `think`."
        ),
        judge_option,
        click.option(
            "--verdicts", metavar="FILE", help="The verdict store.  [default: one per user]"
        ),
        workers_option,
        memory_option,
        click.option(
            "--ray", metavar="ADDRESS", help="Scan and measure on Ray: auto, or HOST:PORT."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.option("--out", metavar="DIR", help="Where to export.  [default: out/MIX]")
@_mix_options
@click.option("--allow-short", is_flag=True, help="Export even if a source misses its budget.")
@click.option("--push", metavar="REPO", help="Then publish it as the Hub dataset OWNER/NAME.")
@public_option
def build(mix: str, **options: Any) -> None:
    """Build MIX: a preset (light, demo) or a YAML recipe.

    \b
    curate build demo
    curate build my-mix.yaml --scale 0.1 --out out/small
    """
    from curate.cli.summary import print_summary
    from curate.cli.terminal import progress_bar

    print_summary(curate.build(mix, progress=progress_bar, **options))


@click.command()
@_mix_options
@text_or_json
def plan(mix: str, layout: str, **options: Any) -> None:
    """Show MIX's supply, cuts and judging time, before any judging. It exports nothing.

    \b
    curate plan light --scale 0.1
    """
    from curate.cli.forecast import print_forecast
    from curate.cli.terminal import progress_bar

    print_forecast(curate.forecast(mix, progress=progress_bar, **options), layout)
