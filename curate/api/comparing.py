"""Compare two exports."""

from pathlib import Path

from curate.comparison import documents, recipes
from curate.comparison.result import Comparison, Side
from curate.errors import CurateError
from curate.output.manifest import LEDGER_NAME
from curate.output.reading import Export
from curate.runtime.scratch import scratch_database


def diff(a: str | Path, b: str | Path, *, out: str | Path | None = None) -> Comparison:
    """What changed from the export `a` to `b`. `out` is a Parquet file to list the documents in."""
    old, new = Export.at(a), Export.at(b)
    listing = None if out is None else _listing_path(out, old, new)
    names = list(dict.fromkeys(s.name for s in (*new.manifest.sources, *old.manifest.sources)))
    with scratch_database() as (database, _):
        documents.load_changes(database, old, new)
        if listing:
            documents.write_listing(database, listing)
        return Comparison(
            a=Side(str(old.folder), old.manifest.build_id),
            b=Side(str(new.folder), new.manifest.build_id),
            settings=list(recipes.setting_changes(old.manifest, new.manifest)),
            files=list(recipes.file_changes(old.manifest, new.manifest)),
            documents=documents.document_changes(database, names),
            sources=documents.source_figures(database, names),
            notes=[
                f"{export.folder} has no {LEDGER_NAME}, so why it lacks a document is `unknown`."
                for export in (old, new)
                if not documents.has_outcomes(export)
            ],
        )


def _listing_path(out: str | Path, *exports: Export) -> Path:
    path = Path(out).expanduser().resolve()
    if path.suffix != ".parquet":
        raise CurateError(f"--out writes Parquet, so {out} must end in .parquet.")
    for export in exports:
        if path.is_relative_to(export.folder.resolve()):
            raise CurateError(f"{out} is inside the export {export.folder}. Put --out elsewhere.")
    return path
