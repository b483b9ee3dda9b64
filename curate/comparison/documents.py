"""Which documents differ between two exports. It reads their narrow columns, and no text."""

from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from curate.comparison.recipes import rewritten_files
from curate.comparison.result import DocumentChanges, Figures, SourceFigures
from curate.conversation import TEXT_SCHEMA
from curate.errors import CurateError
from curate.output.manifest import LEDGER_NAME
from curate.output.reading import Export
from curate.runtime.database import Database, identifier, literal_globs
from curate.verification.schema import MIX_FACTS


def has_outcomes(export: Export) -> bool:
    return LEDGER_NAME in export.manifest.other_files


def load_changes(database: Database, a: Export, b: Export) -> None:
    """Makes the tables `shipped` and `changes`."""
    # Two preambles have one system_prompt_id, so only the text tells them apart.
    of_a, of_b = ({s.name: s.preambles for s in x.manifest.sources if s.preambles} for x in (a, b))
    opening = "null" if of_a == of_b else "md5(messages[1].content)"
    same_files = rewritten_files(a.manifest, b.manifest)
    database.run(
        "diff_tables",
        sources=[source for source, _ in same_files],
        files=[name for _, name in same_files],
    )
    try:
        shared = sorted(_added_columns(a) & _added_columns(b))
        added = ", ".join(f"{identifier(name)}::varchar" for name in shared)
        for side, export in {"a": a, "b": b}.items():
            paths = literal_globs(export.paths("default"))
            code = {"paths": paths, "opening": opening, "added_columns": added}
            database.run("diff_shipped", code, side=side, prompts=export.manifest.system_prompts)
        for side, other in {"a": b, "b": a}.items():
            outcomes = "(select *, 'selected' as outcome from shipped where side <> $side)"
            if has_outcomes(other):
                path = literal_globs([other.folder / LEDGER_NAME])
                outcomes = f"read_parquet({path}, hive_partitioning = false)"
            fallback = "not_in_input" if has_outcomes(other) else "unknown"
            database.run("diff_fates", {"outcomes": outcomes}, side=side, fallback=fallback)
    except (duckdb.IOException, duckdb.InvalidInputException, duckdb.BinderException) as error:
        raise CurateError(
            f"An export cannot be read: {str(error).splitlines()[0]}. `curate verify` shows what "
            "is wrong with it."
        ) from error
    database.run("diff_changes")


def document_changes(database: Database, names: list[str]) -> list[DocumentChanges]:
    return [DocumentChanges(**row) for row in database.rows("diff_summary", names=names)]


def source_figures(database: Database, names: list[str]) -> list[SourceFigures]:
    rows = database.rows("diff_figures")
    found = {(row.pop("side"), row.pop("name")): Figures(**row) for row in rows}
    return [SourceFigures(n, found.get(("a", n)), found.get(("b", n))) for n in (*names, "default")]


def write_listing(database: Database, path: Path) -> None:
    listing = database.relation("diff_listing")
    if path.exists() and _columns_of(path) != listing.columns:
        raise CurateError(f"{path} exists, and is no earlier listing. Give --out another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        listing.write_parquet(str(path), compression="zstd", use_tmp_file=True)
    except duckdb.IOException as error:
        raise CurateError(f"{path} cannot be written: {error}. Choose another --out.") from error


def _added_columns(export: Export) -> set[str]:
    own = {*MIX_FACTS, *TEXT_SCHEMA.names, "copy_index", "split_hash"}
    return set(_columns_of(export.paths("default")[0])) - own


def _columns_of(path: Path) -> list[str]:
    try:
        return list(pq.read_schema(path).names)
    except (pa.ArrowException, OSError):
        return []
