"""The workers' side of the scan: from blocks of files to their facts."""

import uuid
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from curate.scan.facts import SCHEMA, Facts, facts_batch, facts_of
from curate.sources.reader import Row, SourceFile
from curate.sources.reading import Document
from curate.sources.record import Block, Locator

if TYPE_CHECKING:
    from curate.scan.steps import Stepper

_ROWS_PER_BATCH = 20_000


class ScanTask(NamedTuple):
    """One block of a large file, or several small files whole."""

    pack: int
    parts: list[tuple[SourceFile, Block | None]]
    scratch: Path


class Scanned(NamedTuple):
    pack: int
    facts: Path  # an Arrow stream
    texts: Path  # the conversations that cannot be fetched from their file again
    stored_keys: set[str]  # the files that those came from
    shown_names: dict[str, str]  # by file key, if redaction changed them
    n_lines: int
    is_final: bool  # False if it should be tried again


def scan_task(task: ScanTask) -> Scanned:
    shown_names = {}

    def rows() -> Iterator[tuple[str, Row]]:
        for file, block in task.parts:
            stepper, read = _stepper(file), file.read(block)
            yield from zip(repeat(file.key), stepper.apply(read) if stepper else read)
            if stepper and stepper.shown_name != file.name:
                shown_names[file.key] = stepper.shown_name

    return write_rows(rows(), task.scratch)._replace(pack=task.pack, shown_names=shown_names)


def write_rows(
    rows: Iterable[tuple[str, Row]], scratch: Path, *, keeps_all_text: bool = False
) -> Scanned:
    """Each row comes with its file's key."""
    stem = scratch / uuid.uuid4().hex
    facts_path, texts_path = stem.with_suffix(".facts"), stem.with_suffix(".texts")
    batch: list[Facts] = []
    stored_keys = set()
    n_lines = n_stored_bytes = 0
    is_final = True
    with pa.ipc.new_stream(str(facts_path), SCHEMA) as facts, texts_path.open("wb") as texts:
        for key, (locator, row) in rows:
            n_lines = locator.source_row
            if row is None:
                continue
            if type(row) is Document and (
                keeps_all_text or row.window or row.redactions is not None
            ):
                size = texts.write(row.conversation.packed())
                locator = Locator(locator.source_row, n_stored_bytes, size)
                n_stored_bytes += size
                stored_keys.add(key)
                is_final &= row.is_fully_redacted
            batch.append(facts_of(key, locator, row))
            if len(batch) == _ROWS_PER_BATCH:
                facts.write_batch(facts_batch(batch))
                batch = []
        if batch:
            facts.write_batch(facts_batch(batch))
    return Scanned(0, facts_path, texts_path, stored_keys, {}, n_lines, is_final)


def _stepper(file: SourceFile) -> "Stepper | None":
    if not file.reading.steps:
        return None
    from curate.scan.steps import Stepper  # its rules take a moment to load

    return Stepper(file)
