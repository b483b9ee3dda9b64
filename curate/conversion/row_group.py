"""The unit of work. Workers import this, so it needs nothing of the manifest."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq


class RowGroup(NamedTuple):
    path: Path
    number: int
    first_row: int  # in its file, from 1
    n_rows: int
    n_bytes: int  # before compression

    def read(self, columns: list[str] | None = None) -> pa.Table:
        """Columns that the file lacks are left out."""
        with pq.ParquetFile(self.path, pre_buffer=False) as file:
            return file.read_row_group(self.number, columns, use_threads=False)


def row_groups_in(path: Path) -> list[RowGroup]:
    metadata, groups, first_row = pq.read_metadata(path), [], 1
    for number in range(metadata.num_row_groups):
        group = metadata.row_group(number)
        if group.num_rows:
            groups.append(RowGroup(path, number, first_row, group.num_rows, group.total_byte_size))
        first_row += group.num_rows
    return groups
