"""The patterns that sql/text_findings.sql looks for: names and control tokens."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import NamedTuple

import pyarrow as pa

from curate.conversation import Conversation, Message, text_table
from curate.errors import CurateError
from curate.recipe.model import Recipe
from curate.runtime.database import query_arrow


class Findings(NamedTuple):
    forbidden_name: str | None
    control_token: str | None


@dataclass(frozen=True)
class TextRules:
    """Regular expressions for DuckDB. None turns a rule off."""

    name_pattern: str | None
    token_pattern: str | None

    def search(self, texts: pa.Table) -> list[Findings]:
        """What each row of a `text_table` holds."""
        return [Findings(*row) for row in query_arrow("text_findings", texts, **asdict(self))]

    def search_strings(self, strings: list[str]) -> list[Findings]:
        return self.search(text_table([Conversation([Message("user", text)]) for text in strings]))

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


def _name_pattern(names: list[str]) -> str | None:
    """Whole words in any case. A digit may follow, as the start of a version number."""

    def is_word(character: str) -> bool:
        return character.isascii() and character.isalnum()

    alternatives = [
        (r"\b" * is_word(name[0])) + re.escape(name) + (r"(?:\d|\b)" * is_word(name[-1]))
        for name in names
    ]
    return f"(?i){'|'.join(alternatives)}" if names else None
