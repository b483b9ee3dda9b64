"""Whether the rows come to the manifest's totals, and those to its budgets."""

import re
from collections.abc import Iterator

from curate.output.manifest import FILE_NAME, Manifest, SourceReport
from curate.runtime.database import Database
from curate.verification.result import Failure


def total_failures(database: Database, manifest: Manifest) -> Iterator[Failure]:
    for source, totals in zip(manifest.sources, database.rows("verify_totals"), strict=True):
        if totals.pop("n_unrendered"):
            del totals["lost_cot_chars"], totals["n_losing_reasoning"]
        for name, found in totals.items():
            if (claimed := getattr(source, name)) != found:
                cause = f"{source.name}: {name} is {claimed}, but its rows give {found}"
                yield Failure("totals", cause, FILE_NAME)


def budget_failures(database: Database, manifest: Manifest) -> Iterator[Failure]:
    """By the manifest's totals, which `total_failures` holds to the rows."""
    stratified = [source.name for source in manifest.sources if source.strata_keys]
    crossing = dict(database.run("verify_crossing_rows", stratified=stratified).fetchall())
    for source in manifest.sources:
        last_amount = crossing.get(source.name) or source.amount
        for cause in _budget_faults(source, manifest, last_amount):
            yield Failure("budgets", f"{source.name} {cause}", FILE_NAME)


def admitted_shortfall(source: SourceReport, manifest: Manifest) -> str | None:
    """The note that --allow-short leaves. In any words, it gives the name, supply and budget."""
    facts = [source.name, *(f"{n:,}" for n in (source.amount, source.target) if n is not None)]
    whole = [rf"(?<![\w,.-]){re.escape(fact)}(?![,.-]?\w)" for fact in facts]
    fitting = (note for note in manifest.notes if all(re.search(fact, note) for fact in whole))
    return next(fitting, None) if source.is_short else None


def _budget_faults(source: SourceReport, manifest: Manifest, crossing: int) -> Iterator[str]:
    gave = f"gives {source.amount:,} {source.budget_unit} for a budget of {source.budget_text}"
    if source.is_short and not admitted_shortfall(source, manifest):
        yield f"{gave}, and the manifest notes no shortfall"
    if source.target and source.amount - crossing >= source.target:
        yield f"{gave}, which is met without the row that crosses it"
    is_used_up = source.target is None or source.amount < source.target or source.n_repeats
    if is_used_up and (n_left := source.outcomes.get("over_budget")):
        yield f"{gave}, so it should have no row left, but {n_left:,} are over_budget"
    givers = [giver for giver in manifest.sources if source.name in giver.spill_to]
    spilled = sum(
        -(-giver.spilled_out // len(giver.spill_to)) * giver.spill_to.count(source.name)
        for giver in givers
    )
    if source.spilled_in != spilled:
        yield f"takes a spill of {source.spilled_in:,}, but others spill {spilled:,} to it"
    if source.spilled_out and not source.spill_to:
        yield f"spills {source.spilled_out:,}, but to no source"
