"""Fill a folder with a build's shards, templates, card, report and manifest."""

from pathlib import Path

from curate import __version__
from curate.output.card import render_card
from curate.output.ledger import write_ledger
from curate.output.manifest import (
    CARD_NAME,
    LEDGER_NAME,
    TEMPLATE_NAMES,
    Manifest,
    ScreenReport,
    SourceReport,
    TemplateReport,
    TokenizerReport,
)
from curate.output.notes import notes
from curate.output.query_configs import write_query_configs
from curate.output.shards import write_shards
from curate.output.totals import step_text
from curate.plan import Plan
from curate.report.page import REPORT_NAME, render_report
from curate.runtime.formats import EXPORT_VERSION
from curate.runtime.keys import digest, file_digest
from curate.runtime.session import Session


def export(
    session: Session,
    plan: Plan,
    sources: list[SourceReport],
    screens: list[ScreenReport],
    folder: Path,
) -> Manifest:
    recipe, tokenizer, template = plan.recipe, plan.tokenizer, plan.template
    with session.meanwhile(lambda beside: write_ledger(beside.database, folder / LEDGER_NAME)):
        shards = write_shards(session, folder, recipe)
    shards += write_query_configs(session, plan, folder, shards)
    manifest = Manifest(
        generator="curate",
        format_version=EXPORT_VERSION,
        curate_version=__version__,
        build_id="",
        name=plan.name,
        description=recipe.description,
        scale=float(plan.scale),
        seed=recipe.seed,
        tokenizer=TokenizerReport(tokenizer.name, tokenizer.revision, tokenizer.sha256),
        chat_template=TemplateReport(
            template.name, digest(template.texts), recipe.template_options, template.date
        ),
        rules=recipe.rules.model_dump(),
        system_prompts=recipe.system_prompts.prompts if recipe.system_prompts else [],
        judge=plan.judge.name if plan.judge else None,
        screens=screens,
        sources=sources,
        notes=notes(plan, sources, screens, shards),
        shards=shards,
        other_files={},
        dedup=recipe.dedup.model_dump() if recipe.dedup else None,
        steps=list(map(step_text, plan.steps)),
        tables={name: [file.name for file in files] for name, files in plan.tables.items()},
        benchmarks={name: [file.name for file in files] for name, files in plan.benchmarks.items()},
        splits=recipe.splits.model_dump() if recipe.splits else None,
        queries=recipe.configs,
    )
    manifest.build_id = manifest.content_id()
    texts = {TEMPLATE_NAMES[use]: text for use, text in template.texts.items()}
    texts[CARD_NAME] = render_card(manifest, has_tool_template="tool_use" in template.texts)
    texts[REPORT_NAME] = render_report(session.database, manifest, folder)
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    manifest.other_files = {name: file_digest(folder / name) for name in (*texts, LEDGER_NAME)}
    manifest.write(folder)
    return manifest
