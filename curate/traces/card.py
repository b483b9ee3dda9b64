"""What a run did, and the dataset card that says so."""

from pathlib import Path

from msgspec import Struct

from curate.output.markdown import template_in
from curate.quality import WEIGHTS
from curate.quality.error_classes import CLASSES
from curate.recipe.steps import Dedup


class Settings(Struct):
    anonymize_level: str
    llm: str | None  # the model of the LLM pass
    min_quality: float
    dedup: Dedup
    exports_scenarios: bool
    is_mock: bool


class Report(Struct):
    """All but `outcomes` is of the traces that were kept."""

    settings: Settings
    outcomes: dict[str, int]
    redactions: dict[str, int]
    error_classes: dict[str, int]
    quality_tenths: dict[int, int]
    mean_quality: float
    n_below_min_quality: int
    n_with_tool_calls: int
    n_multi_turn: int
    n_with_reasoning: int
    n_unread_by_model: int

    @property
    def n_traces(self) -> int:
        return self.outcomes["selected"]

    @property
    def n_duplicates(self) -> int:
        return self.outcomes.get("duplicate", 0) + self.outcomes.get("near_duplicate", 0)

    @property
    def llm_pass(self) -> str:
        model, n_read = self.settings.llm, self.n_traces - self.n_unread_by_model
        if not model:
            return "The LLM pass did not run: only patterns were applied."
        if self.n_unread_by_model:
            return (
                f"The LLM pass is incomplete: Ollama's {model} answered for {n_read:,} of "
                f"{self.n_traces:,} traces. Only patterns were applied to the others."
            )
        return f"The LLM pass ran: Ollama's {model} read every trace."


def render_card(report: Report) -> str:
    template = template_in(Path(__file__).with_name("card.md.jinja"))
    return template.render(run=report, settings=report.settings, classes=CLASSES, weights=WEIGHTS)
