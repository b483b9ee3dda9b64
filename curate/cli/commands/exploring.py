"""`curate sql`, `curate load` and `curate show`."""

import sys
from pathlib import Path
from typing import Any

import click

import curate
from curate.cli.commands.options import memory_option, text_or_json, work_option, workers_option
from curate.errors import CurateError


@click.command()
@click.argument("query", required=False)
@work_option
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "csv", "json", "jsonl"]),
    help="[default: table]",
)
@click.option("--out", metavar="FILE", help="Write a .parquet, .csv, .jsonl or .json file.")
def sql(query: str | None, work: str, layout: str | None, out: str | None) -> None:
    """Run QUERY on the last build, or open a shell. It is read-only, and works during a build.

    \b
    curate sql
    curate sql "from funnel"
    curate sql "from documents where outcome = 'identity'" --out identity.parquet
    """
    from curate.cli.results import WRITERS, write_file
    from curate.exploration.queries import check_not_needed, run_query
    from curate.exploration.shell import run_shell
    from curate.runtime.workspace import Workspace
    from curate.snapshot.reader import Snapshot

    if query is None and (layout or out):
        raise CurateError('--format and --out need a query, such as "from documents".')
    if layout and out:
        raise CurateError("The name after --out decides the format. Leave out --format.")
    with Snapshot(Workspace(Path(work))) as snapshot:
        if not snapshot.has_outcomes:
            click.echo("Note: the build has not decided the outcomes of these rows yet.", err=True)
        if query is None:
            sys.exit(run_shell(snapshot))
        if out:
            check_not_needed(Path(out).expanduser(), snapshot)
        with run_query(query, snapshot) as result:
            if out:
                write_file(result, Path(out).expanduser())
            else:
                WRITERS[layout or "table"](result, sys.stdout)


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--sample", metavar="N", type=int, help="Only N random rows of each source.")
@work_option
@workers_option
@memory_option
def load(sources: tuple[str, ...], **options: Any) -> None:
    """Put the text and token counts of each SOURCE, or of all, into the view `loaded`.

    \b
    curate load math --sample 1000
    curate sql "select median(n_tokens) from loaded"
    """
    from curate.cli.terminal import progress_bar

    for each in curate.load(*sources, progress=progress_bar, **options):
        failed = f" The template fails on {each.n_template_errors:,}." * bool(
            each.n_template_errors
        )
        click.echo(f"{each.source}: {each.n_rows:,} rows and {each.n_tokens:,} tokens.{failed}")
    click.echo("They are in the view `loaded` of `curate sql`.")


@click.command()
@click.argument("document", metavar="DOC")
@click.option("--source", metavar="NAME", help="Only as a row of this source.")
@work_option
@text_or_json
def show(document: str, source: str | None, work: str, layout: str) -> None:
    """Print a document as the trainer sees it, and why it is in or out.

    DOC is a doc_id, the start of one, or FILE:LINE.

    \b
    curate show 3fa85f64
    curate show data/math.jsonl:120
    """
    from curate.cli.story import print_story

    with curate.open_workspace(work) as workspace:
        print_story(workspace.show(document, source=source), layout)
