"""Whether a selection is fit to export."""

from curate.errors import CurateError
from curate.output.manifest import SourceReport
from curate.output.notes import lost_reasoning, shortfall
from curate.plan import Plan
from curate.runtime.database import Database


def check_budgets(database: Database, reports: list[SourceReport], *, allow_short: bool) -> None:
    is_empty = not any(report.n_documents for report in reports)
    short = [report for report in reports if report.is_short]
    if not is_empty and (allow_short or not short):
        return
    lines = []
    for report in short:
        lines.append(f"{shortfall(report)} It has {report.n_rows:,} rows.")
        for drop in database.rows("common_drops", source=report.name):
            lines.append("  {n_rows:,} {outcome}, such as: {example}".format(**drop))
    if any("unjudged" in report.outcomes for report in short):
        lines.append("A working --judge could clear the rows that are `unjudged`.")
    if any("undeclared_tool" in report.outcomes for report in short):
        lines.append("A source's `tools: FILE` declares tools, and `curate init` drafts that file.")
    lines.append(
        "No document was selected, so there is nothing to export. Check the data and the recipe."
        if is_empty
        else "Lower the budget or --scale, or pass --allow-short to export what there is."
    )
    raise CurateError("\n".join(lines))


def check_reasoning_is_kept(plan: Plan, reports: list[SourceReport]) -> None:
    if plan.recipe.rules.require_reasoning and (loss := lost_reasoning(plan, reports)):
        raise CurateError(f"{loss} This recipe requires reasoning, so nothing was exported.")
