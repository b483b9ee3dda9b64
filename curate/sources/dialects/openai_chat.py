"""OpenAI-style rows: `messages`, and `tools` beside them."""

from curate.conversation import Conversation, Message, Role
from curate.sources.dialects.text import as_text, result_text, split_reasoning
from curate.sources.dialects.tools import ToolReader, objects, optional_text
from curate.sources.record import BadRecord, Record, UnsupportedContent

COLUMNS = ["messages", "tools", "system"]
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
    if (stated := record.get("system")) and messages[0].content != as_text(stated):
        messages.insert(0, Message("system", as_text(stated)))
    messages = [m for m in messages if m.role != "system" or m.content.strip()]
    return Conversation(messages, tools.definitions(record.get("tools")))


def _message(entry: Record, position: int, tools: ToolReader) -> Message:
    role = _ROLES.get(str(entry.get("role")).lower())
    if role is None:
        raise BadRecord(
            f"message {position} has the role {entry.get('role')!r}, not one of {', '.join(_ROLES)}"
        )
    text_of = result_text if role == "tool" else as_text
    message = Message(role, text_of(entry.get("content")), name=optional_text(entry.get("name")))
    if role == "tool":
        message.tool_call_id = optional_text(entry.get("tool_call_id"))
    elif role == "assistant":
        if entry.get("function_call"):
            raise UnsupportedContent(f"message {position} has `function_call`, not `tool_calls`")
        if entry.get("weight") == 0:
            raise UnsupportedContent(f"message {position} has `weight: 0`, and would be trained on")
        message.content, message.reasoning_content = split_reasoning(message.content, _trace(entry))
        if calls := entry.get("tool_calls"):
            message.tool_calls = tools.calls(calls, position)
    return message


def _trace(entry: Record) -> str:
    stated = entry.get("reasoning_content") or entry.get("reasoning") or entry.get("thinking")
    if not stated and (details := entry.get("reasoning_details")):
        stated = "".join(
            as_text(part.get("text")) for part in objects(details, "reasoning_details")
        )
    return as_text(stated)
