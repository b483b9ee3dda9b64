"""The commands. Each imports its work when it runs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Any

import click

from curate import __version__
from curate.errors import CurateError
from curate.runtime.startup import skip_pandas


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from curate.cli.terminal import printable

        try:
            return super().invoke(ctx)
        except CurateError as error:
            raise click.ClickException(printable(str(error))) from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB reports Ctrl-C
                raise click.Abort from error
            raise
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has had enough
        except OSError as error:
            raise click.ClickException(
                f"{error}. Check that the path can be read or written and that the disk has room, "
                "then run the command again."
            ) from error


def run() -> None:
    """The `curate` executable."""
    skip_pandas()
    main()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="curate")
def main() -> None:
    """Turn raw reasoning datasets into fine-tuning data that you can trust."""


_work_option = click.option(
    "--work", metavar="DIR", default=".curate", show_default=True, help="The workspace."
)


@main.command()
@click.argument("mix")
@click.option("--out", metavar="DIR", help="Where to export.  [default: out/MIX]")
@_work_option
@click.option("--mirror", metavar="DIR", help="Read hf://datasets/OWNER/NAME from DIR/OWNER/NAME.")
@click.option("--scale", metavar="F", default=1.0, help="Multiply every budget by F.")
@click.option("--tokenizer", metavar="ID|DIR", help="Count with this tokenizer.")
@click.option("--chat-template", metavar="FILE", help="Render with this template, or `think`.")
@click.option("--judge", metavar="none", help="With `none`, routed documents are withheld.")
@click.option("--allow-short", is_flag=True, help="Export even if a source misses its budget.")
@click.option("--workers", metavar="N", type=int, help="Processes to use.  [default: all cores]")
def build(mix: str, **options: Any) -> None:
    """Build MIX: a preset (light, demo) or a YAML recipe.

    \b
    curate build demo
    curate build my-mix.yaml --scale 0.1 --out out/small
    """
    from curate import api
    from curate.cli.summary import print_summary
    from curate.cli.terminal import progress_bar

    print_summary(api.build(mix, progress=progress_bar, **options))


@main.command()
@click.argument("query")
@_work_option
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
)
def sql(query: str, work: str, layout: str) -> None:
    """Run QUERY on the tables documents, candidates and sources, also while a build runs.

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
