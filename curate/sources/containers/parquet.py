"""Parquet, read in small batches however large its row groups are."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from curate.sources.record import BadRecord, Locator, Record

_BATCH_BYTES = 8 << 20
# Dictionary encoding hides the size of repeated text, so the row count is bounded too.
_BATCH_ROWS = 128


class Parquet:
    is_seekable = False

    def __init__(self, path: Path, columns: Sequence[str] | None) -> None:
        self._file = pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
        names = self._file.schema_arrow.names
        self._columns = [name for name in names if columns is None or name in columns] or names[:1]
        metadata = self._file.metadata
        self._groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]

    def blocks(self, block_bytes: int) -> list[range]:
        starts, size = [0], 0
        for index, group in enumerate(self._groups):
            if size >= block_bytes:
                starts.append(index)
                size = 0
            size += group.total_byte_size
        return list(map(range, starts, [*starts[1:], len(self._groups)]))

    def read(self, block: range) -> Iterator[tuple[Locator, Any]]:
        number = 0
        for index in block:
            for batch in self._batches(index):
                mean_bytes = batch.nbytes // batch.num_rows
                for row in _to_python(batch):
                    number += 1
                    yield Locator(number, 0, mean_bytes), row

    def fetch(self, locators: Sequence[Locator]) -> Iterator[Any]:
        rows = [locator.source_row - 1 for locator in locators]

        def rows_within(start: int, length: int) -> list[int]:
            found = rows[bisect_left(rows, start) : bisect_left(rows, start + length)]
            return [row - start for row in found]

        group_start = 0
        for index, group in enumerate(self._groups):
            if wanted := rows_within(group_start, group.num_rows):
                start = group_start
                for batch in self._batches(index):
                    if found := rows_within(start, batch.num_rows):
                        yield from _to_python(batch.take(found))
                    start += batch.num_rows
                    if start > group_start + wanted[-1]:
                        break
            group_start += group.num_rows

    def decode(self, row: Record | BadRecord) -> Record:
        if isinstance(row, BadRecord):
            raise row
        return row

    def _batches(self, index: int) -> Iterator[pa.RecordBatch]:
        group = self._groups[index]
        fitting_rows = _BATCH_BYTES * group.num_rows // max(1, group.total_byte_size)
        yield from self._file.iter_batches(
            batch_size=max(1, min(_BATCH_ROWS, fitting_rows)),
            row_groups=[index],
            columns=self._columns,
            use_threads=False,
        )


def _to_python(batch: pa.RecordBatch) -> list[Record | BadRecord]:
    try:
        rows = batch.to_pylist(maps_as_pydicts="strict")
    except (UnicodeDecodeError, KeyError) as error:
        if batch.num_rows == 1:
            return [BadRecord(f"a value cannot be decoded: {error}")]
        return [row for at in range(batch.num_rows) for row in _to_python(batch.slice(at, 1))]
    for field in batch.schema:
        if pa.types.is_nested(field.type):
            for row in rows:
                row[field.name] = _without_padding(row[field.name])
    return list(rows)


def _without_padding(value: Any) -> Any:
    """A struct column gives every row the keys of all rows, as nulls."""
    if type(value) is dict:
        return {key: _without_padding(item) for key, item in value.items() if item is not None}
    if type(value) is list:
        return [_without_padding(item) for item in value]
    return value
