"""Forbidden names and control tokens, sought in all of a conversation's text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from curate.conversation import Conversation, Message
from curate.errors import CurateError
from curate.recipe.model import Recipe
from curate.runtime.patterns import first_match

_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)")


class Findings(NamedTuple):
    forbidden_name: str | None
    control_token: str | None


@dataclass(frozen=True)
class TextRules:
    """RE2 patterns. None turns a rule off."""

    name_pattern: str | None
    token_pattern: str | None

    def search(self, conversation: Conversation) -> Findings:
        names, tokens = self.name_pattern, self.token_pattern
        text = _searched_text(conversation) if names or tokens else b""
        return Findings(names and first_match(names, text), tokens and first_match(tokens, text))

    def search_strings(self, strings: list[str]) -> list[Findings]:
        return [self.search(Conversation([Message("user", text)])) for text in strings]

    def check_prompts(self, prompts: list[str]) -> None:
        for found in self.search_strings(prompts):
            if word := found.forbidden_name or found.control_token:
                raise CurateError(
                    f'a prompt holds "{word}", so every document that drew it would be dropped. '
                    "Reword it."
                )


def text_rules(recipe: Recipe, control_tokens: Iterable[str]) -> TextRules:
    tokens = sorted(token for token in control_tokens if token.strip())
    return TextRules(
        name_pattern=_name_pattern(recipe.rules.forbidden_names),
        token_pattern="|".join(map(re.escape, tokens)) or None,
    )


def _searched_text(conversation: Conversation) -> bytes:
    messages = conversation.messages
    calls = [call for message in messages for call in message.tool_calls or ()]
    tools = [tool.function for tool in conversation.tools or ()]
    texts = [text for m in messages for text in (m.content, m.name, m.tool_call_id)]
    texts += [text for call in calls for text in (call.id, call.function.name)]
    texts += [text for tool in tools for text in (tool.name, tool.description)]
    texts += [message.reasoning_content for message in messages]
    in_json = [call.function.arguments for call in calls] + [tool.parameters for tool in tools]
    in_json += [m.content for m in messages if m.role == "tool" and "\\" in m.content]
    # Escapes are blanked, or the n of "\nOpenAI" would hide the start of the word.
    texts += [_ESCAPE.sub("\0", text) if "\\" in text else text for text in in_json if text]
    return b"\0".join([text.encode() for text in texts if text])


def _name_pattern(names: list[str]) -> str | None:
    """Whole words in any case. A digit may follow, as the start of a version number."""

    def is_word(character: str) -> bool:
        return character.isascii() and character.isalnum()

    alternatives = [
        (r"\b" * is_word(name[0])) + re.escape(name) + (r"(?:\d|\b)" * is_word(name[-1]))
        for name in names
    ]
    return f"(?i){'|'.join(alternatives)}" if names else None
