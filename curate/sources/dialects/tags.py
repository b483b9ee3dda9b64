"""Hermes' tags: tools, calls and results written into the text of messages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from curate.conversation import Message, Tool, ToolCall
from curate.sources.dialects import xml_calls
from curate.sources.dialects.text import as_text
from curate.sources.dialects.tools import data_in, definitions
from curate.sources.dialects.turns import Turns, joined
from curate.sources.record import BadRecord

CALL, _RESULT = "<tool_call>", "<tool_response>"
_OPENS_A_CALL = re.compile(r"(?<!`)<tool_call>(?=(?:\s|\\n)*+(?:[{\[]|<function=))")
_ENDS_A_CALL = re.compile(r"</tool_call>|\Z")
_BETWEEN_RESULTS = re.compile(r"</tool_response>\s*<tool_response>")
_OPENS_DEFINITIONS = re.compile(r"<tools>(?=\s*+[\[{])")
# Hermes' and Qwen's directions for the tags. A chat template writes its own.
_DIRECTIONS = re.compile(r"You are a function calling AI model|# Tools\n\nYou may call")
_ENVELOPE = {"name", "content"}
_CLOSERS_TO_TRY = 20


def read(turns: Turns) -> None:
    """Turn the tags in a finished conversation into tools, calls and results."""
    for message in turns.messages:
        if "<" in message.content and _has_tags(message):
            break
    else:
        return
    messages, turns.messages = turns.messages, []
    has_own_calls = any(message.tool_calls for message in messages)
    last_calls: list[ToolCall] = []
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        if message.role == "system" and not has_own_calls:
            message.content, tools = _split_definitions(message.content)
            turns.tools = turns.tools or tools
            if not message.content:
                continue
        elif message.role == "assistant" and not message.tool_calls:
            is_answered = bool(following and (following.role == "tool" or _is_results(following)))
            if CALL in message.content and (is_answered or not has_own_calls):
                _read_calls(message, turns, is_answered=is_answered)
        elif _is_results(message) and _awaits_results(turns):
            _results(message, last_calls, turns)
            continue
        last_calls = message.tool_calls or last_calls
        turns.messages.append(message)


def split_calls(content: str, turns: Turns) -> tuple[str, list[ToolCall]]:
    texts, calls, at = [], [], 0
    for opener in _openers(content):
        if opener.start() < at:  # inside the arguments of the call before
            continue
        texts.append(content[at : opener.start()])
        try:
            body, at = _body(content, opener.end(), turns.tools)
        except BadRecord as error:
            turns.note_bad_call(error)
            at = opener.start()
            break
        calls += turns.calls(body)
        turns.note_dialect("Hermes tags")
    return joined(*(text.strip("\r\n") for text in [*texts, content[at:]])), calls


def _has_tags(message: Message) -> bool:
    if message.role == "assistant":
        return CALL in message.content
    return "<tools>" in message.content if message.role == "system" else _is_results(message)


def _is_results(message: Message) -> bool:
    return message.role in ("user", "tool") and message.content[:40].lstrip().startswith(_RESULT)


def _awaits_results(turns: Turns) -> bool:
    return turns.last_role == "tool" or bool(turns.messages and turns.messages[-1].tool_calls)


def _read_calls(message: Message, turns: Turns, *, is_answered: bool) -> None:
    """An answer that explains the tags neither ends in one nor gets a result."""
    last = message.content[message.content.rfind(CALL) :].rstrip()
    is_left_open = "</tool_call>" not in last and _OPENS_A_CALL.match(last)
    if not any(_openers(message.content)):
        if is_answered:
            turns.note_bad_call(BadRecord(f"{CALL} holds neither JSON nor {xml_calls.OPENER}...>"))
    elif is_answered or is_left_open or last.endswith("</tool_call>"):
        message.content, calls = split_calls(message.content, turns)
        message.tool_calls = calls or None


def _openers(content: str) -> Iterator[re.Match[str]]:
    """Those after the first may stand anywhere; it must not be in a block of code."""
    fences = at = 0
    for opener in _OPENS_A_CALL.finditer(content):
        fences += content.count("```", at, opener.start())
        at = opener.start()
        if fences % 2 == 0:
            yield from _OPENS_A_CALL.finditer(content, at)
            return


def _body(content: str, start: int, tools: list[Tool] | None) -> tuple[Any, int]:
    """The call, and where it ends. Its arguments may hold the closing tag."""
    problems = []
    for closer in _ENDS_A_CALL.finditer(content, start):
        body = content[start : closer.start()].strip().removeprefix("\\n").removesuffix("\\n")
        try:
            is_xml = body.startswith(xml_calls.OPENER)
            return xml_calls.read(body, tools) if is_xml else data_in(body, CALL), closer.end()
        except BadRecord as error:
            problems.append(error)
            if len(problems) == _CLOSERS_TO_TRY:
                break
    raise problems[0]


def _results(message: Message, calls: list[ToolCall], turns: Turns) -> None:
    inner, closer, rest = message.content.lstrip()[len(_RESULT) :].rpartition("</tool_response>")
    if not closer:
        inner, rest = rest, ""
    names = [call.function.name for call in calls]
    for body in _BETWEEN_RESULTS.split(inner):
        body = body.removeprefix("\n").removesuffix("\n")
        envelope = _envelope(body, names)
        # A call in tags has no id, so an id in its result would match nothing.
        call_id = message.tool_call_id if calls and calls[0].id else None
        text = as_text(envelope.get("content", body))
        turns.result(text, call_id, envelope.get("name"), turns.has_failed(message))
    if rest.strip():
        turns.say("user", rest.strip())


def _envelope(body: str, names: list[str]) -> dict[str, Any]:
    """Hermes wraps a result with its tool's name. Anything else is the result itself."""
    if body[:1] == "{" and "name" in body[:200]:
        with suppress(BadRecord):
            value = data_in(body, _RESULT)
            is_envelope = type(value) is dict and value.keys() - {"tool_call_id"} == _ENVELOPE
            if is_envelope and value["name"] in names:
                return dict(value)
    return {}


@lru_cache(maxsize=256)
def _split_definitions(prompt: str) -> tuple[str, list[Tool] | None]:
    """The prompt without its tools and the directions for them, and the tools."""
    opener = _OPENS_DEFINITIONS.search(prompt)
    if not opener or (closer := prompt.find("</tools>", opener.end())) < 0:
        return prompt, None
    if not (tools := _tools_in(prompt[opener.end() : closer].strip())):
        return prompt, None
    start, end = opener.start(), closer + len("</tools>")
    if directions := _DIRECTIONS.search(prompt, 0, start):
        start = directions.start()
        if (example := prompt.rfind("</tool_call>", end)) >= 0:
            end = example + len("</tool_call>")
    return joined(prompt[:start].rstrip(), prompt[end:].lstrip()), tools


def _tools_in(block: str) -> list[Tool] | None:
    one_a_line = ",".join(line.rstrip(", \r") for line in block.split("\n") if line.strip())
    texts = [block] if block.startswith("[") else [f"[{one_a_line}]", f"[{block}]"]
    for text in texts:
        with suppress(BadRecord):
            return definitions(data_in(text, "tools"))
    return None
