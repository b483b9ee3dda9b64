"""Everything that a build depends on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from curate.judges.judge import Judge
from curate.recipe.budgets import Budget
from curate.recipe.model import Recipe, Source
from curate.recipe.transforms import Step
from curate.rules.system_prompts import PromptPolicy
from curate.rules.text_rules import TextRules
from curate.runtime.keys import cache_key
from curate.sources.reader import SourceFile
from curate.tokens.template import ChatTemplate
from curate.tokens.tokenizer_files import (
    TokenizerFiles,
)


@dataclass(frozen=True)
class PlannedStep:
    spec: Step
    owner: str | None  # a source, or None for the mix
    number: int
    hook_file: Path | None
    hook_sha256: str | None

    @property
    def place(self) -> str:
        return f"step {self.number} of {self.owner or 'the mix'}"

    @property
    def label(self) -> str:
        return f"{self.place}: {' '.join(str(self.spec).split()):.200}"


@dataclass(frozen=True)
class PlannedSource:
    name: str
    spec: Source
    budget: Budget | None  # None stands for `all`
    files: list[SourceFile]
    revisions: dict[str, str | None]  # by Hub repository; None for a mirror
    measures_whole_pool: bool
    named_scores: list[str]  # the screens whose score its expressions name
    steps: list[PlannedStep]
    columns: list[str]  # those that it adds to the facts
    rewritten: list[SourceFile] = field(default_factory=list)  # what its steps made of its rows


@dataclass(frozen=True)
class Plan:
    name: str
    recipe: Recipe
    scale: float
    tokenizer: TokenizerFiles
    template: ChatTemplate
    text_rules: TextRules
    judge: Judge | None
    sources: list[PlannedSource]
    steps: list[PlannedStep]
    tables: dict[str, list[SourceFile]]
    benchmarks: dict[str, list[SourceFile]]

    @property
    def added_columns(self) -> list[str]:
        return list(dict.fromkeys(name for source in self.sources for name in source.columns))

    @property
    def files(self) -> list[SourceFile]:
        return [file for source in self.sources for file in (*source.files, *source.rewritten)]

    @property
    def n_bytes(self) -> int:
        return sum(file.n_bytes for file in self.files)

    def prompts_of(self, source: PlannedSource) -> PromptPolicy:
        assigned = self.recipe.system_prompts
        return PromptPolicy(
            prompts=assigned.prompts if assigned else [],
            none_share=assigned.none_share if assigned else 1,
            seed=self.recipe.seed if assigned else 0,
            preambles=source.spec.preambles,
        )

    def with_files(self, by_key: Mapping[str, SourceFile]) -> "Plan":
        """With each file as the scan left it."""

        def scanned(file: SourceFile) -> SourceFile:
            # Sources may know one file by two names, unless they redact it.
            ready = by_key[file.key]
            return ready if file.reading.steps.redact else replace(ready, name=file.name)

        sources = [replace(s, files=[scanned(file) for file in s.files]) for s in self.sources]
        return replace(self, sources=sources)

    def key(self) -> str:
        sources = [([(f.key, f.name) for f in s.files], s.revisions) for s in self.sources]
        return cache_key(
            self.name,
            repr(self.recipe),
            [step.hook_sha256 for step in chain(self.steps, *(s.steps for s in self.sources))],
            [
                [f.key for f in files]
                for files in (*self.tables.values(), *self.benchmarks.values())
            ],
            self.scale,
            self.tokenizer,
            self.template,
            self.text_rules,
            sources,
        )
