"""Paths to a record's nested fields, such as `response.choices.0.message`."""

import re
from functools import cache
from typing import Any

import msgspec

from curate.sources.record import Record, decode_json

MISSING: Any = msgspec.UNSET


def pick(record: Record, path: str, default: Any = None) -> Any:
    """A key that is the whole path wins. JSON text on the way is decoded."""
    if path in record:
        return record[path]
    value: Any = record
    for step in steps(path):
        if type(value) is dict and step not in value:  # as is usual, and raising is slow
            return default
        try:
            value = decode_json(value) if type(value) is str else value
            value = value[int(step) if type(value) is list else step]
        except (LookupError, TypeError, ValueError):
            return default
    return value


@cache
def steps(path: str) -> list[str]:
    return re.sub(r"\[(-?\d+)\]", r".\1", path).split(".")


def paths_in(record: Record, depth: int = 2) -> dict[str, Any]:
    """The record's fields by path, and those of the objects in it."""
    found = dict(record)
    for key, value in record.items():
        if depth and type(value) is dict:
            found |= {f"{key}.{path}": inner for path, inner in paths_in(value, depth - 1).items()}
    return found
