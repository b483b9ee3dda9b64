"""What `curate inspect` prints."""

import sys

import msgspec
from rich import box
from rich.filesize import decimal
from rich.table import Column, Table

from curate.cli.terminal import console, printable
from curate.cli.transcript import laid_out
from curate.inspection.survey import Inspection


def print_inspection(found: Inspection, layout: str, *, is_whole: bool) -> None:
    if layout == "json":
        sys.stdout.buffer.write(msgspec.json.encode(found) + b"\n")
        return

    def share(count: int) -> str:
        return f"{count:,} ({count / max(1, found.n_conversations):.0%})"

    facts = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    dialects = "\n".join(f"{name} ({count:,})" for name, count in found.dialects.items())
    for name, value in {
        "Files": f"{found.n_files:,} ({decimal(found.n_bytes)})",
        "Dialect": dialects or "none found",
        "Fields not read": ", ".join(found.unread_fields) or "none",
        "Rows": f"{found.n_rows:,}",
        "Conversations": f"{found.n_conversations:,}",
        "With reasoning": share(found.n_with_reasoning),
        "With tool calls": share(found.n_with_tool_calls),
        "Multi-turn": share(found.n_multi_turn),
        "With a system prompt": share(found.n_with_system_prompt),
        "Usable in a mix": share(found.n_usable),
    }.items():
        facts.add_row(name, printable(value))
    numbers = (Column(name, justify="right") for name in ("Min", "Median", "95%", "Max"))
    lengths = Table("Length", *numbers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, spread in found.lengths.items():
        lengths.add_row(name, *(f"{value:,}" for value in msgspec.structs.astuple(spread)))

    lines = ["Problems" if found.problems else "No problems found."]
    for problem in found.problems:
        lines.append(f"  {problem.n_rows:,} {problem.outcome}")
        lines += [f"    {example}" for example in problem.examples]
    if found.example:
        lines += ["", f"Example: {found.example.place}"]
        lines += laid_out(found.example.conversation, is_whole=is_whole)
    screen = console()
    screen.print(printable(found.path), "", facts, "", sep="\n")
    if found.lengths:
        screen.print(lengths, "", sep="\n")
    screen.print(printable("\n".join(lines)), "", sep="\n", soft_wrap=True)
