"""`curate clean`."""

import click

import curate
from curate.cli.commands.options import work_option


@click.command()
@work_option
@click.option("--all", "everything", is_flag=True, help="Remove the whole cache.")
def clean(work: str, everything: bool) -> None:
    """Free the space of cached results that the last build does not need.

    Verdicts, exports and the last build's tables stay.
    """
    from rich.filesize import decimal

    done = curate.clean(work=work, all=everything)
    rest = f" The cache still holds {decimal(done.kept_bytes)}; --all removes that too."
    click.echo(f"Freed {decimal(done.freed_bytes)}.{rest * bool(done.kept_bytes)}")
