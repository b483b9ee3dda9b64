"""export.json: what a converted folder holds, and which build it came from."""

from pathlib import Path
from typing import Literal

import msgspec

FILE_NAME = "export.json"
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
        (folder / FILE_NAME).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def has_receipt(folder: Path) -> bool:
    """Told by its first field, since a user's file of that name may be large."""
    if not (path := folder / FILE_NAME).is_file():
        return False
    with path.open("rb") as file:
        return b'"generator": "curate"' in file.read(50)


def read_receipt(folder: Path) -> Receipt | None:
    try:
        return msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=Receipt)
    except (FileNotFoundError, IsADirectoryError, msgspec.DecodeError):
        return None
