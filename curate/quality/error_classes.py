"""The one error class of a conversation, with its evidence. docs/traces.md has the order."""

import re
from collections.abc import Iterator, Sequence

from curate.conversation import Message
from curate.quality import phrases
from curate.quality.results import Failure
from curate.sources.dialects.turns import Turns

CLASSES = (
    "none",
    "tool_failure",
    "syntax_error",
    "reasoning_error",
    "safety_refusal",
    "timeout_stall",
)
_TAGS = {
    "unsafe": "safety_refusal",
    "timeout": "timeout_stall",
    "tool_error": "tool_failure",
    "syntax_error": "syntax_error",
    "hallucination": "reasoning_error",
    "reasoning_error": "reasoning_error",
}
# In an answer, a tag that marks an error starts a line or closes a sentence. XML is indented.
_TAG = re.compile(rf"(?:^|(?<=[.!:] ))<({'|'.join(_TAGS)}) ?/?>(?!\d+</)", re.M)
_STOPS = {
    **dict.fromkeys(["content_filter", "refusal"], "safety_refusal"),
    **dict.fromkeys(["length", "max_tokens", "incomplete", "aborted", "timeout"], "timeout_stall"),
    "error": "tool_failure",
}
_RANKS = {"safety_refusal": 0, "timeout_stall": 1, "tool_failure": 2, "syntax_error": 2}
_EVIDENCE_CHARS = 200


def classify(
    messages: Sequence[Message], turns: Turns, failures: Sequence[Failure]
) -> tuple[str, str]:
    """The class and its evidence, which is empty for `none`."""
    stated = [
        Failure(0, _STOPS[reason], f'a reply ended with "{reason}"')
        for reason in turns.stop_reasons
        if reason in _STOPS
    ]
    if turns.tool_problem:
        stated.append(Failure(0, "syntax_error", turns.tool_problem))
    found = [*reversed(failures), *stated, *_in_words(messages)]
    failure = min(found, key=lambda f: _RANKS.get(f.error_class, 3), default=_unfinished(messages))
    if not failure:
        return "none", ""
    place = f"message {failure.position}: " if failure.position else ""
    return failure.error_class, place + " ".join(failure.evidence.split())[:_EVIDENCE_CHARS]


def _in_words(messages: Sequence[Message]) -> Iterator[Failure]:
    for position, message in enumerate(messages, 1):
        text = message.content
        if message.role == "user":
            if words := phrases.jailbreak_in(text):
                yield Failure(position, "safety_refusal", f'a jailbreak: "{words}"')
        elif message.role == "tool":
            if (tag := _TAG.match(text)) and tag[1] != "tool_error":
                yield Failure(position, _TAGS[tag[1]], f"the tag {tag[0]}")
        elif message.role == "assistant":
            if words := phrases.refusal_in(text):
                yield Failure(position, "safety_refusal", f'a refusal: "{words}"')
            for part in (text, message.reasoning_content or ""):
                if "<" in part and (words := phrases.said(_TAG, part)):
                    yield Failure(position, _TAGS[words.strip("</ >")], f"the tag {words}")
                if words := phrases.admission_in(part):
                    yield Failure(position, "reasoning_error", f'an admitted mistake: "{words}"')
            if not text.strip() and not message.tool_calls:
                yield Failure(position, "timeout_stall", "an empty reply")


def _unfinished(messages: Sequence[Message]) -> Failure | None:
    """A user may have the last word, once there has been an answer."""
    if messages and messages[-1].tool_calls:
        return Failure(len(messages), "timeout_stall", "the last call has no result")
    has_reply = any(message.role == "assistant" for message in messages)
    return None if has_reply else Failure(0, "timeout_stall", "there is no reply")
