"""One conversation as a line of JSONL, in the layout that each trainer reads."""

import json
import re
from collections.abc import Callable
from itertools import groupby

from curate.conversation import Conversation, Message
from curate.conversion.objects import (
    Entry,
    Unfit,
    compact,
    messages_of,
    placed,
    tools_text,
    with_thought,
)
from curate.sources.dialects.row import read_entries
from curate.sources.dialects.text import split_reasoning
from curate.sources.dialects.turns import Turns

# A layout adds to the set what the user must hear about a row that it does write.
Layout = Callable[[Conversation, set[str]], Entry]

DECIMALS = (
    "have decimal numbers in a call's arguments. The files hold them exactly, but `datasets` "
    "rounds them as it loads (0.3 becomes 0.30000000000000004). `--format tokens` avoids that."
)
THOUGHT_TAGS = (
    "have reasoning in `<think>` tags. Choose a LLaMA-Factory template that uses them, such as "
    "`qwen3`."
)
JOINED_RESULTS = (
    "have several results in one turn. They are joined with `<tool_response>` tags, as "
    "LLaMA-Factory joins them, which suits only templates that use those tags."
)
_BETWEEN_RESULTS = "\n</tool_response>\n<tool_response>\n"
_SPEAKERS = {"system": "system", "user": "human", "assistant": "gpt", "tool": "observation"}


def trl(conversation: Conversation, remarks: set[str]) -> Entry:
    def whole(digits: str) -> None:
        if len(digits) > 20 or not -(2**63) <= int(digits) < 2**64:
            raise Unfit("has an argument of more than 64 bits, which `datasets` cannot load")

    def decimal(digits: str) -> None:
        whole(re.split("[.eE]", digits)[0])
        remarks.add(DECIMALS)

    messages = messages_of(conversation)
    for message in conversation.messages:
        for call in message.tool_calls or ():
            json.loads(call.function.arguments, parse_int=whole, parse_float=decimal)
    return {"messages": messages, "tools": tools_text(conversation) if conversation.tools else None}


def axolotl(conversation: Conversation, remarks: set[str]) -> Entry:
    """Axolotl decodes `messages` from text too, so `datasets` never gets to alter a value."""
    return {"messages": compact(messages_of(conversation)), "tools": tools_text(conversation)}


def llama_factory(conversation: Conversation, remarks: set[str]) -> Entry:
    """Its ShareGPT. Its `openai` formatting drops reasoning and writes into the system prompt."""
    messages, system = conversation.messages, ""
    if any(message.name and message.role != "tool" for message in messages):
        raise Unfit("names a speaker")
    if conversation.traces():
        remarks.add(THOUGHT_TAGS)
    if messages and messages[0].role == "system":
        system, messages = messages[0].content, messages[1:]
    turns: list[Entry] = []
    called: list[str | None] = []
    for role, run in groupby(messages, lambda message: message.role):
        group = list(run)
        if role == "system":
            raise Unfit("has a system message after the first message")
        if (role == "assistant") != len(turns) % 2 or (role != "tool" and len(group) > 1):
            raise Unfit("has turns that do not alternate between the assistant and the others")
        turn = {"from": _SPEAKERS[role], "value": with_thought(group[0])}
        if role == "tool":
            if [message.tool_call_id for message in group] != called[: len(group)]:
                raise Unfit("has results that are not in the order of their calls")
            if len(group) > 1:
                remarks.add(JOINED_RESULTS)
            turn["value"] = _BETWEEN_RESULTS.join(message.content for message in group)
        elif group[0].tool_calls:
            turn = {"from": "function_call", "value": _tagged_calls(group[0])}
        called = [call.id for call in group[0].tool_calls or ()]
        turns.append(turn)
    if not turns or len(turns) % 2:
        raise Unfit("does not end with the assistant's turn")
    tools = tools_text(conversation) if conversation.tools else ""
    return {"conversations": turns, "system": system, "tools": tools}


def _tagged_calls(message: Message) -> str:
    """LLaMA-Factory takes the first pair of tags for all the calls, and keeps what precedes it."""
    words = with_thought(message)
    if "<tool_call>" in words:
        raise Unfit("has the text `<tool_call>` in a turn that calls a tool")
    calls = [
        {"name": call.function.name, "arguments": placed(call.function.arguments)}
        for call in message.tool_calls or ()
    ]
    body = compact(calls).replace("</tool_call>", "\\u003c/tool_call>")
    return f"{words}<tool_call>{body}</tool_call>"


def sharegpt(conversation: Conversation, remarks: set[str]) -> Entry:
    entries = [entry for message in conversation.messages for entry in _entries(message)]
    read_back = Turns()
    read_entries(entries, read_back)
    if read_back.messages != conversation.messages:
        raise Unfit("would be read back as another conversation")
    tools = tools_text(conversation) if conversation.tools else ""
    return {"conversations": entries, "tools": tools}


def _entries(message: Message) -> list[Entry]:
    text, trace = with_thought(message), message.reasoning_content
    keys = {"name": message.name, "tool_call_id": message.tool_call_id}
    if trace and split_reasoning(text, "") != (message.content, trace):
        # Tags lose the white space around a trace. curate reads these keys before `value`.
        keys |= {"content": message.content, "reasoning_content": trace}
    keys = {key: value for key, value in keys.items() if value is not None}
    said = {"from": _SPEAKERS[message.role], "value": text} | keys
    if not message.tool_calls:
        return [said]
    calls = [
        {"name": call.function.name, "arguments": placed(call.function.arguments), "id": call.id}
        for call in message.tool_calls
    ]
    # Escaped, so that no reader takes an argument's text for a tag.
    body = compact(calls if len(calls) > 1 else calls[0]).replace("</think>", "\\u003c/think>")
    if message.content or keys:
        return [said, {"from": "function_call", "value": body}]
    return [{"from": "function_call", "value": text + body}]


LAYOUTS: dict[str, Layout] = {
    "trl": trl,
    "axolotl": axolotl,
    "llama-factory": llama_factory,
    "sharegpt": sharegpt,
}
