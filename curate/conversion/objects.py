"""Messages and tools as data for JSON, with `arguments` and `parameters` as objects.

Their text is placed as it is and never parsed into numbers, so every digit stays.
"""

from typing import Any

import msgspec

from curate.conversation import Conversation, Message

Entry = dict[str, Any]


class Unfit(Exception):
    """The format has no place for something in a row. The message goes on from "it"."""


def messages_of(conversation: Conversation) -> list[Entry]:
    messages: list[Entry] = msgspec.to_builtins(conversation.messages)
    for message in messages:
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = placed(call["function"]["arguments"])
    return messages


def tools_text(conversation: Conversation) -> str:
    """JSON text, which every trainer decodes itself, out of the reach of schema inference."""
    tools = msgspec.to_builtins(conversation.tools or [])
    for function in (tool["function"] for tool in tools):
        if "parameters" in function:
            function["parameters"] = placed(function["parameters"])
    return compact(tools)


def with_thought(message: Message) -> str:
    trace = message.reasoning_content
    return f"<think>\n{trace.strip()}\n</think>\n\n{message.content}" if trace else message.content


def placed(text: str) -> msgspec.Raw:
    try:
        return msgspec.Raw(msgspec.json.format(text, indent=0))
    except msgspec.DecodeError:
        raise Unfit("has `arguments` or `parameters` that are not JSON") from None


def compact(value: Any) -> str:
    return msgspec.json.encode(value).decode()
