"""manifest.json: what a build made, and from what. The card and the summary only repeat it."""

import datetime
from collections import Counter
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from curate.runtime.formats import EXPORT_VERSION
from curate.runtime.keys import digest, file_digest
from curate.screening.calibration import Calibration

FILE_NAME = "manifest.json"
CARD_NAME = "README.md"
LEDGER_NAME = "outcomes.parquet"
TEMPLATE_NAMES = {"default": "chat_template.jinja", "tool_use": "chat_template_tool_use.jinja"}


class Shard(Struct):
    path: str
    config: str
    n_rows: int
    n_bytes: int
    sha256: str

    @classmethod
    def of(cls, path: Path, n_rows: int, sha256: str | None = None) -> "Shard":
        config, size = path.parent.name, path.stat().st_size
        return cls(f"{config}/{path.name}", config, n_rows, size, sha256 or file_digest(path))

    @property
    def split(self) -> str:
        return self.path.rpartition("/")[2].partition("-")[0]


class Stratum(Struct):
    """Amounts, in the unit of the source's budget."""

    name: str
    unscreened: int
    screened: int
    refilled: int


class InputFile(Struct):
    name: str
    n_bytes: int
    n_rows: int
    rows_digest: str | None


class SourceReport(Struct, omit_defaults=True):
    name: str
    where: str | None
    order_by: str
    columns: dict[str, str | list[str] | None] | None
    preambles: list[str]
    files: list[InputFile]
    revisions: dict[str, str | None]
    budget_tokens: int | None
    n_rows: int
    outcomes: dict[str, int]
    system_prompts: dict[int, int]
    n_tokens: int
    n_trained_tokens: int | None
    estimated_tokens_left: int
    cot_chars: int
    cot_chars_max: int | None
    lost_cot_chars: int
    n_losing_reasoning: int
    config: str | None = None
    split: str | None = None
    carry: dict[str, str] = {}
    tools: str | None = None
    tool_tags: bool = True
    redact: str | None = None  # the level. The words to remove are not for publishing
    llm: str | None = None
    score: bool = False
    steps: list[str] = []
    cap: dict[str, Any] | None = None
    strata_keys: list[str] = []
    strata: list[Stratum] = []
    budget_unit: str = "tokens"
    other_budget: int | None = None  # in place of `budget_tokens`, for the other units
    max_copies: int = 1
    n_repeats: int = 0
    n_repeated_tokens: int = 0
    spill_to: list[str] = []
    spilled_in: int = 0
    spilled_out: int = 0

    @property
    def n_documents(self) -> int:
        return self.outcomes.get("selected", 0) + self.n_repeats

    @property
    def n_unique_tokens(self) -> int:
        return self.n_tokens - self.n_repeated_tokens

    @property
    def amount(self) -> int:
        """What it gave, in the unit of its budget."""
        others = {"rows": self.n_documents, "trained tokens": self.n_trained_tokens or 0}
        return others.get(self.budget_unit, self.n_tokens)

    @property
    def target(self) -> int | None:
        budget = self.budget_tokens or self.other_budget
        return budget and budget + self.spilled_in

    @property
    def budget_text(self) -> str:
        unit = "" if self.budget_unit == "tokens" else f" {self.budget_unit}"
        return f"{self.target:,}{unit}" if self.target else "all"

    @property
    def is_short(self) -> bool:
        return self.amount + self.spilled_out < (self.target or 1)

    @property
    def strata_shares(self) -> list[tuple[str, list[str]]]:
        rows = [(each.unscreened, each.screened, each.refilled) for each in self.strata]
        totals = [sum(column) or 1 for column in zip(*rows, strict=True)]
        return [
            (
                stratum.name,
                [f"{n:,} ({n / total:.1%})" for n, total in zip(row, totals, strict=True)],
            )
            for stratum, row in zip(self.strata, rows, strict=True)
        ]


class ScreenCounts(Struct):
    """Documents, but for the last two."""

    n_examined: int
    n_routed: int
    n_cleared: int
    n_excluded: int
    n_unjudged: int
    n_chunks: int
    n_chunks_unanswered: int


class ScreenReport(Struct, omit_defaults=True):
    name: str
    sha256: str  # of its whole definition
    threshold: float | None
    read: str
    calibration: Calibration | None
    sources: dict[str, ScreenCounts]
    fields: list[str] = []  # empty in exports that do not record them, nor the router
    router: dict[str, str] = {}

    @property
    def total(self) -> ScreenCounts:
        rows = map(msgspec.structs.astuple, self.sources.values())
        return ScreenCounts(*map(sum, zip(*rows, strict=True)))


class TokenizerReport(Struct):
    name: str
    revision: str | None
    sha256: str


class TemplateReport(Struct):
    name: str
    sha256: str
    options: dict[str, Any]
    date: datetime.date | None


class Manifest(Struct, omit_defaults=True):
    generator: Literal["curate"]
    format_version: int
    curate_version: str
    build_id: str
    name: str
    description: str | None
    scale: float
    seed: int
    tokenizer: TokenizerReport
    chat_template: TemplateReport
    rules: dict[str, Any]
    system_prompts: list[str]
    judge: str | None
    screens: list[ScreenReport]
    sources: list[SourceReport]
    notes: list[str]
    shards: list[Shard]
    other_files: dict[str, str]  # the SHA-256 of each file that is no shard
    dedup: dict[str, Any] | None = None
    steps: list[str] = []
    tables: dict[str, list[str]] = {}  # the names of each one's files
    benchmarks: dict[str, list[str]] = {}
    splits: dict[str, Any] | None = None
    queries: dict[str, str] = {}  # by config
    resharded_from: str | None = None  # the id of the build whose rows these are

    @property
    def n_documents(self) -> int:
        return sum(source.n_documents for source in self.sources)

    @property
    def n_tokens(self) -> int:
        return sum(source.n_tokens for source in self.sources)

    @property
    def n_trained_tokens(self) -> int | None:
        return sum(source.n_trained_tokens or 0 for source in self.sources) or None

    @property
    def configs(self) -> list[str]:
        written = {shard.config: None for shard in self.shards}
        sources = [source.name for source in self.sources if source.name in written]
        return list(dict.fromkeys(["default", *sources, *written]))

    @property
    def mix_configs(self) -> list[str]:
        """Those that hold the mix's own rows. A source that selected nothing has no shard."""
        return ["default", *(source.name for source in self.sources)]

    @property
    def card_globs(self) -> set[str]:
        """Any file that matches one is loaded as a shard."""
        return {f"{shard.config}/{shard.split}-*.parquet" for shard in self.shards}

    def rows_by_split(self, config: str) -> dict[str, int]:
        rows: Counter[str] = Counter()
        for shard in self.shards:
            rows[shard.split] += shard.n_rows * (shard.config == config)
        return {split: rows[split] for split in ("train", "validation", "test") if rows[split]}

    def content_id(self) -> str:
        """Covers inputs, settings and shards. The card quotes it, so the card is left out."""
        return digest(msgspec.structs.replace(self, build_id="", other_files={}))[:16]

    def file_hashes(self) -> dict[str, str]:
        return {shard.path: shard.sha256 for shard in self.shards} | self.other_files

    def write(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def read_manifest(folder: Path) -> Manifest | None:
    """None unless curate wrote this folder, in a format that this version knows."""
    try:
        manifest = msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=Manifest)
    except (FileNotFoundError, IsADirectoryError, msgspec.DecodeError):
        return None
    return manifest if manifest.format_version <= EXPORT_VERSION else None
