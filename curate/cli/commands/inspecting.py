"""`curate inspect` and `curate init`."""

import shlex
from typing import Any

import click

import curate
from curate import DEFAULT_TOKENIZER
from curate.cli.commands.options import mirror_option, text_or_json

_config_option = click.option("--config", metavar="NAME", help="Of a dataset that has several.")
_split_option = click.option("--split", metavar="NAME", help="Of a dataset.  [default: train]")


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--row", metavar="N", type=int, help="Show this row's conversation, whole.")
@_config_option
@_split_option
@mirror_option
@text_or_json
def inspect(paths: tuple[str, ...], layout: str, **options: Any) -> None:
    """Show what each file, folder, glob or Hub dataset holds. It needs no recipe.

    \b
    curate inspect data/chats.json
    curate inspect ~/.claude
    """
    from curate.cli.inspection import print_inspection
    from curate.cli.terminal import progress_bar

    for path in paths:
        found = curate.inspect(path, progress=progress_bar, **options)
        print_inspection(found, layout, is_whole=options["row"] is not None)


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--out", metavar="FILE", default="mix.yaml", show_default=True, help="The recipe.")
@click.option("--tokenizer", metavar="ID|DIR", default=DEFAULT_TOKENIZER, show_default=True)
@_config_option
@_split_option
@mirror_option
def init(paths: tuple[str, ...], **options: Any) -> None:
    """Write a commented recipe with a source for each PATH.

    \b
    curate init data/*.json ~/.hermes
    """
    from curate.cli.terminal import progress_bar

    recipe, *tool_files = curate.init(*paths, progress=progress_bar, **options)
    for file in tool_files:
        click.echo(f"Wrote {file}, drafted from the calls in the data. Add descriptions to it.")
    click.echo(f"Wrote {recipe}. Next: curate build {shlex.quote(str(recipe))}")
