"""The table that closes a build."""

from rich import box
from rich.table import Column, Table

from curate.api.building import Build
from curate.cli.pushes import push_lines
from curate.cli.terminal import console, printable
from curate.outcomes import in_order
from curate.output.manifest import SourceReport


def print_summary(build: Build) -> None:
    manifest = build.manifest
    table = amount_table("Rows", "Supply", "Documents", "Tokens", "Budget")
    drops = Table(
        Column("Source", no_wrap=True),
        "Rows left out",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )
    for source in manifest.sources:
        counts = (f"{source.n_documents:,}", f"{source.n_tokens:,}")
        table.add_row(
            source.name, f"{source.n_rows:,}", _supply(source), *counts, source.budget_text
        )
        drops.add_row(source.name, _drops(source))

    screen = console()
    screen.print("", table, "", drops, "", sep="\n")
    for source in manifest.sources:
        if source.strata:
            screen.print(_strata(source), "", sep="\n")
    lines = [*map(printable, manifest.notes)]
    if any(source.estimated_tokens_left for source in manifest.sources):
        lines.insert(0, "Supply is in tokens; ~ marks an estimate.")
    lines.append(
        f"{'Up to date' if build.was_up_to_date else 'Built'}: {manifest.n_documents:,} documents "
        f"and {manifest.n_tokens:,} tokens in {build.out} (build {manifest.build_id})"
    )
    lines += map(printable, push_lines(build.push))
    screen.print("\n".join(lines), soft_wrap=True)


def amount_table(*numbers: str, first: str = "Source") -> Table:
    return Table(
        Column(first, overflow="fold", no_wrap=True),
        *(Column(name, justify="right", no_wrap=True) for name in numbers),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )


def estimate(amount: int) -> str:
    return f"~{float(f'{amount:.3g}'):,.0f}"


def _supply(source: SourceReport) -> str:
    if not source.estimated_tokens_left:
        return f"{source.n_unique_tokens:,}"
    return estimate(source.n_unique_tokens + source.estimated_tokens_left)


def _strata(source: SourceReport) -> Table:
    table = amount_table("Unscreened", "Screened", "Refilled", first=f"Strata of {source.name}")
    for name, shares in source.strata_shares:
        table.add_row(printable(name[:60]), *shares)
    return table


def _drops(source: SourceReport) -> str:
    counts = in_order(source.outcomes).items()
    return ", ".join(f"{n:,} {outcome}" for outcome, n in counts if outcome != "selected") or "none"
