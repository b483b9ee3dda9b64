"""`curate verify`."""

import sys
from typing import Any

import click

import curate
from curate.cli.commands.options import memory_option, text_or_json, workers_option


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--tokenizer", metavar="ID|DIR", help="Where the build's tokenizer is, if not on the Hub."
)
@workers_option
@memory_option
@text_or_json
def verify(folder: str, layout: str, **options: Any) -> None:
    """Check that the export in DIR is what its manifest says. Exits with 1 if it is not.

    \b
    curate verify out/demo
    """
    from curate.cli.terminal import progress_bar
    from curate.cli.verification import print_verification

    result = curate.verify(folder, progress=progress_bar, **options)
    print_verification(result, layout)
    if not result.passed:
        sys.exit(1)
