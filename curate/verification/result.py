"""What `curate verify` found."""

from collections.abc import Iterable

from msgspec import Struct

CHECKS = {
    "files": "Hashes, the build id, and no stray shard",
    "schema": "Columns, types and row counts",
    "text": "doc_id, system prompts and the cot_* columns",
    "rules": "Structure, reasoning, length, names and control tokens",
    "counts": "n_tokens and n_trained_tokens, by Jinja2 and tokenizers",
    "copies": "No duplicate but the numbered repeats",
    "splits": "Each row is in the split of its split_hash",
    "configs": "default and the sources' configs hold the same rows",
    "totals": "Each source's figures in the manifest",
    "budgets": "Reached, and passed by the crossing row alone",
    "outcomes": "outcomes.parquet against the manifest and the rows",
    "screens": "Each routed document has a complete verdict that clears it",
}
# A wrong template can fail each of ten million rows.
MAX_LISTED_PER_CHECK = 10_000


class Failure(Struct):
    check: str
    cause: str
    file: str | None = None  # within the export
    row: int | None = None  # of that file, from 1
    doc_id: str | None = None


class Verification(Struct):
    folder: str
    build_id: str
    passed: bool = True
    n_documents_counted: int = 0
    n_tokens_counted: int = 0
    n_failures: dict[str, int] = {}  # for each check that ran, even if only on intact files
    failures: list[Failure] = []
    notes: list[str] = []
    not_checked: list[str] = []

    def record(self, failures: Iterable[Failure], *checks: str) -> None:
        """`checks` are those that ran."""
        self.n_failures = dict.fromkeys(checks, 0) | self.n_failures
        for failure in failures:
            self.passed = False
            self.n_failures[failure.check] = self.n_failures.get(failure.check, 0) + 1
            if self.n_failures[failure.check] <= MAX_LISTED_PER_CHECK:
                self.failures.append(failure)
