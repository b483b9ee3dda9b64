"""Convert one row group into a part, from which the shards are then cut."""

import hashlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec
import pyarrow as pa
import xxhash

from curate.conversation import TEXT_SCHEMA, Conversation, conversations_in
from curate.conversion.layouts import LAYOUTS
from curate.conversion.objects import Entry, Unfit
from curate.conversion.row_group import RowGroup
from curate.errors import CurateError

LABELS = ["doc_id", "source"]


class Part(NamedTuple):
    sizes: list[int]  # the bytes of each row that it holds
    unfit: list[tuple[int, str | None, str]]  # the row in its group, the doc_id and the cause
    remarks: dict[str, int]


class Writer(Protocol):
    def write(self, group: RowGroup, path: Path) -> Part: ...


def make_part(task: tuple[Writer, RowGroup, Path]) -> Part:
    """One that a killed run finished is reused, if it is as its note says."""
    writer, group, path = task
    note = path.with_suffix(".note")
    with suppress(FileNotFoundError, msgspec.DecodeError):
        checksum, part = msgspec.json.decode(note.read_bytes(), type=tuple[str, Part])
        if checksum == _checksum(path):
            return part
    path.touch()
    part = writer.write(group, path)
    note.write_bytes(msgspec.json.encode((_checksum(path), part)))
    return part


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


class Lines(NamedTuple):
    format: str
    constants: Entry  # fields for every row

    def write(self, group: RowGroup, path: Path) -> Part:
        rows = group.read([*LABELS, *TEXT_SCHEMA.names])
        layout, encode = LAYOUTS[self.format], msgspec.json.Encoder().encode
        sizes, unfit, remarks = [], [], Counter[str]()
        with path.open("wb", buffering=1 << 20) as file:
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
        return Part(sizes, unfit, remarks)


def labels_in(rows: pa.Table) -> list[Entry]:
    """A config that is a query may lack these columns, or hold other values than text."""
    columns = [
        [value if value is None else str(value) for value in rows[name].to_pylist()]
        if name in rows.column_names
        else [""] * len(rows)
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
