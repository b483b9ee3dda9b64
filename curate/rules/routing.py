"""What a screen reads of a conversation, and whether its router sends that to the judge."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from curate.conversation import Conversation
from curate.recipe.judging import ScreenField
from curate.runtime.database import query_arrow

_FIELD_OF_ROLE = {
    "system": "system",
    "user": "prompt",
    "assistant": "answer",
    "tool": "tool_results",
}
_ALL_ROUTED = ""  # stands for the phrase where there is no router


class Router(NamedTuple):
    fields: list[ScreenField]
    pattern: str | None

    def route(self, conversations: Sequence[Conversation]) -> list[str | None]:
        """For each, the phrase that sends it to the judge, or None."""
        return self.route_texts(
            ["\n\n".join(text for _, text in passages(c, self.fields)) for c in conversations]
        )

    def route_texts(self, texts: Sequence[str]) -> list[str | None]:
        if self.pattern is None:
            return [_ALL_ROUTED] * len(texts)
        rows = query_arrow("router_phrases", _table(texts), pattern=self.pattern)
        return [phrase for (phrase,) in rows]

    def hits(self, texts: Sequence[str]) -> list[list[range]]:
        """For each text, where the router matches."""
        rows = query_arrow("router_hits", _table(texts), pattern=self.pattern)
        return [list(_spans(lengths)) for (lengths,) in rows]


def passages(conversation: Conversation, fields: Sequence[str]) -> list[tuple[str, str]]:
    """Each field's text, in the order of the conversation."""
    found = []
    for message in conversation.messages:
        if message.reasoning_content:
            found.append(("reasoning", message.reasoning_content))
        found.append((_FIELD_OF_ROLE[message.role], message.content))
        if message.tool_calls and "tool_calls" in fields:
            calls = (f"{c.function.name}({c.function.arguments})" for c in message.tool_calls)
            found.append(("tool_calls", "\n".join(calls)))
    return [(field, text) for field, text in found if text and field in fields]


def _table(texts: Sequence[str]) -> pa.Table:
    return pa.table({"text": pa.array(texts, pa.large_string())})


def _spans(lengths: list[int]) -> Iterator[range]:
    """`lengths` are those of the text between hits and of the hits, in turn."""
    end = 0
    for gap, hit in zip(lengths[::2], lengths[1::2], strict=False):
        end += gap + hit
        yield range(end - hit, end)
