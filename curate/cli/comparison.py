"""What `curate diff` prints."""

import json
import sys
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import msgspec
from rich import box
from rich.table import Column, Table

from curate.cli.terminal import console, printable
from curate.comparison.result import Comparison, FileChange, SettingChange, SourceFigures

_FILES_SHOWN_PER_SOURCE = 5
_VALUE_CHARS = 70


def print_comparison(found: Comparison, layout: str) -> None:
    if layout == "json":
        sys.stdout.buffer.write(msgspec.json.encode(found) + b"\n")
        return
    _print_lines(
        *(f"{n}: {s.folder} (build {s.build_id})" for n, s in (("A", found.a), ("B", found.b)))
    )
    settings = [f"  {change.key}: {_setting(change)}" for change in found.settings]
    _print_lines("", "Settings" if settings else "The recorded settings are the same.", *settings)
    files = list(_files(found.files))
    _print_lines("", "Input files" if files else "The input files are the same.", *files, "")
    screen = console()
    screen.print(_documents(found) if found.documents else "The documents are the same.")
    amounts = {"Documents": "n_documents", "Tokens": "n_tokens", "Trained": "n_trained_tokens"}
    lengths = {f"Reasoning, {kind}": f"reasoning_{kind}" for kind in ("median", "mean", "max")}
    screen.print(
        "", _figures(found.sources, amounts), "", _figures(found.sources, lengths), sep="\n"
    )
    legend = "Figures are B's, with the change from A. Reasoning is in characters per document."
    _print_lines("", legend, *found.notes)


def _print_lines(*lines: str) -> None:
    print(*(printable(line).replace("\n", "\\n") for line in lines), sep="\n")


def _setting(change: SettingChange) -> str:
    a, b = change.a, change.b
    if change.key.endswith("sha256"):
        return f"{a!s:.12} -> {b!s:.12}"
    if isinstance(a, list) and isinstance(b, list):
        gone, new = [x for x in a if x not in b], [x for x in b if x not in a]
        is_reordered = [x for x in a if x in b] != [x for x in b if x in a]
        if bool(gone) != bool(new) and not is_reordered:
            return (
                f"{'removed' if gone else 'added'} {', '.join(_cut(_text(x)) for x in gone + new)}"
            )
    texts = [_text(a), _text(b)]
    # Long values are shown from shortly before they part.
    parting = next((at for at, (x, y) in enumerate(zip(*texts, strict=False)) if x != y), 0)
    start = max(0, parting - 20) if max(map(len, texts)) > _VALUE_CHARS else 0
    return " -> ".join("..." * bool(start) + _cut(text[start:]) for text in texts)


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _cut(text: str) -> str:
    return text[:_VALUE_CHARS] + "..." * (len(text) > _VALUE_CHARS)


def _files(changes: list[FileChange]) -> Iterator[str]:
    for source, group in groupby(changes, lambda change: change.source):
        files = list(group)
        for file in files[:_FILES_SHOWN_PER_SOURCE]:
            rows = " -> ".join(f"{n:,}" for n in (file.n_rows_a, file.n_rows_b) if n is not None)
            yield f"  {source}: {file.change} {file.name} ({rows} rows)"
        if (more := len(files) - _FILES_SHOWN_PER_SOURCE) > 0:
            yield f"  {source}: and {more:,} more, which --format json lists"


def _table(words: list[str], numbers: list[str]) -> Table:
    return Table(
        *(Column(name, overflow="fold") for name in words),
        *(Column(name, justify="right", overflow="fold") for name in numbers),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )


def _documents(found: Comparison) -> Table:
    table = _table(["Source", "Change", "Reason"], ["Documents", "Tokens in A", "Tokens in B"])
    for source, group in groupby(found.documents, lambda row: row.source):
        for at, row in enumerate(group):
            words = ("" if at else source, row.change, row.reason)
            numbers = (row.n_documents, row.n_tokens_a, row.n_tokens_b)
            table.add_row(*map(printable, words), *(f"{n:,}" if n else "" for n in numbers))
    return table


def _figures(sources: list[SourceFigures], columns: dict[str, str]) -> Table:
    table = _table(["Source"], list(columns))
    for source in sources:
        pairs = [
            [getattr(side, f, None) for side in (source.a, source.b)] for f in columns.values()
        ]
        table.add_row(printable(source.name), *(_figure(*pair) for pair in pairs))
    return table


def _figure(a: int | None, b: int | None) -> str:
    if a == b:
        return "" if b is None else f"{b:,}"
    if b is None:
        return f"none (was {a:,})"
    return f"{b:,} (new)" if a is None else f"{b:,} ({b - a:+,})"
