"""Content as typed blocks: OpenAI's parts, Anthropic's, LLaMA-Factory's and pi's."""

from typing import Any

import msgspec

from curate.conversation import ToolCall
from curate.sources.dialects.text import as_text, json_text
from curate.sources.dialects.turns import Turns
from curate.sources.dialects.untyped_parts import typed
from curate.sources.record import Record

_TEXT = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal")
_REASONING = ("thinking", "reasoning")
_CALLS = ("tool_use", "tool_call", "toolCall", "tool-call")
_MEDIA = ("image", "image_url", "input_image", "input_audio", "input_file")
_IN_RESULTS = (*_TEXT, *_MEDIA, "tool_reference")


class Content(msgspec.Struct, gc=False):
    text: str
    trace: str
    calls: list[ToolCall]
    has_results: bool


def read(value: Any, turns: Turns) -> Content:
    """Tool results among the blocks go straight into `turns`."""
    if (only := _only_text(value)) is not None:
        return Content(only, "", [], False)
    if type(value) is dict:
        value = [value] if "type" in value and "text" in value else value.get("parts", value)
    if type(value) is not list or (parts := _blocks_in(value)) is None:
        return Content(as_text(value), "", [], False)
    texts, traces, calls = [], [], []
    has_results = False
    for block in parts:
        kind = block["type"] if type(block) is dict else None
        if kind is None:
            texts.append(block)
        elif kind in _TEXT:
            texts.append(_text(block, turns))
        elif kind in _REASONING:
            traces.append(_text(block, turns))
        elif kind in _CALLS:
            calls += turns.calls(block.get("value", block))
        elif kind == "tool_result":
            output = result_text(block.get("content", block.get("value")), turns)
            turns.result(output, block.get("tool_use_id"), failed=block.get("is_error"))
            has_results = True
        elif kind == "tools":
            turns.declare(block.get("value"))
        elif kind == "tool_reference":
            texts.append(as_text(block.get("tool_name")))
        elif kind != "redacted_thinking":  # encrypted, so it is no text to anyone
            turns.note_loss(f"a content part of type {kind!r} cannot be kept as text")
            texts.append("[image]" if "image" in kind else "[attachment]")
    if traces or calls or has_results:
        typed_as = "LLaMA-Factory blocks" if "value" in value[0] else "Anthropic blocks"
        turns.note_dialect(typed_as if "type" in value[0] else "Gemini or Bedrock parts")
    return Content(turns.separator.join(texts), "\n\n".join(traces), calls, has_results)


def text(value: Any, turns: Turns) -> str:
    only = _only_text(value)
    return read(value, turns).text if only is None else only


def result_text(value: Any, turns: Turns) -> str:
    """A tool may return any list or object. Only a list of known parts is read as parts."""
    if type(value) is list and value and all(map(_is_result_part, value)):
        return read(value, turns).text
    return json_text(value) if type(value) is list else as_text(value)


def _only_text(value: Any) -> str | None:
    """The usual content, which needs none of the work above."""
    if type(value) is list and len(value) == 1 and type(block := value[0]) is dict:
        value = block.get("text") if block.get("type") in _TEXT else None
    return value if type(value) is str else None


def _blocks_in(items: list[Any]) -> list[Any] | None:
    """Typed blocks and bare texts, unless the list is data."""
    for item in items:
        if type(item) is not dict or type(item.get("type")) is not str:
            items = list(map(typed, items))
            return items if all(map(_is_block, items)) else None
    return items


def _is_block(value: Any) -> bool:
    if type(value) is dict:
        return type(value.get("type")) is str
    return type(value) is str


def _is_result_part(value: Any) -> bool:
    if type(value) is not dict:
        return False
    # A listing of a folder has entries of the type `file` too.
    is_attachment = (
        value.get("type") in ("document", "file")
        and type(value.get("source", value.get("file"))) is dict
    )
    return is_attachment or value.get("type") in _IN_RESULTS


def _text(block: Record, turns: Turns) -> str:
    for key in ("text", block.get("type", ""), "value"):
        if type(value := block.get(key)) is str:
            return value
        if type(value) is list:
            return text(value, turns)
    turns.note_loss(f"a text part has no `text`, but {', '.join(block)}")
    return ""
