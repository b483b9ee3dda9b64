"""A message with a role and content: OpenAI's, and ShareGPT's `from` and `value`."""

from typing import Any

from curate.conversation import Role, ToolCall
from curate.sources.dialects import blocks, harmony, tags
from curate.sources.dialects.text import as_text, optional_text, split_reasoning
from curate.sources.dialects.tools import objects
from curate.sources.dialects.turns import Turns, joined
from curate.sources.record import BadRecord, Record

_SPELLINGS: dict[Role, tuple[str, ...]] = {
    "system": ("system", "developer"),
    "user": ("user", "human", "prompter"),
    "assistant": ("assistant", "gpt", "chatgpt", "model", "ai", "bot", "bing", "bard"),
    "tool": ("tool", "function", "observation", "function_response", "tool_response", "ipython"),
}
_ROLES = {spelling: role for role, spellings in _SPELLINGS.items() for spelling in spellings}
_CALLING_ROLES = ("function_call", "tool_call")
_CONTENT_KEYS = ("content", "value", "text", "parts", "system_prompt")
_TRACE_KEYS = ("reasoning_content", "reasoning", "thinking", "tool_plan")
_REASONING_KEYS = frozenset({*_TRACE_KEYS, "reasoning_details", "thinking_blocks"})
_WEIGHT_KEYS = ("weight", "loss_weight", "loss", "train")
_RARE_KEYS = frozenset(
    {*_WEIGHT_KEYS, "function_call", "function_calls", "finish_reason", "name", "audio"}
)
_OWN_KEYS = frozenset(
    {*_REASONING_KEYS, *_WEIGHT_KEYS, "tool_calls", "tool_call_id", "function_call"}
)


def has_own_keys(entry: Record) -> bool:
    """Whether it holds what the readers of other dialects would not look for."""
    if _OWN_KEYS.isdisjoint(entry) or "role" not in entry:
        return False
    return any(entry[key] is not None for key in _OWN_KEYS.intersection(entry))


def is_message(value: Any) -> bool:
    return type(value) is dict and (
        "role" in value or "Role" in value or ("from" in value and "value" in value)
    )


def read(entry: Record, turns: Turns) -> None:
    spelling: Any = entry.get("role")
    if spelling is None:
        if "from" not in entry:
            entry = {key.lower(): value for key, value in entry.items()}
        if spelling := entry.get("from"):
            turns.note_dialect("ShareGPT")
        spelling = spelling or entry.get("role") or entry.get("type")  # the last is LangChain's
    for key in _CONTENT_KEYS:
        if (content := entry.get(key)) is not None:
            break
    role = _ROLES.get(str(spelling)) or _ROLES.get(str(spelling).strip().lower())

    if role == "assistant":
        _reply(entry, content, turns)
    elif role == "tool" or (role == "user" and entry.get("tool_call_id")):
        name = entry.get("name") or entry.get("tool_name")
        output = blocks.result_text(content, turns)
        turns.result(output, entry.get("tool_call_id"), name, entry.get("is_error"))
    elif role and type(content) is str:
        turns.say(role, content, entry.get("name"))
    elif role:
        parts = blocks.read(content, turns)
        if parts.trace or parts.calls:
            turns.note_loss(f"a {role} message holds reasoning or a tool call")
        if parts.text.strip() or not parts.has_results:
            turns.say(role, parts.text, entry.get("name"))
    elif str(spelling).strip().lower() in _CALLING_ROLES:
        _calling_turn(content, turns)
    elif spelling is None:
        raise BadRecord(f"message {len(turns.messages) + 1} has no role, but {', '.join(entry)}")
    else:
        raise BadRecord(
            f"message {len(turns.messages) + 1} has the role {as_text(spelling)!r}, not one of "
            f"{', '.join(_SPELLINGS)}"
        )


def _reply(entry: Record, content: Any, turns: Turns) -> None:
    trace = "" if _REASONING_KEYS.isdisjoint(entry) else _trace(entry, turns)
    calls: list[ToolCall] = []
    if type(content) is not str:
        parts = blocks.read(content, turns)
        content, calls = parts.text, parts.calls
        if not trace or parts.trace.strip() not in trace:
            trace = joined(trace, parts.trace)
    if content.startswith(harmony.OPENERS):
        harmony.read_text(content, turns, trace)
        return
    if listed := entry.get("tool_calls"):
        calls = turns.calls(listed)  # LangChain writes each call as a block too
    if _RARE_KEYS.isdisjoint(entry):
        turns.reply(content, trace, calls)
        return
    calls = calls or turns.calls(entry.get("function_call") or None)
    turns.reply(content, trace, calls).name = optional_text(entry.get("name"))
    turns.note_stop(entry.get("finish_reason"))
    for key in _WEIGHT_KEYS:
        if as_text(entry.get(key)) in ("0", "0.0", "false"):
            turns.note_loss(
                f"message {len(turns.messages)} has `{key}: 0`, and would be trained on"
            )
    for key in ("audio", "function_calls"):
        if entry.get(key):
            turns.note_loss(f"message {len(turns.messages)} has `{key}`, which is not read")


def _trace(entry: Record, turns: Turns) -> str:
    for key in _TRACE_KEYS:
        if stated := entry.get(key):
            return as_text(stated) if type(stated) is not list else _in_blocks(stated, turns)
    if listed := entry.get("thinking_blocks"):
        return _in_blocks(listed, turns)
    details = objects(entry.get("reasoning_details"), "reasoning_details")
    return "".join(
        as_text(part.get("text") or part.get("thinking") or part.get("summary")) for part in details
    )


def _in_blocks(value: Any, turns: Turns) -> str:
    parts = blocks.read(value, turns)
    return joined(parts.trace, parts.text)


def _calling_turn(content: Any, turns: Turns) -> None:
    """ShareGPT gives a call a turn of its own, after the words that go with it."""
    trace = None
    if type(content) is str:
        content, trace = split_reasoning(content, "")
        if tags.CALL in content and not content.lstrip().startswith(("{", "[")):
            text, calls = tags.split_calls(content, turns)
            turns.reply(text, trace or "", calls, joins=True)
            return
    turns.reply("", trace or "", turns.calls(content), joins=True)
