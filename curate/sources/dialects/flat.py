"""Rows that hold one exchange in plain columns, which the recipe names."""

from collections.abc import Mapping

from curate.conversation import Conversation, Message
from curate.sources.dialects.text import as_text, split_reasoning
from curate.sources.record import Record


def read(record: Record, columns: Mapping[str, str]) -> Conversation:
    text = {part: as_text(record.get(column)) for part, column in columns.items()}
    messages = [
        Message("user", text["prompt"]),
        Message("assistant", *split_reasoning(text["answer"], text.get("reasoning", ""))),
    ]
    if text.get("system", "").strip():
        messages.insert(0, Message("system", text["system"]))
    return Conversation(messages)
