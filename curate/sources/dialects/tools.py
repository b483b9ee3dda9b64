"""Tool calls and tool definitions, whether they come as data or as JSON text."""

import ast
from functools import lru_cache
from typing import Any

import msgspec

from curate.conversation import Function, Tool
from curate.sources.dialects.text import json_text, optional_text
from curate.sources.record import BadRecord, Record, decode_json

SHARED_TOOL_LISTS = 256
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_MAX_LITERAL_CHARS = 1 << 20  # Python's parser takes far more memory than the text


def definitions(value: Any) -> list[Tool] | None:
    if type(value) is not str:
        value = msgspec.json.encode(value)
    return _definitions(value)


@lru_cache(maxsize=SHARED_TOOL_LISTS)
def _definitions(encoded: str | bytes) -> list[Tool] | None:
    """A dataset repeats a few long tool lists on all of its rows."""
    value = decode_json(encoded) if isinstance(encoded, bytes) else encoded
    entries = objects(value, "tools")
    listed = [tool for entry in entries for tool in entry.get("functionDeclarations", [entry])]
    return list(map(_definition, listed)) or None


def _definition(entry: Record) -> Tool:
    if "name_for_model" in entry:  # Qwen-Agent
        described = entry.get("description_for_model")
        entry = {"name": entry["name_for_model"], "description": described} | entry
    function = named_function(entry, "tools")
    schema = next((function[key] for key in _SCHEMA_KEYS if key in function), None)
    strict = function.get("strict")
    return Tool(
        "function",
        Function(
            function["name"],
            optional_text(function.get("description")),
            object_text(schema, "parameters"),
            strict if type(strict) is bool else None,
        ),
    )


def objects(value: Any, field: str) -> list[Record]:
    """A list of objects. The list, or each object in it, may be JSON text."""
    if type(value) is str:
        value = _decoded(value, field) if value[:3] != "[{'" else data_in(value, field)
    if type(value) is dict:
        return [value]
    if value is None or value != value:
        return []
    entries = value if type(value) is list else [value]
    if set(map(type, entries)) <= {dict}:
        return entries
    entries = [_decoded(entry, field) for entry in entries]
    if any(type(entry) is not dict for entry in entries):
        raise BadRecord(f"`{field}` is not a list of objects")
    return entries


def data_in(text: str, field: str) -> Any:
    """JSON, or the Python literal that `str()` and pandas write in its place."""
    try:
        return _decoded(text, field)
    except BadRecord as not_json:
        try:
            # numpy parts a list's items with a line break alone.
            text = text.strip().replace("}\n {", "}, {")
            tree = ast.parse(text if len(text) <= _MAX_LITERAL_CHARS else "", mode="eval")
            if any(type(node) is ast.Set for node in ast.walk(tree)):
                raise ValueError("a set's order differs from one process to the next")
            return ast.literal_eval(tree)
        except (SyntaxError, ValueError, TypeError, MemoryError):
            raise not_json from None


def named_function(entry: Record, field: str) -> Record:
    function = _decoded(entry.get("function"), "function") or entry
    if type(function) is not dict or type(function.get("name")) is not str or not function["name"]:
        raise BadRecord(f"an entry of `{field}` has no function name")
    return function


def object_text(value: Any, field: str) -> str | None:
    value = _decoded(value, field)
    if value is not None and type(value) is not dict:
        raise BadRecord(f"`{field}` is not a JSON object")
    return None if value is None else json_text(value)


def _decoded(value: Any, field: str) -> Any:
    if type(value) is not str:
        return value
    try:
        return decode_json(value) if value and not value.isspace() else None
    except msgspec.DecodeError as error:
        raise BadRecord(f"`{field}` is not valid JSON ({error})") from None
