"""What a screen reads of a conversation, and whether its router sends that to the judge."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from curate.conversation import Conversation
from curate.runtime.patterns import compiled, first_match

if TYPE_CHECKING:  # workers would take a fifth of a second to import the recipe
    from curate.recipe.judging import Screen

_FIELD_OF_ROLE = {
    "system": "system",
    "user": "prompt",
    "assistant": "answer",
    "tool": "tool_results",
}
_ALL_ROUTED = ""  # stands for the phrase where there is no router


class Router(NamedTuple):
    fields: Sequence[str]
    patterns: list[str]

    @classmethod
    def of(cls, screen: "Screen") -> "Router":
        return cls(screen.fields, list(screen.router.values()))

    def route(self, conversations: Sequence[Conversation]) -> list[str | None]:
        """For each, the phrase that sends it to the judge, or None."""
        return self.route_texts(
            ["\n\n".join(text for _, text in passages(c, self.fields)) for c in conversations]
        )

    def route_texts(self, texts: Sequence[str]) -> list[str | None]:
        if not self.patterns:
            return [_ALL_ROUTED] * len(texts)
        pattern = _any_of(self.patterns)
        return [first_match(pattern, text.encode()) for text in texts]

    def hits(self, texts: Sequence[str]) -> list[list[range]]:
        """For each text, where the router matches."""
        find = compiled(_any_of(self.patterns)).finditer
        return [[range(*found.span()) for found in find(text)] for text in texts]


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


def _any_of(patterns: list[str]) -> str:
    return "(?i)" + "|".join(f"(?:{pattern})" for pattern in patterns)
