"""Tool calls and tool definitions, whether they come as data or as JSON text."""

from functools import lru_cache
from typing import Any

import msgspec

from curate.conversation import Function, FunctionCall, Tool, ToolCall
from curate.sources.dialects.text import as_text, json_text
from curate.sources.record import BadRecord, Record, decode_json


class ToolReader:
    """Reads one record's tools. A malformed one is noted and left out, so facts still exist."""

    def __init__(self) -> None:
        self.problem: str | None = None

    def calls(self, value: Any, position: int) -> list[ToolCall] | None:
        try:
            return [_call(entry) for entry in objects(value, "tool_calls")] or None
        except BadRecord as error:
            self.problem = self.problem or f"message {position}: {error}"
            return None

    def definitions(self, value: Any) -> list[Tool] | None:
        try:
            entries = objects(value, "tools")
            return _definitions(msgspec.json.encode(entries)) if entries else None
        except BadRecord as error:
            self.problem = self.problem or str(error)
            return None


def objects(value: Any, field: str) -> list[Record]:
    """A list of objects. The list, or each object in it, may be JSON text."""
    value = _decoded(value, field)
    if value is None or value != value:
        return []
    entries = value if type(value) is list else [value]
    if set(map(type, entries)) <= {dict}:
        return entries
    entries = [_decoded(entry, field) for entry in entries]
    if any(type(entry) is not dict for entry in entries):
        raise BadRecord(f"`{field}` is not a list of objects")
    return entries


def optional_text(value: Any) -> str | None:
    if value is None:
        return None
    text = as_text(value)
    text.encode()  # raises on a lone surrogate; call ids are not hashed, so nothing else would
    return text


def _call(entry: Record) -> ToolCall:
    function = _named_function(entry, "tool_calls")
    arguments = _object_text(function.get("arguments"), "arguments") or "{}"
    return ToolCall(
        id=optional_text(entry.get("id")),
        type="function",
        function=FunctionCall(function["name"], arguments),
    )


@lru_cache(maxsize=256)
def _definitions(encoded: bytes) -> list[Tool]:
    """A dataset repeats a few long tool lists on all of its rows."""
    return [_definition(entry) for entry in decode_json(encoded)]


def _definition(entry: Record) -> Tool:
    function = _named_function(entry, "tools")
    strict = function.get("strict")
    return Tool(
        "function",
        Function(
            function["name"],
            optional_text(function.get("description")),
            _object_text(function.get("parameters", function.get("input_schema")), "parameters"),
            strict if type(strict) is bool else None,
        ),
    )


def _named_function(entry: Record, field: str) -> Record:
    function = _decoded(entry.get("function"), "function") or entry
    if type(function) is not dict or type(function.get("name")) is not str or not function["name"]:
        raise BadRecord(f"an entry of `{field}` has no function name")
    return function


def _object_text(value: Any, field: str) -> str | None:
    value = _decoded(value, field)
    if value is not None and type(value) is not dict:
        raise BadRecord(f"`{field}` is not a JSON object")
    return None if value is None else json_text(value)


def _decoded(value: Any, field: str) -> Any:
    if type(value) is not str:
        return value
    try:
        return decode_json(value) if value.strip() else None
    except msgspec.DecodeError as error:
        raise BadRecord(f"`{field}` is not valid JSON ({error})") from None
