"""outcomes.parquet: what became of every input row, kept with the export."""

from pathlib import Path

import pyarrow.parquet as pq

from curate.runtime.database import Database

_ROWS_PER_GROUP = 250_000


def write_ledger(database: Database, path: Path) -> None:
    rows = database.relation("ledger").to_arrow_reader(_ROWS_PER_GROUP)
    with pq.ParquetWriter(
        path,
        rows.schema,
        compression="zstd",
        use_dictionary=["source", "source_file", "outcome"],
        column_encoding={"source_row": "DELTA_BINARY_PACKED"},
    ) as writer:
        for batch in rows:
            writer.write_batch(batch)
