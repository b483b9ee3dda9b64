"""How a source turns a record into a document."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from curate.conversation import Conversation, Tool
from curate.quality import SCORE_COLUMNS
from curate.redaction.policy import Policy
from curate.runtime.keys import cache_key, short_digest
from curate.sources.dialects import layouts, row, tags
from curate.sources.dialects.fields import pick, steps
from curate.sources.dialects.layouts import Layout
from curate.sources.dialects.plain import OWN_FIELDS, PlainRow
from curate.sources.dialects.text import as_text
from curate.sources.dialects.turns import Turns
from curate.sources.logs.log import Window
from curate.sources.record import BadRecord, Record

if TYPE_CHECKING:
    from curate.redaction.ollama import Ollama

_encode = msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode


class Document(msgspec.Struct, gc=False):
    conversation: Conversation
    doc_id: str
    turns: Turns  # for what was noticed while reading
    carried: dict[str, str] | None  # each value as JSON
    header: Record  # the row, or what a log says of the session
    dialect: str
    window: Window | None  # set if it is from an agent's log
    session_id: str | None = None
    session_key: str | None = None  # the same in each store that holds the session
    redactions: dict[str, int] | None = None
    is_fully_redacted: bool = True  # False if a model that should have read it failed


@dataclass(frozen=True)
class Steps:
    """What the scan does to each document."""

    redact: Policy | None = None
    ollama: "Ollama | None" = None
    score: bool = False
    finds_ids: bool = False  # whether a row's `session_id` or `id` counts as a session's
    only_session: str = ""  # how the ids to read start or end

    def __bool__(self) -> bool:
        return bool(self.redact or self.score)


@dataclass(frozen=True)
class Reading:
    columns: Layout = field(default_factory=Layout)
    carry: dict[str, str] = field(default_factory=dict)
    tools: list[Tool] | None = None
    tool_tags: bool = True
    steps: Steps = field(default_factory=Steps)

    @cached_property
    def key(self) -> str:
        return cache_key(self.columns, self.carry, self.tools, self.tool_tags, self.steps)

    @property
    def added(self) -> list[str]:
        """The columns that this source adds to the facts."""
        return [*self.carry, *SCORE_COLUMNS * self.steps.score]

    @cached_property
    def names_the_turns(self) -> bool:
        return bool(self.columns.messages or self.columns.prompt)

    @property
    def takes_plain_rows(self) -> bool:
        carries_turns = any(steps(path)[0] in OWN_FIELDS for path in self.carry.values())
        return not (any(self.columns) or carries_turns or self.steps or self.steps.finds_ids)

    @cached_property
    def used_columns(self) -> list[str]:
        """The top-level fields that are read of a row that has the first of them."""
        named = [path for paths in (*self.columns, self.carry.values()) for path in paths]
        usual = () if self.names_the_turns else (*layouts.WITH_MESSAGES, "session_id", "id")
        return [*usual, *(name for path in named for name in (steps(path)[0], path))]

    def of_row(self, value: Any) -> Document:
        record = as_record(value)
        layout = self.layout_of(record)
        turns = row.read(record, layout, self.columns)
        is_export = layouts.EXPORT_MARK in record
        if self.tool_tags and not is_export:  # what an export holds as text is text
            tags.read(turns)
        dialect = "curate export" if is_export else layouts.name_of(layout, turns.dialects)
        if type(value) is list:
            dialect += " in a bare list"
        return self._document(turns, record, dialect)

    def of_plain_row(self, turns: Turns, plain: PlainRow) -> Document:
        if self.tool_tags:
            tags.read(turns)
        dialect = ", ".join(turns.dialects) or layouts.USUAL_NAME
        return self._document(turns, plain.other_fields() if self.carry else {}, dialect)

    def of_window(self, window: Window, log_name: str) -> Document:
        turns = window.turns
        # A log has calls of its own. Only one that a model wrote in tags has none.
        if self.tool_tags and any(message.role == "tool" for message in turns.messages):
            tags.read(turns)
        session_id = None if window.session_id is None else as_text(window.session_id)
        prompts = (message.content for message in turns.messages if message.role == "user")
        opening = next(prompts, "").partition("\n\n")[0][:80]
        key = None
        if session_id and window.has_unique_id:
            key = f"{short_digest(session_id)}:{short_digest(session_id, opening)}"
        return replace(
            self._document(turns, window.header, log_name),
            window=window,
            session_id=session_id,
            session_key=key,
        )

    def layout_of(self, record: Record) -> Layout:
        if self.names_the_turns:
            return self.columns
        layout = layouts.recognise(record, has_reasoning=bool(self.columns.reasoning))
        return layout._replace(**self._given) if self._given else layout

    @cached_property
    def _given(self) -> dict[str, Any]:
        return {part: paths for part, paths in self.columns._asdict().items() if paths}

    def _document(self, turns: Turns, record: Record, dialect: str) -> Document:
        turns.link_calls()
        conversation = Conversation(turns.messages, turns.tools or self.tools)
        carried = None
        if self.carry:
            values = ((name, pick(record, path)) for name, path in self.carry.items())
            carried = {name: _encode(value).decode() for name, value in values}
        return Document(conversation, conversation.doc_id(), turns, carried, record, dialect, None)


def as_record(value: Any) -> Record:
    if type(value) is dict:
        return value
    if layouts.holds_messages(value):
        return {"messages": value}
    if type(value) is str and value.startswith("<|start|>"):
        return {"text": value}
    raise BadRecord("the row is neither a JSON object nor a list of messages")
