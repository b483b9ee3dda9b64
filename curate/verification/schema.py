"""Whether each Parquet file has the columns of docs/output.md, and the rows that are claimed."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA
from curate.output.manifest import LEDGER_NAME, Manifest
from curate.output.reading import Export
from curate.verification.result import Failure

READ_ERRORS = (pa.ArrowException, OSError, UnicodeDecodeError)
Columns = dict[str, pa.DataType]
_PLACE = dict.fromkeys(["doc_id", "source", "source_file"], pa.string()) | {
    "source_row": pa.int64()
}
MIX_FACTS = _PLACE | {
    **dict.fromkeys(["n_tokens", "n_trained_tokens", "cot_chars_min", "cot_chars_max"], pa.int64()),
    "cot_lengths_chars": pa.list_(pa.int64()),
    "cot_chars_mean": pa.float64(),
    "system_prompt_id": pa.int32(),
    "vea_regex_hit": pa.bool_(),
}


class Footers(NamedTuple):
    usable: dict[str, pq.FileMetaData]  # by file
    failures: list[Failure]


def read_footers(export: Export) -> Footers:
    manifest, footers = export.manifest, Footers({}, [])
    of_config = _columns_by_config(manifest)
    expected = {s.path: (of_config.get(s.config, {}), s.n_rows) for s in manifest.shards}
    if LEDGER_NAME in manifest.other_files:
        n_rows = sum(source.n_rows for source in manifest.sources)
        expected[LEDGER_NAME] = _PLACE | {"outcome": pa.string()}, n_rows
    for name, (columns, n_rows) in expected.items():
        if not (export.folder / name).is_file():
            continue
        try:
            with pq.ParquetFile(export.folder / name) as file:
                causes, metadata = _misfits(file.schema_arrow, columns), file.metadata
        except READ_ERRORS as error:
            footers.failures.append(unreadable(name, error))
            continue
        if not causes:
            footers.usable[name] = metadata
        if metadata.num_rows != n_rows:
            causes.append(f"has {metadata.num_rows:,} rows, but the manifest says {n_rows:,}")
        footers.failures.extend(Failure("schema", cause, name) for cause in causes)
    return footers


def unreadable(name: str, error: Exception) -> Failure:
    return Failure("schema", f"cannot be read: {' '.join(str(error).split()):.300}", name)


def _columns_by_config(manifest: Manifest) -> dict[str, Columns]:
    of_mix = MIX_FACTS | {field.name: field.type for field in TEXT_SCHEMA}
    if any(source.max_copies > 1 for source in manifest.sources):
        of_mix["copy_index"] = pa.int32()
    if manifest.splits:
        of_mix["split_hash"] = pa.string()
    configs = dict.fromkeys(manifest.mix_configs, of_mix)
    for name in (screen.name for screen in manifest.screens):
        counts = (f"{name}_chunks_{kind}" for kind in ("expected", "scored", "unjudged"))
        verdict = {f"{name}_llm": pa.bool_(), f"{name}_score": pa.float64()}
        columns = _PLACE | verdict | dict.fromkeys(counts, pa.int64())
        configs |= {f"{name}_judge": columns, f"{name}_excluded": columns}
    return configs


def _misfits(schema: pa.Schema, columns: Columns) -> list[str]:
    found = {field.name: field.type for field in schema}
    return [
        f"{name} is a {found[name]}, not a {kind}" if name in found else f"has no column {name}"
        for name, kind in columns.items()
        if name not in found or found[name] != kind
    ]
