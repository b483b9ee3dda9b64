"""The workers' side of the scan: from a block of a file to its facts."""

from typing import NamedTuple

import pyarrow as pa

from curate.scan.facts import SCHEMA, facts_batch, facts_of
from curate.sources.reader import SourceFile

_ROWS_PER_BATCH = 20_000


class ScannedBlock(NamedTuple):
    facts: pa.Table
    n_lines: int


def scan_block(task: tuple[SourceFile, range]) -> ScannedBlock:
    file, block = task
    batches, rows = [], []
    n_lines = 0
    for locator, row in file.read(block):
        n_lines = locator.source_row
        if row is not None:
            rows.append(facts_of(locator, row))
        if len(rows) == _ROWS_PER_BATCH:
            batches.append(facts_batch(rows))
            rows = []
    if rows:
        batches.append(facts_batch(rows))
    return ScannedBlock(pa.Table.from_batches(batches, SCHEMA), n_lines)
