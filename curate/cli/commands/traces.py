"""The command `curate traces`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from curate import DEFAULT_SIMILARITY
from curate.cli.commands.options import memory_option, workers_option
from curate.cli.commands.pushing import public_option
from curate.errors import CurateError

if TYPE_CHECKING:
    from curate.traces.run import Traces


@click.command()
@click.option("--input-dir", metavar="DIR", help="A folder of logs, or an agent's home.")
@click.option("--input-file", metavar="FILE", help="One log, export or database.")
@click.option("--session-id", metavar="ID", help="Only sessions whose id starts or ends so.")
@click.option("--output-dir", metavar="DIR", default="./curated-dataset", show_default=True)
@click.option(
    "--min-quality",
    metavar="Q",
    default=0.85,
    show_default=True,
    help="The card counts traces below it. None is dropped.",
)
@click.option(
    "--anonymize-level",
    type=click.Choice(["standard", "strict"]),
    default="strict",
    show_default=True,
)
@click.option(
    "--remove-word",
    "remove_words",
    metavar="WORD",
    multiple=True,
    help="Remove it everywhere. Repeat it, or give @FILE with one a line.",
)
@click.option(
    "--keep-word",
    "keep_words",
    metavar="WORD",
    multiple=True,
    help="Never remove it. Repeat it, or give @FILE.",
)
@click.option(
    "--llm-redact/--no-llm-redact", default=True, help="The pass through Ollama, if it answers."
)
@click.option("--ollama-url", metavar="URL", help="[default: OLLAMA_HOST, or port 11434 here]")
@click.option("--llm-model", metavar="NAME", help="[default: Ollama's smallest of 1 GB or more]")
@click.option(
    "--max-similarity",
    metavar="S",
    default=DEFAULT_SIMILARITY,
    show_default=True,
    help="Traces this alike are duplicates.",
)
@click.option("--semantic-dedup", is_flag=True, help="Compare embeddings too.")
@click.option(
    "--export-scenarios", is_flag=True, help="Write the prompts to scenarios.jsonl and .md."
)
@click.option(
    "--generate-scenarios", metavar="N", default=0, help="Make N scenarios from templates."
)
@click.option("--generate-mock", is_flag=True, help="Make mock logs and process them.")
@click.option("--push-to-hub", is_flag=True, help="Upload the files to --repo-id.")
@click.option("--repo-id", metavar="OWNER/NAME")
@public_option
@click.option("--work", metavar="DIR", default=".curate", show_default=True, help="The workspace.")
@workers_option
@memory_option
def traces(**options: Any) -> None:
    """Turn agent logs into anonymized, scored and deduplicated training data.

    \b
    curate traces --input-dir ~/.hermes
    curate traces --generate-mock --export-scenarios
    """
    from curate.cli.terminal import printable, progress_bar
    from curate.traces import run

    for key in ("remove_words", "keep_words"):
        options[key] = [word for given in options[key] for word in _words(given)]
    click.echo(printable("\n".join(_summary(run.build_traces(progress=progress_bar, **options)))))


def _words(given: str) -> list[str]:
    """`@@name` is the word `@name`."""
    if not given.startswith("@") or given.startswith("@@"):
        return [given.removeprefix("@")]
    try:
        return Path(given[1:]).expanduser().read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise CurateError(
            f"{given} is no UTF-8 file of words ({error}). For a word that starts with @, write @@."
        ) from None


def _summary(result: "Traces") -> list[str]:
    from curate.cli.pushes import push_lines

    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"

    lines = []
    if report := result.report:
        left_out = {name: n for name, n in report.outcomes.items() if name != "selected"}
        lines += [
            f"Traces: {report.n_traces:,} kept. Left out: {listed(left_out)}.",
            f"Redacted: {listed(report.redactions)}. {report.llm_pass}",
            f"Quality: mean {report.mean_quality:.2f}; {report.n_below_min_quality:,} below "
            f"{report.settings.min_quality}, and kept.",
            f"Error classes: {listed(report.error_classes)}.",
        ]
    if result.n_scenarios:
        lines.append(f"Scenarios: {result.n_scenarios:,}.")
    lines.append(f"Wrote {', '.join(result.files)} to {result.output_dir}")
    return lines + push_lines(result.push)
