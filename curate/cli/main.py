"""The `curate` executable: its commands, and errors as messages."""

import io
import sys
from typing import Any

import click

from curate import __version__
from curate.cli.commands import (
    building,
    cleaning,
    comparing,
    exploring,
    exporting,
    inspecting,
    judging,
    pushing,
    traces,
    verifying,
)
from curate.errors import CurateError
from curate.runtime.faults import explaining_faults
from curate.runtime.interrupts import let_imports_finish
from curate.runtime.startup import tune_process


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from curate.cli.terminal import printable, show_notices

        show_notices()
        try:
            with explaining_faults():
                return super().invoke(ctx)
        except CurateError as error:
            raise click.ClickException(printable(str(error))) from error


def run() -> None:
    """The `curate` executable."""
    tune_process()
    let_imports_finish()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    main()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="curate")
def main() -> None:
    """Turn raw reasoning datasets into fine-tuning data that you can trust."""


for _command in (
    building.build,
    building.plan,
    cleaning.clean,
    comparing.diff,
    exploring.load,
    exploring.show,
    exploring.sql,
    exporting.export,
    inspecting.init,
    inspecting.inspect,
    judging.judge,
    pushing.push,
    traces.traces,
    verifying.verify,
):
    main.add_command(_command)
