"""export.json: what a converted folder holds, and which build it came from."""

from pathlib import Path
from typing import Literal

import msgspec

from curate.output_names import RECEIPT

SKIPPED_NAME = "skipped.csv"


class Receipt(msgspec.Struct):
    generator: Literal["curate"]
    curate_version: str
    build_id: str
    format: str
    config: str
    rows: dict[str, int]  # by split
    n_skipped: int
    notes: list[str]
    files: dict[str, str]  # the SHA-256 of each

    def write(self, folder: Path) -> None:
        (folder / RECEIPT).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def read_receipt(folder: Path) -> Receipt | None:
    try:
        return msgspec.json.decode((folder / RECEIPT).read_bytes(), type=Receipt)
    except (FileNotFoundError, IsADirectoryError, msgspec.DecodeError):
        return None
