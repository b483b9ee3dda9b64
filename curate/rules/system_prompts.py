"""Give each conversation its system prompt. docs/rules.md has the table."""

import hashlib
import re
from dataclasses import dataclass
from itertools import takewhile

from msgspec.structs import replace

from curate.conversation import Conversation, Message

NO_PROMPT, OWN_PROMPT, FROM_USER_TURN = -1, -2, -3

# "You are a tutor" and "You are Ada" state a role. "You are given an array" does not.
_STATES_A_ROLE = re.compile(
    r"\s*(?i:you are|you['’]re|act as)(?: now)? (?:(?i:an?|the|my|acting as)\s|[A-Z][a-z])"
)


@dataclass(frozen=True)
class PromptPolicy:
    prompts: list[str]  # empty if the recipe assigns none
    none_share: float
    seed: int
    preambles: list[str]

    def apply(self, conversation: Conversation) -> tuple[Conversation, int]:
        """The conversation as it ships, and its `system_prompt_id`."""
        messages = list(conversation.messages)
        if any(message.role == "system" for message in messages):
            messages, prompt_id = _with_one_opening_prompt(messages), OWN_PROMPT
        elif any(message.role == "user" for message in messages):
            messages, prompt_id = self._assign(messages)
        else:
            prompt_id = NO_PROMPT
        return Conversation(messages, conversation.tools), prompt_id

    def _assign(self, messages: list[Message]) -> tuple[list[Message], int]:
        at, opening = next((at, m) for at, m in enumerate(messages) if m.role == "user")
        for preamble in sorted(self.preambles, key=len, reverse=True):
            if opening.content.startswith(preamble):
                question = opening.content.removeprefix(preamble)
                if not question.strip():
                    return messages, FROM_USER_TURN
                messages[at] = replace(opening, content=question)
                return [Message("system", preamble), *messages], FROM_USER_TURN
        if not self.prompts:
            return messages, NO_PROMPT
        if _STATES_A_ROLE.match(opening.content):
            return messages, FROM_USER_TURN
        draw = hashlib.md5(
            f"{self.seed}:{opening.content}".encode(), usedforsecurity=False
        ).digest()
        if int.from_bytes(draw[:8]) < self.none_share * 2**64:
            return messages, NO_PROMPT
        prompt_id = int.from_bytes(draw[8:]) % len(self.prompts)
        return [Message("system", self.prompts[prompt_id]), *messages], prompt_id


def _with_one_opening_prompt(messages: list[Message]) -> list[Message]:
    """A system and a developer message become one, since templates take only the first."""
    opening = list(takewhile(lambda message: message.role == "system", messages))
    if len(opening) < 2:
        return messages
    merged = Message("system", "\n\n".join(message.content for message in opening))
    return [merged, *messages[len(opening) :]]
