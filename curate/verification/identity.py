"""Undo the system prompt that a build gave a document, to see whether its doc_id fits its text."""

from msgspec.structs import replace

from curate.conversation import Conversation
from curate.rules.system_prompts import FROM_USER_TURN, NO_PROMPT, OWN_PROMPT


def identity_fault(
    shipped: Conversation, doc_id: str, prompt_id: int | None, prompts: list[str]
) -> str | None:
    opening = _opening_prompt(shipped)
    as_read = shipped
    if prompt_id is None or not FROM_USER_TURN <= prompt_id < len(prompts):
        return f"system_prompt_id is {prompt_id}, which stands for no prompt of this build"
    if prompt_id >= 0:
        if opening != prompts[prompt_id]:
            return f"does not open with the manifest's system prompt {prompt_id}"
        as_read = replace(shipped, messages=shipped.messages[1:])
    elif prompt_id == FROM_USER_TURN:
        as_read = _with_preamble_put_back(shipped, opening) if opening else shipped
    elif any(m.role == "system" for m in shipped.messages) == (prompt_id == NO_PROMPT):
        return f"system_prompt_id is {prompt_id}, which does not fit its system messages"
    if as_read.doc_id() != doc_id and not may_be_joined(shipped, prompt_id):
        return "its text has changed: doc_id is not the hash of it"
    return None


def may_be_joined(shipped: Conversation, prompt_id: int | None) -> bool:
    """Whether its prompt could be several messages joined, which nothing can take apart again."""
    return prompt_id == OWN_PROMPT and "\n\n" in _opening_prompt(shipped)


def _opening_prompt(shipped: Conversation) -> str:
    return next((m.content for m in shipped.messages[:1] if m.role == "system"), "")


def _with_preamble_put_back(shipped: Conversation, preamble: str) -> Conversation:
    messages = shipped.messages[1:]
    for at, message in enumerate(messages):
        if message.role == "user":
            messages[at] = replace(message, content=preamble + message.content)
            break
    return replace(shipped, messages=messages)
