"""OpenAI-style rows: `messages`, and `tools` beside them."""

from curate.conversation import Conversation, Message, Role
from curate.sources.dialects.text import as_text, split_reasoning
from curate.sources.dialects.tools import ToolReader, objects, optional_text
from curate.sources.record import BadRecord, Record, UnsupportedContent

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
}


def read(record: Record, tools: ToolReader) -> Conversation:
    entries = objects(record.get("messages"), "messages")
    if not entries:
        raise BadRecord("`messages` is missing or empty")
    messages = [_message(entry, position, tools) for position, entry in enumerate(entries, 1)]
    return Conversation(messages, tools.definitions(record.get("tools")))


def _message(entry: Record, position: int, tools: ToolReader) -> Message:
    role = _ROLES.get(str(entry.get("role")).lower())
    if role is None:
        raise BadRecord(
            f"message {position} has the role {entry.get('role')!r}, not one of {', '.join(_ROLES)}"
        )
    message = Message(role, as_text(entry.get("content")), name=optional_text(entry.get("name")))
    if role == "tool":
        message.tool_call_id = optional_text(entry.get("tool_call_id"))
    elif role == "assistant":
        if entry.get("function_call"):
            raise UnsupportedContent(f"message {position} has `function_call`, not `tool_calls`")
        stated = entry.get("reasoning_content") or entry.get("reasoning") or entry.get("thinking")
        message.content, message.reasoning_content = split_reasoning(
            message.content, as_text(stated)
        )
        if calls := entry.get("tool_calls"):
            message.tool_calls = tools.calls(calls, position)
    return message
