"""The patterns that sql/text_findings.sql looks for: names and control tokens."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from curate.conversation import Conversation, Message, text_table
from curate.errors import CurateError
from curate.runtime.database import query_arrow
from curate.runtime.patterns import compiled


class Findings(NamedTuple):
    forbidden_name: str | None
    control_token: str | None


@dataclass(frozen=True)
class TextRules:
    """RE2 patterns. None turns a rule off."""

    name_pattern: str | None = None
    token_pattern: str | None = None
    # Matches the packed bytes of every conversation in which the others could, and of few more.
    suspect_pattern: str | None = None

    def search(
        self, conversations: Sequence[Conversation], packed: Iterable[bytes] | None = None
    ) -> list[Findings]:
        """A caller that has packed them already spares that work."""
        findings = [Findings(None, None)] * len(conversations)
        if not self.suspect_pattern:
            return findings
        packed = packed or map(Conversation.packed, conversations)
        matches = map(compiled(self.suspect_pattern).search, packed)
        if suspects := [at for at, match in enumerate(matches) if match]:
            texts = text_table([conversations[at] for at in suspects])
            rows = query_arrow("text_findings", texts, **asdict(self))
            for at, row in zip(suspects, rows, strict=True):
                findings[at] = Findings(*row)
        return findings

    def search_strings(self, strings: list[str]) -> list[Findings]:
        return self.search([Conversation([Message("user", text)]) for text in strings])

    def check_prompts(self, prompts: list[str]) -> None:
        for found in self.search_strings(prompts):
            if word := found.forbidden_name or found.control_token:
                raise CurateError(
                    f'a prompt holds "{word}", so every document that drew it would be dropped. '
                    "Reword it."
                )


def text_rules(names: list[str], control_tokens: Iterable[str]) -> TextRules:
    """A name is a whole word in any case. A digit may follow, as the start of a version number."""
    tokens = [re.escape(token) for token in sorted(control_tokens) if token.strip()]
    # Only the query can tell where a word starts: an escape or a length may stand before it.
    ends = [f"(?i:{re.escape(name)})" + r"(?:\d|\b)" * _is_word(name[-1]) for name in names]
    words = [r"\b" * _is_word(name[0]) + end for name, end in zip(names, ends, strict=True)]
    return TextRules(*("|".join(patterns) or None for patterns in (words, tokens, ends + tokens)))


def _is_word(character: str) -> bool:
    return character.isascii() and character.isalnum()
