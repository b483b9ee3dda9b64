"""Cut rows of very different sizes into runs of about equal bytes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa


def slices(sizes: np.ndarray, limit: int) -> list[tuple[int, int]]:
    """Runs of consecutive items. Each is under `limit` without its last item."""
    shares = (sizes.cumsum() - sizes) // max(1, limit)
    starts = np.flatnonzero(np.diff(shares, prepend=-1)).tolist()
    return list(pairwise([*starts, len(sizes)]))


def row_groups(rows: pa.RecordBatchReader, limit: int) -> Iterator[pa.Table]:
    batches, size = [], 0
    for batch in rows:
        batches.append(batch)
        size += batch.nbytes
        if size >= limit:
            yield pa.Table.from_batches(batches)
            batches, size = [], 0
    if any(map(len, batches)):
        yield pa.Table.from_batches(batches)
