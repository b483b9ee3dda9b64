"""What a user of a mix must know, in words for the summary and the card."""

from curate.export.manifest import SourceReport
from curate.plan import Plan
from curate.rules.template_checks import how_to_keep_reasoning


def notes(plan: Plan, reports: list[SourceReport]) -> list[str]:
    def count(outcome: str) -> int:
        return sum(report.outcomes.get(outcome, 0) for report in reports)

    found = [
        shortfall(report) + ("" if report.n_documents else " It has no config.")
        for report in reports
        if report.is_short
    ]
    if plan.recipe.screens:
        found.append(
            f"Routed documents withheld as `unjudged`, as there is no judge: {count('unjudged'):,}."
            " The next in rank took their places."
        )
    if count("unreadable"):
        found.append(f"Rows that could not be read (`unreadable`): {count('unreadable'):,}.")
    if not plan.template.marks_generation:
        found.append(
            "`n_trained_tokens` is null, because the template has no `{% generation %}` markers. "
            "Use one that has them, such as `think`."
        )
    if loss := lost_reasoning(plan, reports):
        found.append(loss)
    return found


def shortfall(report: SourceReport) -> str:
    budget = f"{report.budget_tokens:,}" if report.budget_tokens else "all"
    return f"{report.name} is short: its supply is {report.n_tokens:,} tokens, its budget {budget}."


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
