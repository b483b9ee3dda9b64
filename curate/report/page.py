"""Gather the figures, and set the page. Templates escape every value."""

from collections import Counter
from functools import cache
from pathlib import Path

from jinja2 import Template

from curate.outcomes import MEANINGS, in_order
from curate.output.card import PROMPT_KINDS, summed
from curate.output.manifest import Manifest
from curate.output.markdown import environment_in
from curate.report.charts import compact
from curate.report.funnel import funnel
from curate.report.lengths import length_charts
from curate.report.packing import packing_of
from curate.report.samples import samples_of
from curate.report.verdicts import findings_of
from curate.runtime.database import Database

REPORT_NAME = "report.html"
_MOST_PROMPTS = 12


def render_report(database: Database, manifest: Manifest, folder: Path) -> str:
    """`folder` holds the shards."""
    charts, all_charts = length_charts(database, manifest.sources)
    return _template().render(
        mix=manifest,
        outcomes=in_order(summed(source.outcomes for source in manifest.sources)),
        meanings=MEANINGS,
        funnel=funnel,
        charts=charts,
        all_charts=all_charts,
        prompts=_prompts(manifest),
        packing=packing_of(database, manifest.rules["max_tokens"]),
        screens=[(screen, findings_of(database, screen)) for screen in manifest.screens],
        samples=samples_of(manifest, folder),
    )


def _prompts(manifest: Manifest) -> list[tuple[str, int]]:
    """The commonest first. Repeats are not counted."""
    labels = PROMPT_KINDS | {at: f"“{text}”" for at, text in enumerate(manifest.system_prompts)}
    counts = summed(source.system_prompts for source in manifest.sources)
    ranked = Counter(dict(sorted(counts.items()))).most_common()
    shown = [(labels[prompt_id], count) for prompt_id, count in ranked[:_MOST_PROMPTS]]
    if others := [count for _, count in ranked[_MOST_PROMPTS:]]:
        shown.append((f"Others ({len(others):,})", sum(others)))
    return shown


def _percent(part: int | None, whole: int) -> str:
    """A bar's width. What is there at all stays visible."""
    return f"{max(100 * part / whole, 0.5):.1f}%" if part else "0"


@cache
def _template() -> Template:
    environment = environment_in(Path(__file__).with_name("templates"), autoescape=True)
    environment.filters |= {"compact": compact, "percent": _percent}
    return environment.get_template("page.html.jinja")
