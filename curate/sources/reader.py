"""A container and a dialect together: from one file to its conversations."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from curate.conversation import Conversation
from curate.errors import CurateError
from curate.runtime.keys import cache_key, file_signature
from curate.sources.containers import Container, open_container
from curate.sources.dialects import flat, openai_chat
from curate.sources.dialects.tools import ToolReader
from curate.sources.record import BadRecord, Locator, Record


class Document(NamedTuple):
    conversation: Conversation
    doc_id: str
    tool_problem: str | None


@dataclass(frozen=True)
class SourceFile:
    """One file as it was when the build began, and the way that a source reads it."""

    path: Path
    name: str  # the `source_file` of its rows
    columns: dict[str, str] | None
    n_bytes: int
    signature: tuple[int, ...]

    @classmethod
    def at(cls, path: Path, name: str, columns: dict[str, str] | None) -> "SourceFile":
        return cls(path, name, columns, path.stat().st_size, file_signature(path))

    @cached_property
    def key(self) -> str:
        return cache_key(self.path, self.signature, self.columns)

    @contextmanager
    def opened(self, *, all_columns: bool = False) -> Iterator[Container]:
        """Whatever is read inside the block is known to come from the unchanged file."""
        used = list(self.columns.values()) if self.columns else openai_chat.COLUMNS
        self.check_unchanged()
        try:
            with explaining_damage(self.path):
                yield open_container(self.path, None if all_columns else used)
        except CurateError:
            self.check_unchanged()
            raise
        self.check_unchanged()

    def read(self, block: range) -> Iterator[tuple[Locator, Document | BadRecord | None]]:
        """Every row of a block. A blank line is None."""
        with self.opened() as container:
            for locator, row in container.read(block):
                yield locator, None if row is None else self._document(container, row)

    def fetch(self, locators: Sequence[Locator]) -> Iterator[Conversation]:
        """Rows that the scan found readable."""
        with self.opened() as container:
            for row in container.fetch(locators):
                yield self._conversation(container.decode(row), ToolReader())

    def _document(self, container: Container, row: Any) -> Document | BadRecord:
        tools = ToolReader()
        try:
            conversation = self._conversation(container.decode(row), tools)
            return Document(conversation, conversation.doc_id(), tools.problem)
        except BadRecord as refusal:
            return refusal
        except UnicodeEncodeError:
            return BadRecord("the text holds half of a surrogate pair, which is not Unicode")
        except UnicodeDecodeError:
            return BadRecord("a binary value is not UTF-8 text")
        except RecursionError:
            return BadRecord("the JSON is nested too deeply")

    def _conversation(self, record: Record, tools: ToolReader) -> Conversation:
        return flat.read(record, self.columns) if self.columns else openai_chat.read(record, tools)

    def check_unchanged(self) -> None:
        if not self.path.exists() or file_signature(self.path) != self.signature:
            raise CurateError(
                f"{self.path} was changed or removed during the build. Run the build again once "
                "nothing writes to it."
            )


@contextmanager
def explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise CurateError(f"There is no file {path}. Check the path.") from error
    except Exception as error:  # each decompressor has an error class of its own
        raise CurateError(
            f"{path} cannot be read: {error}. If it is cut off or damaged, download or write it "
            "again."
        ) from error
