"""What Parquet and Arrow share: record batches as plain rows."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import groupby, starmap
from typing import Any

import numpy as np
import pyarrow as pa

from curate.runtime.slicing import slices
from curate.sources.containers.streams import Stream
from curate.sources.record import (
    MAX_RECORD_BYTES,
    BadRecord,
    Block,
    Locator,
    Record,
    decode_json,
)

BATCH_BYTES = 8 << 20
# Dictionary encoding hides the size of repeated text, so the row count is bounded too.
BATCH_ROWS = 128
_GROUP_STEP = 1 << 36


class Columnar(ABC):
    """A block is a range of the file's groups of rows. An offset is a group and a row in it."""

    is_seekable = False

    def __init__(self, stream: Stream) -> None:
        self._source = stream.for_random_access()

    @abstractmethod
    def _group_bytes(self) -> list[int]: ...

    @abstractmethod
    def _batches(self, group: int) -> Iterator[pa.RecordBatch]: ...

    def blocks(self, block_bytes: int) -> Iterator[Block | None]:
        if not isinstance(self._source, str):  # each block would unpack all of it again
            yield None
            return
        # Blocks end only between groups, so smaller ones share out more evenly.
        runs = slices(np.array(self._group_bytes(), int), block_bytes // 4)
        yield from starmap(range, runs or [(0, 0)])

    def read(self, block: Block | None) -> Iterator[tuple[Locator, Any]]:
        number = 0
        for group in range(len(self._group_bytes())) if block is None else block:
            offset = group * _GROUP_STEP
            for batch in self._batches(group):
                mean_bytes = batch.nbytes // max(1, batch.num_rows)
                for row in _to_python(batch):
                    number += 1
                    yield Locator(number, offset, mean_bytes), row
                    offset += 1

    def fetch(self, locators: Sequence[Locator]) -> Iterator[Any]:
        places = (divmod(locator.byte_offset, _GROUP_STEP) for locator in locators)
        for group, of_group in groupby(places, key=lambda place: place[0]):
            rows, start = [row for _, row in of_group], 0
            for batch in self._batches(group):
                stop = start + batch.num_rows
                if found := rows[bisect_left(rows, start) : bisect_left(rows, stop)]:
                    yield from _to_python(batch.take([row - start for row in found]))
                if (start := stop) > rows[-1]:
                    break

    def decode(self, row: Record | BadRecord) -> Record:
        if isinstance(row, BadRecord):
            raise row
        return row


def used_columns(names: list[str], wanted: Collection[str] | None) -> list[str]:
    """All of them, unless the file has the first that is wanted."""
    if not wanted or next(iter(wanted)) not in names:
        return names
    return [name for name in names if name in wanted or name.strip().lower() in wanted]


def _to_python(batch: pa.RecordBatch) -> list[Record | BadRecord]:
    try:
        if batch.nbytes > MAX_RECORD_BYTES:
            raise ValueError(f"the row is over the limit of {MAX_RECORD_BYTES >> 20} MiB")
        columns = [column.to_pylist() for column in batch.columns]
        for at, field in enumerate(batch.schema):
            if clean := _cleaner(field.type):
                columns[at] = [None if value is None else clean(value) for value in columns[at]]
    except (ValueError, OverflowError) as error:
        if batch.num_rows == 1:
            return [BadRecord(f"a value cannot be read: {error}")]
        return [row for at in range(batch.num_rows) for row in _to_python(batch.slice(at, 1))]
    names = batch.schema.names
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]


@cache
def _cleaner(kind: pa.DataType) -> Callable[[Any], Any] | None:
    """What turns a value of this type, other than null, back into the data that was stored."""
    if getattr(kind, "extension_name", None) == "arrow.json":
        return decode_json
    if pa.types.is_map(kind):
        item = _cleaner(kind.item_type)
        return lambda pairs: {k: item(v) if item and v is not None else v for k, v in pairs}
    if pa.types.is_struct(kind):
        inner = {field.name: clean for field in kind if (clean := _cleaner(field.type))}
        # A struct column gives every row the keys of all rows, as nulls.
        return lambda value: {
            key: inner[key](item) if key in inner else item
            for key, item in value.items()
            if item is not None
        }
    if pa.types.is_nested(kind) and hasattr(kind, "value_type"):
        each = _cleaner(kind.value_type)
        return each and (lambda items: [None if item is None else each(item) for item in items])
    return None
