"""Exported rows in the form that chat templates and trainers take."""

import json
from collections.abc import Mapping
from typing import Any

from curate.errors import CurateError

Entry = dict[str, Any]


def decode(row: Mapping[str, Any]) -> dict[str, Any]:
    """`messages` and `tools`, with `arguments` and `parameters` as objects and no null field."""
    try:
        tools = [_with_object(tool, "parameters") for tool in row.get("tools") or ()]
        return {"messages": list(map(_message, row["messages"])), "tools": tools or None}
    except (AttributeError, KeyError, TypeError, json.JSONDecodeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise CurateError(
            f"This is not a row of an export ({cause}). Pass `decode` one row that is not yet "
            "decoded, as a mapping with `messages`."
        ) from error


def _message(message: Entry) -> Entry:
    decoded = _present(message)
    if calls := decoded.pop("tool_calls", None):
        decoded["tool_calls"] = [_with_object(call, "arguments") for call in calls]
    return decoded


def _with_object(entry: Entry, key: str) -> Entry:
    function = _present(entry["function"])
    if key in function:
        function[key] = json.loads(function[key])
    return _present(entry) | {"function": function}


def _present(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if value is not None}
