"""`curate diff`."""

import click

import curate
from curate.cli.commands.options import text_or_json


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--out", metavar="FILE.parquet", help="List each document that differs in this file.")
@text_or_json
def diff(a: str, b: str, out: str | None, layout: str) -> None:
    """Show what changed from the export in folder A to the one in B.

    \b
    curate diff out/old out/new --out changes.parquet
    """
    from curate.cli.comparison import print_comparison

    print_comparison(curate.diff(a, b, out=out), layout)
