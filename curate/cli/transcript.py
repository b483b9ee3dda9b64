"""A conversation as lines to read."""

import textwrap

from curate.conversation import Conversation

_SHOWN_CHARS = 600
_SHOWN_MESSAGES = 16


def laid_out(conversation: Conversation, *, is_whole: bool) -> list[str]:
    def part(label: str, text: str) -> list[str]:
        if not is_whole and len(text) > _SHOWN_CHARS:
            text = f"{text[:_SHOWN_CHARS]}… ({len(text) - _SHOWN_CHARS:,} more characters)"
        return ["", f"[{label}]", textwrap.indent(text.replace("\r\n", "\n").rstrip(), "  ")]

    tools = ", ".join(tool.function.name for tool in conversation.tools or ())
    lines = part("tools", tools) if tools else []
    shown = conversation.messages[: None if is_whole else _SHOWN_MESSAGES]
    for message in shown:
        if message.reasoning_content:
            lines += part("reasoning", message.reasoning_content)
        if message.content or not message.tool_calls:
            lines += part("result" if message.role == "tool" else message.role, message.content)
        for call in message.tool_calls or ():
            lines += part(f"call {call.function.name}", call.function.arguments)
    if n_left := len(conversation.messages) - len(shown):
        lines += ["", f"… and {n_left:,} more messages. --row shows a conversation whole."]
    return lines
