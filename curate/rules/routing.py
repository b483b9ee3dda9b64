"""What a screen reads of a conversation, and whether its router sends that to the judge."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from curate.conversation import Conversation
from curate.recipe.judging import Screen, ScreenField
from curate.runtime.database import query_arrow

_FIELD_OF_ROLE = {
    "system": "system",
    "user": "prompt",
    "assistant": "answer",
    "tool": "tool_results",
}
# Past about this size RE2's automaton outgrows its cache: one pass then takes five times as long
# as two.
_GROUP_CHARS = 17_000
_ALL_ROUTED = ""  # stands for the phrase where there is no router


class Router(NamedTuple):
    fields: list[ScreenField]
    patterns: list[str]

    @classmethod
    def of(cls, screen: Screen) -> "Router":
        return cls(screen.fields, list(screen.router.values()))

    def route(self, conversations: Sequence[Conversation]) -> list[str | None]:
        """For each, the phrase that sends it to the judge, or None."""
        return self.route_texts(
            ["\n\n".join(text for _, text in passages(c, self.fields)) for c in conversations]
        )

    def route_texts(self, texts: Sequence[str]) -> list[str | None]:
        if not self.patterns:
            return [_ALL_ROUTED] * len(texts)
        table = _table(texts)
        phrases: list[str | None] = [None] * len(texts)
        for group in _groups(self.patterns):
            rows = query_arrow("router_phrases", table, pattern=_any_of(group))
            phrases = [earlier or found for earlier, (found,) in zip(phrases, rows, strict=True)]
        return phrases

    def hits(self, texts: Sequence[str]) -> list[list[range]]:
        """For each text, where the router matches."""
        rows = query_arrow("router_hits", _table(texts), pattern=_any_of(self.patterns))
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


def _groups(patterns: list[str]) -> Iterator[list[str]]:
    group: list[str] = []
    for pattern in patterns:
        if group and sum(map(len, group)) + len(pattern) > _GROUP_CHARS:
            yield group
            group = []
        group.append(pattern)
    yield group


def _any_of(patterns: list[str]) -> str:
    return "(?i)" + "|".join(f"(?:{pattern})" for pattern in patterns)


def _table(texts: Sequence[str]) -> pa.Table:
    return pa.table({"text": pa.array(texts, pa.large_string())})


def _spans(lengths: list[int]) -> Iterator[range]:
    """`lengths` are those of the text between hits and of the hits, in turn."""
    end = 0
    for gap, hit in zip(lengths[::2], lengths[1::2], strict=False):
        end += gap + hit
        yield range(end - hit, end)
