"""What a snapshot records so that any row's text can be fetched, rendered and counted later.

These types are stored. A field may be added with a default, but none may change.
"""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from curate.conversation import Tool
from curate.rules.system_prompts import PromptPolicy
from curate.runtime.keys import short_digest
from curate.runtime.workspace import Workspace
from curate.sources.dialects.layouts import Layout
from curate.sources.reader import SourceFile
from curate.sources.reading import Reading
from curate.tokens.template import ChatTemplate


class Counting(Struct):
    template: ChatTemplate
    prompts: PromptPolicy
    tokenizer_folder: bytes
    tokenizer_sha256: str
    reference_only: bool  # whether the spot check found the fast counter wrong


class SourceOrigin(Struct):
    columns: dict[str, tuple[str, ...]]
    tools: list[Tool] | None
    tool_tags: bool
    counting: Counting | None  # agents' traces are not rendered

    @classmethod
    def of(cls, reading: Reading, counting: Counting | None) -> "SourceOrigin":
        return cls(reading.columns._asdict(), reading.tools, reading.tool_tags, counting)

    @classmethod
    def unpacked(cls, packed: bytes) -> "SourceOrigin":
        return msgspec.msgpack.decode(packed, type=cls)

    @property
    def reading(self) -> Reading:
        return Reading(Layout(**self.columns), tools=self.tools, tool_tags=self.tool_tags)


class FileOrigin(Struct):
    key: str
    path: bytes
    name: str
    signature: tuple[int, ...]
    stored_in: str | None  # a file among the workspace's scans

    @classmethod
    def of(cls, file: SourceFile) -> "FileOrigin":
        stored_in = file.stored_in.name if file.stored_in else None
        # A redacted file is never read again, and its path may hold what was removed.
        path = b"" if file.reading.steps.redact else os.fsencode(file.path)
        return cls(file.key, path, file.name, file.signature, stored_in)

    @classmethod
    def unpacked(cls, packed: bytes) -> "FileOrigin":
        return msgspec.msgpack.decode(packed, type=cls)

    def file(self, reading: Reading, workspace: Workspace) -> SourceFile:
        stored_in = workspace.facts / self.stored_in if self.stored_in else None
        path = Path(os.fsdecode(self.path))
        return SourceFile(path, self.name, reading, True, self.signature, stored_in, self.key)


def path_key(path: Path) -> str:
    return short_digest(os.fsencode(os.path.realpath(path)))
