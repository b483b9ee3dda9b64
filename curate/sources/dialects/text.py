"""Message text and reasoning, wherever a record keeps them."""

import re
from typing import Any

import msgspec

from curate.sources.record import UnsupportedContent

_OPENER, _CLOSER = "<think>", "</think>"
# The tag in quotes, or between the words of a sentence, is spoken of and not used.
_MENTION = re.compile(r"""([`"'])</think>\1|[a-z] </think>(?: [a-z]|[.,])""")
_TEXT_PARTS = ("text", "input_text", "output_text")
_MEDIA_PARTS = ("image", "image_url", "input_image", "input_audio", "input_file")


def json_text(value: Any) -> str:
    """JSON on one line, spaced as `json.dumps` spaces it, with keys and digits as they came."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def as_text(value: Any) -> str:
    """Null is empty, text parts are joined, and other data is written as JSON."""
    if type(value) is str:
        return value
    if value is None or value != value:  # pandas writes a missing text as NaN
        return ""
    if type(value) is bytes:  # a Parquet column without the string annotation
        return value.decode()
    if type(value) is list and all(map(_is_part, value)):
        return "".join(map(_part_text, value))
    return _part_text(value) if _is_part(value) and "text" in value else json_text(value)


def result_text(value: Any) -> str:
    """A tool may return any list or object. Only a list of known parts is read as parts."""
    if type(value) is dict or (type(value) is list and not (value and all(map(_is_known, value)))):
        return json_text(value)
    return as_text(value)


def _is_part(value: Any) -> bool:
    return type(value) is str or (type(value) is dict and "type" in value)


def _is_known(part: Any) -> bool:
    return type(part) is dict and part.get("type") in _TEXT_PARTS + _MEDIA_PARTS


def _part_text(part: Any) -> str:
    if type(part) is str:
        return part
    if part["type"] not in _TEXT_PARTS:
        raise UnsupportedContent(f"a content part of type {part['type']!r} cannot be kept as text")
    if type(part.get("text")) is not str:
        raise UnsupportedContent(f"a text part has no `text`, but {', '.join(part)}")
    return str(part["text"])


def split_reasoning(content: str, stated: str) -> tuple[str, str | None]:
    """An assistant turn's answer and trace, from its content and its reasoning field."""
    trace = stated if stated and not stated.isspace() else None
    if content.lstrip().startswith(_OPENER):
        # If it is never closed, all of it is reasoning and there is no answer.
        inline, _, answer = content.lstrip().removeprefix(_OPENER).partition(_CLOSER)
    elif trace is None and _CLOSER in content and (at := _lone_closer(content)) >= 0:
        # The model's prompt supplied the opener.
        inline, answer = content[:at], content[at + len(_CLOSER) :]
    else:
        return content, trace
    inline = inline.strip()
    if inline and (trace is None or inline != trace.strip()):
        trace = f"{trace}\n\n{inline}" if trace else inline
    return answer.lstrip("\r\n"), trace


def _lone_closer(content: str) -> int:
    if _OPENER in content:
        return -1
    return _MENTION.sub(lambda mention: " " * len(mention[0]), content).find(_CLOSER)
