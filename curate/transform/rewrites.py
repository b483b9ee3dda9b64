"""Store the rows whose text the steps have changed, as the scan stores an agent's log."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from curate.conversation import TEXT_SCHEMA
from curate.runtime.database import literal_glob
from curate.runtime.session import Session
from curate.scan.packs import stored_scans, write_pack
from curate.scan.scanner import Scan, as_scanned
from curate.scan.tasks import Scanned, write_rows
from curate.sources.dialects.layouts import EXPORT_MARK
from curate.sources.reader import SourceFile
from curate.sources.reading import Document
from curate.sources.record import MALFORMED, BadRecord, Locator, Record, refusal


class _Rewrite(NamedTuple):
    rows: Path
    row_group: int
    places: dict[int, tuple[SourceFile, int]]  # by position in the group
    scratch: Path


def store_rewrites(session: Session, rows: Path, files: list[SourceFile]) -> Scan:
    """Scans the rows of this Parquet file that the table `rewrites` lists, as rows of `files`."""
    by_key = {file.key: file for file in files}
    if files and files[0].key not in stored_scans(session.workspace, by_key, only_final=True):
        write_pack(
            session.workspace, files, session.workers.map(_store, _rewrites(session, rows, by_key))
        )
    return as_scanned(by_key, stored_scans(session.workspace, by_key, only_final=False))


def _rewrites(session: Session, rows: Path, files: Mapping[str, SourceFile]) -> Iterator[_Rewrite]:
    places = session.database.run("rewrite_places", path=literal_glob(rows)).fetchall()
    for group, listed in groupby(places, lambda place: place[0]):
        by_position = {position: (files[key], row) for _, position, key, row in listed}
        yield _Rewrite(rows, group, by_position, session.workspace.scratch)


def _store(task: _Rewrite) -> Scanned:
    table = pq.ParquetFile(task.rows).read_row_group(task.row_group, TEXT_SCHEMA.names)
    records = table.take(list(task.places)).to_pylist()
    rows = (
        (file.key, (Locator(number, 0, 0), _document(record, file)))
        for (file, number), record in zip(task.places.values(), records, strict=True)
    )
    keys = {file.key for file, _ in task.places.values()}
    # The rows keep the numbers that they had.
    return write_rows(rows, task.scratch, keeps_all_text=True)._replace(n_lines=0, stored_keys=keys)


def _document(record: Record, file: SourceFile) -> Document | BadRecord:
    """A step can bring in text from a table, so a redacted source's rows are redacted again."""
    try:
        document, steps = file.reading.of_row(record | {EXPORT_MARK: None}), file.reading.steps
        if steps.redact:
            from curate.redaction.documents import redact_session  # its rules are slow to load

            [document], _ = redact_session([document], file.name, steps.redact, steps.ollama)
    except MALFORMED as error:
        return refusal(error)
    return document
