"""What a user of a mix must know, in words for the summary and the card."""

from collections.abc import Iterator

from curate.output.manifest import ScreenReport, Shard, SourceReport
from curate.plan import Plan
from curate.rules.template_checks import how_to_keep_reasoning


def notes(
    plan: Plan, reports: list[SourceReport], screens: list[ScreenReport], shards: list[Shard]
) -> list[str]:
    def count(outcome: str) -> int:
        return sum(report.outcomes.get(outcome, 0) for report in reports)

    found = [
        shortfall(report) + ("" if report.n_documents else " It has no config.")
        for report in reports
        if report.is_short
    ]
    found += [note for report in reports for note in _makeshifts(report)]
    written = {shard.config for shard in shards}
    found += [
        f"The query of {n} gives no row, so it has no config."
        for n in plan.recipe.configs
        if n not in written
    ]
    shares = plan.recipe.splits.model_dump(exclude={"key"}) if plan.recipe.splits else {}
    empty = {split for split, share in shares.items() if share} - {shard.split for shard in shards}
    found += [f"No document fell into the {split} split." for split in sorted(empty)]
    if plan.judge:
        found += map(_screen_note, screens)
    elif screens:
        found.append(
            f"Routed documents withheld as `unjudged`, as there is no judge: {count('unjudged'):,}."
            " The next in rank took their places."
        )
    if count("unreadable"):
        found.append(f"Rows that could not be read (`unreadable`): {count('unreadable'):,}.")
    if n_strays := count("not_a_conversation"):
        found.append(f"Files that hold no conversation (`not_a_conversation`): {n_strays:,}.")
    if not plan.template.marks_generation:
        found.append(
            "`n_trained_tokens` is null, because the template has no `{% generation %}` markers. "
            "Use one that has them, such as `think`."
        )
    if loss := lost_reasoning(plan, reports):
        found.append(loss)
    return found


def _screen_note(screen: ScreenReport) -> str:
    total = screen.total
    result = f"cleared {total.n_cleared:,} and excluded {total.n_excluded:,}"
    if screen.threshold is None:
        result = f"scored {total.n_cleared:,}"
    note = f"`{screen.name}`: of {total.n_routed:,} routed documents, the judge {result}."
    if total.n_chunks_unanswered:
        note += (
            f" Chunks left unanswered: {total.n_chunks_unanswered:,}. Documents withheld as "
            f"`unjudged` for that: {total.n_unjudged:,}. The next build asks again."
        )
    if not screen.calibration:
        note += " The screen has no calibration examples, so the judge was not checked."
    return note


def shortfall(report: SourceReport) -> str:
    """`verify` knows this note by its name and two figures."""
    return (
        f"{report.name} is short: its supply is {report.amount:,} {report.budget_unit}, its budget "
        f"{report.budget_text}."
    )


def _makeshifts(report: SourceReport) -> Iterator[str]:
    if report.n_repeats:
        yield (
            f"{report.name} repeats documents: {report.n_unique_tokens:,} of its "
            f"{report.n_tokens:,} tokens are unique."
        )
    if report.spilled_out:
        yield (
            f"{report.name} spills a shortfall of {report.spilled_out:,} {report.budget_unit} to "
            f"{', '.join(report.spill_to)}."
        )


def lost_reasoning(plan: Plan, reports: list[SourceReport]) -> str | None:
    lost = sum(report.lost_cot_chars for report in reports)
    if not lost:
        return None
    total = sum(report.cot_chars for report in reports)
    documents = sum(report.n_losing_reasoning for report in reports)
    return (
        f"The template leaves out {lost / total:.1%} of the reasoning ({lost:,} of {total:,} "
        f"characters, in {documents:,} of the documents). {how_to_keep_reasoning(plan.template)}"
    )
