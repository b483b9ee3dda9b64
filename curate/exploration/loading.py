"""Measure rows that the build had no need of, for the view `loaded`."""

import os
from pathlib import Path
from typing import NamedTuple

from curate.errors import CurateError
from curate.exploration.files import not_as_built, source_file
from curate.exploration.queries import one_of
from curate.measure.candidates import Method
from curate.measure.measurer import measure_all, measure_tasks
from curate.rules.text_rules import TextRules
from curate.runtime.database import literal, literal_globs
from curate.runtime.session import Session
from curate.snapshot.origins import SourceOrigin
from curate.tokens.tokenizer_files import find_tokenizer


class Loaded(NamedTuple):
    source: str
    n_rows: int
    n_tokens: int
    n_template_errors: int


def load_sources(session: Session, names: list[str], sample: int | None) -> list[Loaded]:
    """The session's database has the snapshot attached. No names stand for all sources."""
    known = {row["source"]: row for row in session.database.rows("load_sources")}
    chosen = [known[one_of(known, name, "source")] for name in dict.fromkeys(names or known)]
    return [_load(session, sample, **source) for source in chosen]


def _load(
    session: Session, sample: int | None, source: str, origin: bytes, load_key: str
) -> Loaded:
    database, workspace = session.database, session.workspace
    stored = SourceOrigin.unpacked(origin)
    method = _method(stored)
    database.run("load_rows", source=source, sample=sample)

    def note(parts: list[Path]) -> None:
        if parts:
            with workspace.reading_cache():
                database.run("load_measures", {"parts": literal_globs(parts)})

    note(list(method.folder(workspace).glob("*.parquet")))
    files = {
        key: source_file(packed, stored, workspace)
        for key, packed in database.run("load_files").fetchall()
    }
    missing = database.relation("load_missing")
    if total_bytes := missing.sum("n_bytes").fetchall()[0][0]:
        tasks = measure_tasks(session, method, missing.iter_rows(), files)
        note(measure_all(session, tasks, total_bytes))
    # Written last, so that `loaded` never shows a part of what was asked for.
    with workspace.writing(workspace.load_list(load_key)) as path:
        [totals] = database.run("load_list", {"path": literal(path)}, source=source).fetchall()
    return Loaded(source, *totals)


def _method(source: SourceOrigin) -> Method:
    if not (counting := source.counting):
        raise CurateError(
            "`curate traces` has no tokenizer, so nothing can be loaded. Query its data.jsonl, or "
            "make the logs a source of a mix."
        )
    folder = Path(os.fsdecode(counting.tokenizer_folder))
    tokenizer = find_tokenizer(str(folder), folder) if folder.is_dir() else None
    if not tokenizer or tokenizer.sha256 != counting.tokenizer_sha256:
        raise not_as_built(folder)
    return Method(
        tokenizer,
        counting.template,
        counting.prompts,
        TextRules(),
        benchmarks=None,
        routers={},
        counts_routed_rows=True,
        counts_stopped_rows=True,
        reference_only=counting.reference_only,
    )
