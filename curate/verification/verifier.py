"""The checks in order. One that would only repeat a file's damage is skipped, and says so."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from curate.output.manifest import LEDGER_NAME, TEMPLATE_NAMES
from curate.output.reading import Export
from curate.runtime.database import Database
from curate.runtime.keys import digest
from curate.runtime.progress import Progress
from curate.runtime.resources import Allotment
from curate.runtime.scratch import scratch_database
from curate.runtime.workers import Workers
from curate.tokens.template import ChatTemplate
from curate.tokens.tokenizer_files import TokenizerFiles
from curate.verification import across_rows, amounts
from curate.verification.claims import claims_of
from curate.verification.files import file_failures, unlisted_files
from curate.verification.limits import beyond_reach
from curate.verification.result import CHECKS, Failure, Verification
from curate.verification.row_groups import Claims, GroupTask, check_group
from curate.verification.schema import read_footers


class Verifier:
    def __init__(self, export: Export, workers: Workers, progress: Progress) -> None:
        self._export, self._manifest = export, export.manifest
        self._workers, self._progress = workers, progress
        self._result = Verification(str(export.folder), export.manifest.build_id)

    def run(self, tokenizer: TokenizerFiles, allotment: Allotment) -> Verification:
        export, result = self._export, self._result
        result.record(file_failures(export, self._progress), "files")
        changed = {failure.file for failure in result.failures}
        footers = read_footers(export)
        result.record(footers.failures, "schema")
        claims = claims_of(export, tokenizer, self._template(tokenizer, changed))
        with scratch_database(allotment) as (database, scratch):
            tasks = list(self._tasks(claims, footers.usable, scratch))
            unread = self._check_row_groups(tasks)
            unread |= {s.path for s in self._manifest.shards} - footers.usable.keys()
            is_whole = not any(
                s.path in unread and s.config in self._manifest.mix_configs
                for s in self._manifest.shards
            )
            if facts := [task.facts_path for task in tasks if task.facts_path.exists()]:
                rows = [task.rows_path for task in tasks if task.rows_path.exists()]
                across_rows.load_rows(database, self._manifest, rows)
                self._check_single_rows(database, claims, facts)
                self._check_screens(database, intact=footers.usable.keys() - changed)
            elif result.passed:
                result.record([Failure("schema", "default holds no document")])
            if facts and is_whole:
                self._check_whole_mix(database)
                if LEDGER_NAME in footers.usable.keys() - changed:
                    self._record_from_file(
                        across_rows.outcome_failures(database, export), "outcomes"
                    )
            else:
                result.not_checked.append("Damaged shards' rows, and all that needs every row.")
        return self._finished(changed)

    def _template(self, tokenizer: TokenizerFiles, changed: set[str | None]) -> ChatTemplate | None:
        if changed.isdisjoint(TEMPLATE_NAMES.values()):
            template = self._export.template(tokenizer)
            # The build id covers this hash, and not that of the file.
            if digest(template.texts) == self._manifest.chat_template.sha256:
                return template
            cause = "is not the template that the build counted with"
            self._result.record([Failure("files", cause, TEMPLATE_NAMES["default"])])
        self._result.not_checked.append("Token counts and length: the template is damaged.")
        return None

    def _tasks(
        self, claims: Claims, footers: dict[str, pq.FileMetaData], scratch: Path
    ) -> Iterator[GroupTask]:
        for at, shard in enumerate(self._manifest.shards):
            if shard.config not in self._manifest.mix_configs or shard.path not in footers:
                continue
            first_row = 1
            for number in range(footers[shard.path].num_row_groups):
                group = footers[shard.path].row_group(number)
                # Nearly all the time goes to counting `default`.
                weight = group.total_byte_size * (shard.config == "default")
                paths = (scratch / f"{kind}-{at}-{number}.parquet" for kind in ("rows", "facts"))
                yield GroupTask(
                    claims, self._export.folder, shard, number, first_row, weight, *paths
                )
                first_row += group.num_rows

    def _check_row_groups(self, tasks: list[GroupTask]) -> set[str]:
        """Returns the shards that could not be read to their end."""
        result, unread, n_unknown_ids = self._result, set(), 0
        # The light ones come last, where they fill the time that a worker would wait.
        tasks = sorted(tasks, key=lambda task: not task.n_bytes)
        with self._progress("Counting", sum(task.n_bytes for task in tasks), "bytes") as advance:
            for task, found in zip(tasks, self._workers.map(check_group, tasks), strict=True):
                result.record(found.failures, *["counts"] * bool(found.n_documents))
                result.n_documents_counted += found.n_documents
                result.n_tokens_counted += found.n_tokens
                n_unknown_ids += found.n_unknown_ids
                if not found.was_read:
                    unread.add(task.shard.path)
                advance(task.n_bytes)
        if n_unknown_ids:
            result.not_checked.append(
                f"The doc_id of {n_unknown_ids:,} documents. It is not the hash of their text, as "
                "happens when a build joins several system messages into one."
            )
        return unread

    def _check_single_rows(self, database: Database, claims: Claims, facts: list[Path]) -> None:
        manifest, record = self._manifest, self._result.record
        required = claims.require_reasoning
        record(across_rows.structure_failures(database, manifest, facts, required), "text", "rules")
        record(across_rows.split_failures(database, manifest), *["splits"] * bool(manifest.splits))

    def _check_screens(self, database: Database, intact: set[str]) -> None:
        for screen in self._manifest.screens:
            configs = (f"{screen.name}_judge", f"{screen.name}_excluded")
            if all(s.path in intact for s in self._manifest.shards if s.config in configs):
                self._record_from_file(
                    across_rows.screen_failures(database, self._export, screen), "screens"
                )
            else:
                self._result.not_checked.append(f"The verdicts of {screen.name}: they are damaged.")

    def _check_whole_mix(self, database: Database) -> None:
        manifest, record = self._manifest, self._result.record
        record(across_rows.failures_of(database, "verify_copies"), "copies")
        record(across_rows.failures_of(database, "verify_configs"), "configs")
        record(amounts.total_failures(database, manifest), "totals")
        record(amounts.budget_failures(database, manifest), "budgets")

    def _record_from_file(self, failures: Iterator[Failure], check: str) -> None:
        try:
            self._result.record(failures, check)
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            self._result.record([Failure(check, f"a file cannot be read: {error}")])

    def _finished(self, changed: set[str | None]) -> Verification:
        result, manifest = self._result, self._manifest
        order = list(CHECKS)
        result.n_failures = {c: result.n_failures[c] for c in order if c in result.n_failures}
        result.failures.sort(key=lambda f: (order.index(f.check), f.file or "", f.row or 0))
        shortfalls = (amounts.admitted_shortfall(s, manifest) for s in manifest.sources)
        result.notes = [f"{note} It was built with --allow-short." for note in shortfalls if note]
        if LEDGER_NAME in manifest.other_files and "outcomes" not in result.n_failures:
            result.not_checked.append(f"{LEDGER_NAME}: it or a shard is damaged.")
        if others := [name for name in unlisted_files(self._export) if name not in changed]:
            names = ", ".join(others[:5]) + ", ..." * (len(others) > 5)
            result.not_checked.append(f"Files that the manifest does not list: {names}")
        result.not_checked += beyond_reach(manifest)
        return result
