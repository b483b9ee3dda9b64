"""What the selection came to for each source."""

from pathlib import Path

from curate.output.manifest import InputFile, ScreenCounts, ScreenReport, SourceReport, Stratum
from curate.plan import Plan, PlannedStep
from curate.runtime.database import Database
from curate.runtime.keys import digest
from curate.screening.calibration import Calibration


def source_reports(database: Database, plan: Plan) -> list[SourceReport]:
    read = {(row["source"], row["source_file"]): row for row in database.rows("file_totals")}
    reports = []
    for source, totals in zip(plan.sources, database.rows("source_totals"), strict=True):
        files, spec = [], source.spec
        amount, unit = (
            (source.budget.whole, source.budget.unit) if source.budget else (None, "tokens")
        )
        for file in source.files:
            row = read.get((source.name, file.name), {"n_rows": 0, "rows_digest": None})
            files.append(InputFile(file.name, file.n_bytes, row["n_rows"], row["rows_digest"]))
        strata = database.rows("strata_totals", source=source.name) if spec.strata else []
        reports.append(
            SourceReport(
                name=totals.pop("source"),
                n_tokens=totals.pop("selected_tokens"),
                files=files,
                revisions=source.revisions,
                budget_tokens=amount if unit == "tokens" else None,
                other_budget=None if unit == "tokens" else amount,
                budget_unit=unit,
                steps=list(map(step_text, source.steps)),
                strata_keys=spec.strata,
                strata=[Stratum(**row) for row in strata],
                tools=spec.tools and Path(spec.tools).name,
                redact=spec.redact.level if spec.redact else None,
                llm=ollama.model if (ollama := source.files[0].reading.steps.ollama) else None,
                **spec.model_dump(exclude={"path", "budget", "tools", "redact", "steps", "strata"}),
                **totals,
            )
        )
    return reports


def step_text(step: PlannedStep) -> str:
    return f"{step.spec} (SHA-256 {step.hook_sha256})" if step.hook_sha256 else str(step.spec)


def screen_reports(
    database: Database, plan: Plan, calibrations: dict[str, Calibration]
) -> list[ScreenReport]:
    return [
        ScreenReport(
            name=name,
            sha256=digest(screen.model_dump()),
            threshold=screen.threshold,
            read=screen.read,
            calibration=calibrations.get(name),
            fields=list(screen.fields),
            router=screen.router,
            sources={
                row.pop("source"): ScreenCounts(**row)
                for row in database.rows("screen_totals", screen=name)
            },
        )
        for name, screen in plan.recipe.screens.items()
    ]
