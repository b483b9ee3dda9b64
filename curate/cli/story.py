"""What `curate show` prints."""

import sys
from collections.abc import Iterator
from typing import Any

import click
import msgspec

from curate.cli.terminal import printable
from curate.cli.transcript import laid_out
from curate.exploration.story import Appearance, Story

_OPENS, _CLOSES = "⟦", "⟧"
_TOLD_APART = {"source", "source_file", "source_row", "doc_id", "outcome", "detail", "rank"}
_NOT_TOLD = {"prompt_id", "draw", "split_hash"}
_SHOWN_CHARS = 200


def print_story(story: Story, layout: str) -> None:
    if layout == "json":
        sys.stdout.buffer.write(msgspec.json.encode(story, enc_hook=str) + b"\n")
        return
    click.echo(_text(story))
    _print_fields([("doc_id", story.doc_id or "none"), *_facts(story.rows[0].facts)])
    for row in story.rows:
        _print_fields(list(_fate(row)))
    if n_more := story.n_rows - len(story.rows):
        click.echo(f"\n… and {n_more:,} more rows with this doc_id.")


def _text(story: Story) -> str:
    if story.text is None:
        lines = laid_out(story.conversation, is_whole=True) if story.conversation else []
        return printable("\n".join([story.why_no_text or "", *lines])).lstrip()
    if story.trained_spans is None:
        return f"{printable(story.text)}\nThe template has no generation markers to show."
    pieces, at = [], 0
    for start, end in story.trained_spans:
        trained = f"{_OPENS}{printable(story.text[start:end])}{_CLOSES}"
        pieces += [printable(story.text[at:start]), click.style(trained, fg="green")]
        at = end
    return (
        f"{''.join(pieces)}{printable(story.text[at:])}\n{_OPENS} {_CLOSES} hold the trained spans."
    )


def _facts(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if value is not None and name not in _TOLD_APART | _NOT_TOLD:
            text = f"{value:,.6g}" if isinstance(value, float) else str(value)
            yield name, text[:_SHOWN_CHARS] + "…" * (len(text) > _SHOWN_CHARS)


def _fate(row: Appearance) -> Iterator[tuple[str, str]]:
    facts = row.facts
    yield "Source", "{source}, {source_file}:{source_row}".format(**facts)
    if row.pool and facts["rank"]:
        last = row.pool["last_rank"]
        taken = f"the last selected is {last:,}" if last else "none is selected"
        yield "Rank", f"{facts['rank']:,} of {row.pool['n_ranked']:,}; {taken}"
    yield "Outcome", facts["outcome"] + (f": {row.meaning}" if row.meaning else "")
    if facts["detail"]:
        yield "Detail", facts["detail"]
    for screening in row.screenings:
        screen, phrase = screening["screen"], screening["phrase"]
        yield f"Screen {screen}", screening["status"] + (f', routed for "{phrase}"' * bool(phrase))
        for verdict in (each for each in row.verdicts if each["screen"] == screen):
            result = verdict["failure"] or f"probability {verdict['probability']:.3f}"
            words = [verdict["reasoning"], verdict["quote"] and f'"{verdict["quote"]}"']
            yield f"  chunk {verdict['chunk_index']}", "\n".join(filter(None, [result, *words]))


def _print_fields(fields: list[tuple[str, str]]) -> None:
    width = max(len(name) for name, _ in fields) + 2
    click.echo()
    for name, value in fields:
        label = click.style(name.ljust(width), bold=True)
        click.echo(label + printable(value).replace("\n", "\n" + " " * width))
