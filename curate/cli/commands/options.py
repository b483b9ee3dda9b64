"""Options that several commands take."""

import click

work_option = click.option(
    "--work", metavar="DIR", default=".curate", show_default=True, help="The workspace."
)
judge_option = click.option(
    "--judge",
    metavar="JUDGE",
    multiple=True,
    help="none, FILE.gguf, a Hub reference (OWNER/NAME:QUANT), or a server's URL. Repeat for URLs.",
)
mirror_option = click.option(
    "--mirror", metavar="DIR", help="Read hf://datasets/OWNER/NAME from DIR/OWNER/NAME."
)
workers_option = click.option(
    "--workers", metavar="N", type=int, help="Processes to use at most.  [default: all cores]"
)
memory_option = click.option(
    "--memory", metavar="SIZE", help="For all processes together, such as 8GB."
)
text_or_json = click.option(
    "--format", "layout", type=click.Choice(["text", "json"]), default="text"
)
