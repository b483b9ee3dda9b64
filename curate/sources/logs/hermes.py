"""Hermes Agent's messages, which are alike in all of its stores."""

from collections.abc import Sequence

from curate.sources.dialects import row
from curate.sources.dialects.text import as_text
from curate.sources.dialects.tools import objects
from curate.sources.dialects.turns import Turns, joined
from curate.sources.logs.log import Window, decode_stored, new_turns, worth_keeping
from curate.sources.record import Record

_ENCODED = "\0json:"
_SUMMARY = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:")
_MERGED_SUMMARY = "[PRIOR CONTEXT"
# What tells a reply from others, and stays the same when a compaction copies it.
Mark = tuple[str, ...]


def windows(session: Record, messages: list[Record], kept: Sequence[Mark] = ()) -> list[Window]:
    """`kept` are the replies in the child that continues this session, if a compaction made one."""
    session_id = session.get("session_id") or session.get("id")
    parts = _contexts([m for m in messages if m.get("active") != 0 or m.get("compacted")])
    later = [*(marks_after_summary(part) for part in parts[1:]), kept]
    found = [
        (0, Window(_turns(session, _without(marks, part)), session_id, session))
        for part, marks in zip(parts, later, strict=True)
    ]
    return [window for _, window in worth_keeping(found)]


def has_summary(messages: list[Record]) -> bool:
    return any(map(_holds_summary, messages))


def marks_after_summary(messages: list[Record]) -> list[Mark]:
    start = next((at for at, message in enumerate(messages) if _holds_summary(message)), 0)
    return [_mark(message) for message in messages[start:] if _is_reply(message)]


def _contexts(messages: list[Record]) -> list[list[Record]]:
    """Each compaction in place appends the opening turns again, a summary, and the last turns."""
    n_old = sum(message.get("active") == 0 for message in messages)
    if not n_old:
        return [messages]
    starts, seen = [0], set()
    for at, message in enumerate(messages[:n_old]):
        if _holds_summary(message) and (text := as_text(message.get("content"))) not in seen:
            seen.add(text)
            if (start := at - _opening_length(messages[starts[-1] : at])) > starts[-1]:
                starts.append(start)
    stops = [*starts[1:], n_old]
    return [*(messages[a:b] for a, b in zip(starts, stops, strict=True)), messages[n_old:]]


def _opening_length(messages: list[Record]) -> int:
    """How many of the last messages are copies of the first."""
    marks = [_mark(message) for message in messages]
    lengths = range(min(20, len(marks) // 2), 0, -1)
    return next((length for length in lengths if marks[:length] == marks[-length:]), 0)


def _without(kept: Sequence[Mark], messages: list[Record]) -> list[Record]:
    """Up to the replies that the next context took over, which then count only there."""
    if not kept:
        return messages
    replies = [at for at, message in enumerate(messages) if _is_reply(message)]
    marks = [_mark(messages[at]) for at in replies]
    for length in range(min(len(marks), len(kept)), 0, -1):
        if marks[-length] == kept[0] and marks[-length:] == list(kept[:length]):
            cut = replies[-length]
            while cut and messages[cut - 1].get("role") == "user":
                cut -= 1
            return messages[:cut]
    return messages


def _mark(message: Record) -> Mark:
    """A compaction shortens results and arguments, but keeps the ids of calls."""
    calls = objects(message.get("tool_calls"), "tool_calls")
    ids = [message.get("tool_call_id"), *(call.get("id") for call in calls)]
    text = as_text(message.get("content"))
    if text.startswith(_MERGED_SUMMARY):
        text = text.partition("\n")[2].partition("\n\n[END OF PRIOR CONTEXT")[0]
    return (as_text(message.get("role")), *(map(as_text, ids) if any(ids) else [text]))


def _is_reply(message: Record) -> bool:
    return message.get("role") == "assistant" and not _is_summary(message)


def _holds_summary(message: Record) -> bool:
    content = message.get("content")
    return type(content) is str and content.startswith((*_SUMMARY, _MERGED_SUMMARY))


def _is_summary(message: Record) -> bool:
    content = message.get("content")
    return type(content) is str and content.startswith(_SUMMARY) and not message.get("tool_calls")


def _turns(session: Record, messages: list[Record]) -> Turns:
    turns = new_turns()
    turns.declare(session.get("tools"))
    if not messages or messages[0].get("role") != "system":
        turns.say("system", as_text(session.get("system_prompt")))
    for message in messages:
        if message.get("role") == "session_meta":
            turns.declare(message.get("tools"))
        else:
            row.read_entries([_as_sent(message)], turns)
    return turns


def _as_sent(message: Record) -> Record:
    content = message["content"] = message.get("api_content") or message.get("content")
    if type(content) is str and content.startswith(_ENCODED):
        content = message["content"] = decode_stored(content.removeprefix(_ENCODED))
    if type(content) is dict and content.get("_multimodal"):
        message["content"] = content.get("content")
    if message.get("role") == "assistant":
        if _is_summary(message):  # no reply of the model's, whichever role it was filed under
            return {"role": "user", "content": content}
        if message.get("codex_reasoning_items") and not message.get("reasoning"):
            items = objects(message["codex_reasoning_items"], "codex_reasoning_items")
            texts = (part.get("text") for item in items for part in item.get("summary") or ())
            message["reasoning"] = joined(*texts)
        if not as_text(message.get("reasoning_content")).strip():  # a space pads it for some APIs
            message["reasoning_content"] = None
    return message
