"""`curate push`."""

import click

import curate

public_option = click.option("--public", is_flag=True, help="Let anyone see the repository.")


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("repo")
@public_option
def push(folder: str, repo: str, public: bool) -> None:
    """Publish the export in DIR as the Hub dataset REPO, in one commit.

    \b
    curate push out/demo my-lab/demo
    """
    from curate.cli.pushes import push_lines
    from curate.cli.terminal import printable, progress_bar

    click.echo(
        printable("\n".join(push_lines(curate.push(folder, repo, public, progress=progress_bar))))
    )
