"""`curate sql`, `curate load` and `curate show`."""

import sys
from pathlib import Path

import click

from curate.cli.commands.options import work_option


@click.command()
@click.argument("query")
@work_option
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
)
def sql(query: str, work: str, layout: str) -> None:
    """Run QUERY on the tables documents, candidates, verdicts and sources, also while a build runs.

    \b
    curate sql "select source, outcome, count(*) from documents group by all"
    curate sql "select doc_id, messages from candidates limit 1" --format json
    """
    from curate.cli.results import WRITERS
    from curate.explore import run_query
    from curate.runtime.workspace import Workspace

    workspace = Workspace(Path(work))
    with run_query(query, workspace) as result:
        WRITERS[layout](result, sys.stdout)
    if not workspace.state().has_outcomes:
        click.echo("Note: the build has not decided the outcomes of these rows yet.", err=True)
