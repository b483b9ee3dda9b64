"""A container is a file format: it splits a file into blocks, and blocks into records."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from curate.sources.containers.jsonl import JsonLines
from curate.sources.containers.parquet import Parquet
from curate.sources.record import Locator, Record

_JSONL_SUFFIXES = [
    name + packing for name in (".jsonl", ".ndjson") for packing in ("", ".gz", ".zst", ".zstd")
]
DATA_SUFFIXES = (*_JSONL_SUFFIXES, ".parquet")


class Container(Protocol):
    # Whether one record can be fetched without reading those around it.
    is_seekable: bool

    def blocks(self, block_bytes: int) -> list[range]:
        """Parts of the file that can be read apart from each other, in order."""

    def read(self, block: range) -> Iterator[tuple[Locator, Any]]:
        """Every row of a block, counted from 1 within it. A blank line is None."""

    def fetch(self, locators: Sequence[Locator]) -> Iterator[Any]:
        """The rows at these places, which are in file order."""

    def decode(self, row: Any) -> Record:
        """The record in a row that `read` or `fetch` gave. Raises BadRecord."""


def open_container(path: Path, columns: Sequence[str] | None) -> Container:
    """`columns` names those that will be used; a container may leave out the others."""
    return Parquet(path, columns) if path.name.lower().endswith(".parquet") else JsonLines(path)
