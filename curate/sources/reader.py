"""From one file to its documents."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from curate.conversation import Conversation
from curate.errors import CurateError
from curate.runtime.keys import file_signature, short_digest
from curate.sources.containers import Container, open_container, suffix_of
from curate.sources.containers.delimited import Delimited, with_numbers
from curate.sources.containers.streams import Stream
from curate.sources.dialects.plain import PlainRows
from curate.sources.logs.database import write_ahead_log
from curate.sources.logs.log import Log, Window
from curate.sources.opening import decodable, open_file
from curate.sources.reading import Document, Reading
from curate.sources.record import (
    MALFORMED,
    BadFile,
    BadRecord,
    Block,
    Locator,
    StrayFile,
    decode_record,
    refusal,
)

Row = tuple[Locator, Document | BadRecord | None]
MAX_BAD_ROWS_IN_A_RUN = 100_000


@dataclass(frozen=True)
class SourceFile:
    """One file as it was when the build began, and the way that a source reads it."""

    path: Path
    name: str  # the `source_file` of its rows
    reading: Reading
    is_named: bool  # rather than found in a folder or by a glob
    signature: tuple[int, ...]
    stored_in: Path | None = None  # where the scan put its conversations, if it kept them
    scanned_as: str | None = None  # its key then, as its name may have been redacted since

    @classmethod
    def at(cls, path: Path, name: str, reading: Reading, *, is_named: bool) -> "SourceFile":
        signature = file_signature(path)
        if suffix_of(path.name) == "db":
            with suppress(FileNotFoundError):
                signature += file_signature(write_ahead_log(path))
        return cls(path, name, reading, is_named, signature)

    @property
    def n_bytes(self) -> int:
        return self.signature[0]

    @property
    def is_database(self) -> bool:
        return suffix_of(self.path.name) == "db"

    @property
    def is_compressed(self) -> bool:
        return not self.name.lower().endswith(suffix_of(self.name) or "")

    @cached_property
    def key(self) -> str:
        if self.scanned_as:
            return self.scanned_as
        name = self.reading.steps.redact and self.name  # which the scan then redacts too
        return short_digest(
            os.fsencode(self.path), self.signature, self.reading.key, self.is_named, name
        )

    def blocks(self, block_bytes: int) -> Iterator[Block | None]:
        """None stands for the whole file."""
        # Parquet unpacks to several times its size.
        if self.n_bytes * (4 if suffix_of(self.path.name) == "parquet" else 1) <= block_bytes:
            yield None
            return
        with self._explained():
            reader = self.open()
            yield from [None] if isinstance(reader, StrayFile) else reader.blocks(block_bytes)

    def read(self, block: Block | None) -> Iterator[Row]:
        """Every row of a block. A blank one is None."""
        with self._explained():
            reader = self.open()
            if isinstance(reader, Log):
                rows = self._windows(reader, block)
            elif isinstance(reader, StrayFile):
                rows = iter([(Locator(1, 0, 0), reader)])
            else:
                rows = self._rows(reader, block)
            n_bad = 0
            for locator, row in rows:
                n_bad = 0 if type(row) is Document else n_bad + 1
                if n_bad > MAX_BAD_ROWS_IN_A_RUN:
                    raise BadFile(
                        f"over {MAX_BAD_ROWS_IN_A_RUN:,} rows in a run are blank or unreadable "
                        f"({row or 'the last is blank'}). Repair the file, or leave it out"
                    )
                yield locator, row
        # The scan keeps the text of a log, so its agent may go on writing.
        if not isinstance(reader, Log):
            self.check_unchanged()

    def fetch(self, locators: Sequence[Locator]) -> Iterator[Conversation]:
        """Rows that the scan found readable."""
        if self.stored_in:
            yield from map(Conversation.unpacked, Stream(self.stored_in).pieces(locators))
            return
        self.check_unchanged()
        with self._explained():
            container = open_container(self.path, self.reading.used_columns)
            for document in map(self._row_reader(container), container.fetch(locators)):
                yield document.conversation
        self.check_unchanged()

    def is_seekable(self) -> bool:
        with self._explained():
            return bool(self.stored_in) or open_container(self.path, None).is_seekable

    def records(self) -> Iterator[Any]:
        """The rows that can be decoded, with all of their fields. A log has none."""
        with self._explained():
            if not isinstance(reader := self.open(), Log) and not self.is_database:
                with suppress(*((BadFile,) if isinstance(reader, StrayFile) else ())):
                    yield from decodable(open_container(self.path, None), MAX_BAD_ROWS_IN_A_RUN)

    def open(self) -> Container | Log | StrayFile:
        return open_file(self.path, self.reading, is_named=self.is_named)

    def has_changed(self) -> bool:
        if self.stored_in or self.is_database:
            return False
        return not self.path.exists() or file_signature(self.path) != self.signature

    def check_unchanged(self) -> None:
        if self.has_changed():
            raise CurateError(
                f"{self.path} was changed or removed during the build. Run the build again once "
                "nothing writes to it."
            )

    def _rows(self, container: Container, block: Block | None) -> Iterator[Row]:
        read = self._row_reader(container)
        has_bare_numbers = isinstance(container, Delimited) and self.reading.carry
        for locator, row in container.read(block):
            document: Document | BadRecord | None
            try:
                document = None if row is None else read(row)
            except MALFORMED as error:
                document = refusal(error)
            if has_bare_numbers and type(document) is Document:
                document = replace(document, carried=with_numbers(document.carried or {}))
            yield locator, document

    def _row_reader(self, container: Container) -> Callable[[Any], Document]:
        reading, decode, plain = self.reading, container.decode, PlainRows()

        def read_line(line: bytes) -> Document:
            if found := plain.read(line):
                return reading.of_plain_row(*found)
            plain.expect(record := decode(line))
            return reading.of_row(record)

        if decode is decode_record and reading.takes_plain_rows:
            return read_line
        return lambda row: reading.of_row(decode(row))

    def _windows(self, log: Log, block: Block | None) -> Iterator[Row]:
        for number, row in log.read(block):
            document: Document | BadRecord | None
            try:
                document = self.reading.of_window(row, log.name) if isinstance(row, Window) else row
            except MALFORMED as error:
                document = refusal(error)
            yield Locator(number, 0, 0), document

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with explaining_damage(self.path):
                yield
        except CurateError:
            self.check_unchanged()
            raise


@contextmanager
def explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise CurateError(f"There is no file {path}. Check the path.") from error
    except BadFile as error:
        raise CurateError(f"{path} cannot be read: {error}.") from error
    except Exception as error:  # each decompressor has an error class of its own
        raise CurateError(
            f"{path} cannot be read: {error}. If it is cut off or damaged, download or write it "
            "again."
        ) from error
