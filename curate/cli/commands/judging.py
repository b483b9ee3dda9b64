"""`curate judge`."""

import sys
from typing import Any

import click

import curate
from curate.cli.commands.options import judge_option, text_or_json

_screen_option = click.option("--screen", metavar="NAME", help="Which one, if MIX has several.")


@click.group()
def judge() -> None:
    """Try a screen's router and judge on texts of your own."""


@judge.command()
@click.argument("file")
@click.option("--mix", metavar="MIX", default="light", help="Take the screen from this recipe.")
@_screen_option
def route(file: str, **options: Any) -> None:
    """Show what the router flags. FILE is JSONL with `text`; each line gains `routed`."""
    import msgspec

    for line in curate.route(file, **options):
        sys.stdout.buffer.write(msgspec.json.encode(line) + b"\n")


@judge.command("eval")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@judge_option
@click.option("--mix", metavar="MIX", help="Take the screen and the judge from this recipe.")
@_screen_option
@text_or_json
def evaluate(files: tuple[str, ...], layout: str, **options: Any) -> None:
    """Score the router, and a judge if given, on JSONL with `text` and `label` (1, 0 or null).

    \b
    curate judge eval labelled.jsonl --judge model.gguf
    """
    from curate.cli.evaluation import print_evaluation
    from curate.cli.terminal import progress_bar

    print_evaluation(curate.evaluate(*files, progress=progress_bar, **options), layout)
