"""Stored scans. A pack holds the facts of one large file, or of many small ones."""

import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from curate.redaction.policy import most_redacted
from curate.runtime.keys import short_digest
from curate.runtime.workspace import Workspace
from curate.scan.facts import SCHEMA
from curate.scan.tasks import Scanned
from curate.sources.reader import SourceFile


class _Listed(msgspec.Struct, array_like=True):
    has_texts: bool
    origin: str  # a digest of the file's path
    signature: tuple[int, ...]
    shown_name: str | None
    is_final: bool


class Stored(NamedTuple):
    facts: Path
    texts: Path | None
    shown_name: str | None


def stored_scans(
    workspace: Workspace, files: Mapping[str, SourceFile], *, only_final: bool
) -> dict[str, Stored]:
    """By file key. Deletes the packs that are damaged, or that newer states of `files` outdate."""
    signatures = {_origin(file): file.signature for file in files.values()}
    found: dict[str, Stored] = {}
    # A pack's list of keys is written last, so one that has it is whole.
    for listing in workspace.facts.glob("*.keys"):
        _, facts, texts = pack_files(listing)
        listed = _listed(listing)
        is_outdated = files.keys().isdisjoint(listed) and any(
            signatures.get(old.origin, old.signature) != old.signature for old in listed.values()
        )
        is_outdated |= only_final and not all(entry.is_final for entry in listed.values())
        if listed and not is_outdated and facts.exists() and texts.exists():
            found |= {
                k: Stored(facts, texts if v.has_texts else None, v.shown_name)
                for k, v in listed.items()
            }
        else:
            for path in (listing, facts, texts):
                path.unlink(missing_ok=True)
    return found


def pack_files(listing: Path) -> tuple[Path, Path, Path]:
    return listing, listing.with_suffix(".parquet"), listing.with_suffix(".texts")


def keys_in(listing: Path) -> Iterable[str]:
    return _listed(listing).keys()


def write_pack(workspace: Workspace, files: list[SourceFile], results: Iterable[Scanned]) -> None:
    stem = workspace.facts / uuid.uuid4().hex
    stored_keys: set[str] = set()
    names: dict[str, str] = {}
    lines_before, is_final = 0, True
    with (
        workspace.writing(stem.with_suffix(".parquet")) as facts_path,
        workspace.writing(stem.with_suffix(".texts")) as texts_path,
        pq.ParquetWriter(
            facts_path, SCHEMA, use_dictionary=["file_key", "dialect"], write_statistics=False
        ) as writer,
    ):
        for number, result in enumerate(results):
            bytes_before = texts_path.stat().st_size if number else 0
            for batch in _moved(result.facts, lines_before, bytes_before):
                writer.write_batch(batch)
            _append(result.texts, texts_path)
            lines_before += result.n_lines
            stored_keys |= result.stored_keys
            names |= {k: most_redacted(n, names.get(k, n)) for k, n in result.shown_names.items()}
            is_final &= result.is_final
    with workspace.writing(stem.with_suffix(".keys")) as listing:
        listed = {
            f.key: _Listed(
                f.key in stored_keys, _origin(f), f.signature, names.get(f.key), is_final
            )
            for f in files
        }
        listing.write_bytes(msgspec.json.encode(listed))


def _listed(listing: Path) -> dict[str, _Listed]:
    try:
        return msgspec.json.decode(listing.read_bytes(), type=dict[str, _Listed])
    except msgspec.DecodeError:
        return {}


def _origin(file: SourceFile) -> str:
    return short_digest(bytes(file.path))


def _moved(facts: Path, n_rows: int, n_bytes: int) -> Iterator[pa.RecordBatch]:
    """A block counts its rows, and the bytes that it stored, from its own start."""
    with pa.OSFile(str(facts)) as file:
        for batch in pa.ipc.open_stream(file):
            for name, shift in (("source_row", n_rows), ("byte_offset", n_bytes)):
                at = SCHEMA.get_field_index(name)
                batch = batch.set_column(at, name, pc.add(batch[at], shift))
            yield batch
    facts.unlink()


def _append(part: Path, whole: Path) -> None:
    if not whole.exists():
        part.rename(whole)
        return
    with part.open("rb") as source, whole.open("ab") as target:
        shutil.copyfileobj(source, target, 1 << 20)
    part.unlink()
