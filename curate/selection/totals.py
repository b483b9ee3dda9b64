"""What the selection came to for each source, and whether that is fit to export."""

from curate.errors import CurateError
from curate.export.manifest import InputFile, SourceReport
from curate.measure.template_checks import how_to_keep_reasoning
from curate.plan import Plan
from curate.runtime.database import Database


def source_reports(database: Database, plan: Plan) -> list[SourceReport]:
    read = {(row["source"], row["source_file"]): row for row in database.rows("file_totals")}
    reports = []
    for source, totals in zip(plan.sources, database.rows("source_totals"), strict=True):
        files = []
        for file in source.files:
            row = read.get((source.name, file.name), {"n_rows": 0, "rows_digest": None})
            files.append(InputFile(file.name, file.n_bytes, row["n_rows"], row["rows_digest"]))
        reports.append(
            SourceReport(
                name=totals.pop("source"),
                n_tokens=totals.pop("selected_tokens"),
                files=files,
                revisions=source.revisions,
                budget_tokens=source.budget_tokens,
                **source.spec.model_dump(exclude={"path", "budget"}),
                **totals,
            )
        )
    return reports


def check_budgets(database: Database, reports: list[SourceReport], *, allow_short: bool) -> None:
    is_empty = not any(report.n_documents for report in reports)
    short = [report for report in reports if report.is_short]
    if not is_empty and (allow_short or not short):
        return
    lines = []
    for report in short:
        lines.append(f"{_shortfall(report)} It has {report.n_rows:,} rows.")
        for drop in database.rows("common_drops", source=report.name):
            lines.append("  {n_rows:,} {outcome}, such as: {example}".format(**drop))
    lines.append(
        "No document was selected, so there is nothing to export. Check the data and the recipe."
        if is_empty
        else "Lower the budget or --scale, or pass --allow-short to export what there is."
    )
    raise CurateError("\n".join(lines))


def check_reasoning_is_kept(plan: Plan, reports: list[SourceReport]) -> None:
    if plan.recipe.rules.require_reasoning and (loss := _lost_reasoning(plan, reports)):
        raise CurateError(f"{loss} This recipe requires reasoning, so nothing was exported.")


def notes(plan: Plan, reports: list[SourceReport]) -> list[str]:
    """What a user of this mix must know, for the summary and the card."""

    def count(outcome: str) -> int:
        return sum(report.outcomes.get(outcome, 0) for report in reports)

    found = [
        _shortfall(report) + ("" if report.n_documents else " It has no config.")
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
    if loss := _lost_reasoning(plan, reports):
        found.append(loss)
    return found


def _shortfall(report: SourceReport) -> str:
    budget = f"{report.budget_tokens:,}" if report.budget_tokens else "all"
    return f"{report.name} is short: its supply is {report.n_tokens:,} tokens, its budget {budget}."


def _lost_reasoning(plan: Plan, reports: list[SourceReport]) -> str | None:
    lost = sum(report.lost_cot_chars for report in reports)
    if not lost:
        return None
    total = sum(report.cot_chars for report in reports)
    documents = sum(report.n_losing_reasoning for report in reports)
    return (
        f"The template leaves out {lost / total:.1%} of the reasoning ({lost:,} of {total:,} "
        f"characters, in {documents:,} of the documents). {how_to_keep_reasoning(plan.template)}"
    )
