"""Rendered Harmony declares tools in TypeScript's notation. This reads them back as JSON Schema."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from curate.sources.dialects.turns import joined
from curate.sources.record import BadRecord, Record, decode_json

_OPENING = "# Tools\n\n## functions\n\nnamespace functions {"
_CLOSING = "} // namespace functions"
_TOKEN = re.compile(r'//[^\n]*|"(?:[^"\\]|\\.)*+"?|\[\]|=>|[\w.$-]+|\S')
_TYPES = ("string", "number", "integer", "boolean", "object", "null")


@lru_cache(maxsize=256)
def split_namespace(text: str) -> tuple[str, list[Record]]:
    """A developer message without its tools, and the tools."""
    before, _, rest = text.partition(_OPENING)
    source, closing, after = rest.partition(_CLOSING)
    if not closing:
        return text, []
    tokens = _Tokens(source)
    tools = []
    while tokens.left:
        description = tokens.comment()
        tokens.expect("type")
        tool: Record = {"name": tokens.take(), "description": description or None}
        tokens.expect("=", "(")
        if tokens.accept("_"):
            tokens.expect(":")
            tool["parameters"] = _schema(tokens)
        tokens.expect(")", "=>", "any", ";")
        tools.append(tool)
    return joined(before.rstrip(), after.strip()), tools


class _Tokens:
    def __init__(self, source: str) -> None:
        self.left: list[str] = _TOKEN.findall(source)[::-1]

    def take(self) -> str:
        if not self.left:
            raise BadRecord("the Harmony tool definitions end early")
        return self.left.pop()

    def accept(self, token: str) -> bool:
        return self.left[-1:] == [token] and bool(self.left.pop())

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if (found := self.take()) != token:
                raise BadRecord(f"the Harmony tool definitions have {found!r} for {token!r}")

    def comment(self, start: str = "//") -> str:
        lines = []
        while self.left and self.left[-1].startswith(start):
            lines.append(self.take().removeprefix(start).strip())
        return "\n".join(lines)


def _schema(tokens: _Tokens) -> Record:
    tokens.accept("|")
    choices = [_choice(tokens)]
    while tokens.accept("|"):
        choices.append(_choice(tokens))
    if all("enum" in choice for choice in choices):
        return {"type": "string", "enum": [choice["enum"][0] for choice in choices]}
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def _choice(tokens: _Tokens) -> Record:
    schema: Record
    token = tokens.take()
    if token == "{":
        schema = _object(tokens)
    elif token.startswith('"'):
        schema = {"enum": [_value(token)]}
    else:
        schema = {"type": token} if token in _TYPES else {}
    while tokens.accept("[]"):
        schema = {"type": "array", "items": schema}
    return schema


def _object(tokens: _Tokens) -> Record:
    properties, required = {}, []
    while not tokens.accept("}"):
        description, name = tokens.comment(), tokens.take()
        if not tokens.accept("?"):
            required.append(name)
        tokens.expect(":")
        tokens.comment()  # the renderer repeats the description before a nested object
        schema = properties[name] = dict(_schema(tokens))
        tokens.accept(",")
        if description:
            schema["description"] = description
        if default := tokens.comment("// default:"):
            schema["default"] = _value(default.removesuffix(","))
    return {"type": "object", "properties": properties, "required": required}


def _value(text: str) -> Any:
    with suppress(msgspec.DecodeError):
        return decode_json(text)
    return text
