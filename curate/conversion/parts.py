"""Convert one row group into a part, from which the shards are then cut."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from curate.conversation import TEXT_SCHEMA, Conversation, conversations_in
from curate.conversion.job import RowGroup
from curate.conversion.layouts import LAYOUTS
from curate.conversion.objects import Entry, Unfit
from curate.errors import CurateError

LABELS = ["doc_id", "source"]


class Part(NamedTuple):
    sizes: np.ndarray  # the bytes of each row that it holds
    unfit: list[tuple[int, Any, str]]  # the row in its group, the doc_id and the cause
    remarks: Counter[str]


class Lines(NamedTuple):
    format: str
    constants: Entry  # fields for every row

    def write(self, group: RowGroup, path: Path) -> Part:
        rows = group.read([*LABELS, *TEXT_SCHEMA.names])
        layout, encode = LAYOUTS[self.format], msgspec.json.Encoder().encode
        sizes, unfit, remarks = [], [], Counter[str]()
        with path.open("wb") as file:
            labelled = zip(labels_in(rows), conversations_of(rows, group), strict=True)
            for at, (labels, conversation) in enumerate(labelled):
                said: set[str] = set()
                try:
                    line = encode(labels | layout(conversation, said) | self.constants)
                except Unfit as cause:
                    unfit.append((at, labels["doc_id"], str(cause)))
                    continue
                sizes.append(file.write(line) + file.write(b"\n"))
                remarks.update(sorted(said))
        return Part(np.array(sizes, dtype=np.int64), unfit, remarks)


def labels_in(rows: pa.Table) -> list[Entry]:
    """A config that is a query may lack these columns."""
    columns = [
        rows[name].cast(pa.string()).to_pylist() if name in rows.column_names else [""] * len(rows)
        for name in LABELS
    ]
    return [dict(zip(LABELS, values, strict=True)) for values in zip(*columns, strict=True)]


def conversations_of(rows: pa.Table, group: RowGroup) -> list[Conversation]:
    try:
        return conversations_in(rows)
    except msgspec.ValidationError as error:
        raise CurateError(
            f"{group.path} holds no conversations in the columns `messages` and `tools` "
            f"({error}). Choose another config with --config."
        ) from error
