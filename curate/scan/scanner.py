"""Scan the files whose facts are not stored yet, and load the facts of all."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from curate.errors import CurateError
from curate.plan import Plan
from curate.runtime.database import literal_glob
from curate.runtime.progress import Advance
from curate.runtime.session import Session
from curate.scan.blocks import ScannedBlock, scan_block
from curate.scan.facts import SCHEMA
from curate.sources.reader import SourceFile

_STORED_SCHEMA = SCHEMA.append(pa.field("file_key", pa.string()))
# A cut-off last line is no reason to refuse a small file.
_UNREADABLE_ROWS_ALWAYS_ALLOWED = 10


def scan(session: Session, plan: Plan) -> None:
    files = {file.key: file for file in plan.files}.values()
    if new := [file for file in files if not _facts_path(session, file).exists()]:
        _scan_files(session, new)


def load_facts(session: Session, plan: Plan, *, is_scanned: bool) -> None:
    """Makes the tables `sources`, `files` and `facts`. Before the scan, `facts` is empty."""
    database = session.database
    database.run(
        "sources",
        names=[source.name for source in plan.sources],
        budgets=[source.budget_tokens for source in plan.sources],
        whole_pools=[source.measures_whole_pool for source in plan.sources],
    )
    listed = [(source.name, file) for source in plan.sources for file in source.files]
    database.run(
        "files",
        sources=[name for name, _ in listed],
        names=[file.name for _, file in listed],
        keys=[file.key for _, file in listed],
    )
    if is_scanned:
        paths = sorted({_facts_path(session, file) for file in plan.files})
    else:
        paths = [session.workspace.scratch / "no-facts.parquet"]
        pq.write_table(_STORED_SCHEMA.empty_table(), paths[0])
    require_reasoning = plan.recipe.rules.require_reasoning
    globs = list(map(literal_glob, paths))
    with session.workspace.reading_cache():
        database.run("facts", paths=globs, require_reasoning=require_reasoning)


def unreadable_error(session: Session, plan: Plan) -> CurateError | None:
    limit = plan.recipe.rules.max_unreadable_share
    rows = session.database.rows(
        "unreadable_files", max_share=limit, always_allowed=_UNREADABLE_ROWS_ALWAYS_ALLOWED
    )
    if not rows:
        return None
    lines = [
        "{source}: {n_unreadable:,} of {n_rows:,} rows in {scope} are unreadable. "
        "The first is {first}".format(**row)
        for row in rows
    ]
    fix = (
        f"Repair the data, or raise rules.max_unreadable_share (now {limit:g}). To list the rows: "
        "curate sql \"from documents where outcome = 'unreadable'\""
    )
    return CurateError("\n".join([*lines, fix]))


def _facts_path(session: Session, file: SourceFile) -> Path:
    return session.workspace.facts / f"{file.key}.parquet"


def _scan_files(session: Session, files: list[SourceFile]) -> None:
    blocks = {}
    for file in files:
        with file.opened() as container:
            blocks[file.key] = container.blocks(session.sizes.scan_bytes)
    # The longest tasks go first, so that none is left to run alone at the end.
    files = sorted(files, key=lambda file: file.n_bytes / len(blocks[file.key]), reverse=True)
    tasks = ((file, block) for file in files for block in blocks[file.key])
    results = session.workers.map(scan_block, tasks)
    with session.progress("Scanning", sum(file.n_bytes for file in files), "bytes") as advance:
        for file in files:
            with session.workspace.writing(_facts_path(session, file)) as path:
                _store(file, results, len(blocks[file.key]), path, advance)


def _store(
    file: SourceFile, results: Iterator[ScannedBlock], n_blocks: int, path: Path, advance: Advance
) -> None:
    lines_before = 0
    with pq.ParquetWriter(path, _STORED_SCHEMA) as writer:
        for facts, n_lines in islice(results, n_blocks):
            rows = pa.array(facts["source_row"].to_numpy() + lines_before, pa.int64())
            keys = pa.repeat(file.key, len(facts))
            writer.write_table(pa.table([rows, *facts.columns[1:], keys], schema=_STORED_SCHEMA))
            lines_before += n_lines
            advance(file.n_bytes // n_blocks)
