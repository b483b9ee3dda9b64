"""The Jinja environment that chat templates expect. Templates are strangers' code."""

import datetime
import json
from collections.abc import Callable
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

Span = tuple[int, int]
_DICT_ATTRIBUTES = frozenset(dir(dict))


class Sandbox(ImmutableSandboxedEnvironment):
    """Renders one conversation at a time."""

    def __init__(self, today: datetime.date | None) -> None:
        super().__init__(
            trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
        )
        self.filters["tojson"] = _to_json
        self.globals["raise_exception"] = _raise_exception
        if today:
            self.globals["strftime_now"] = today.strftime
        self._is_safe: dict[tuple[type, str], bool] = {}
        self._spans: list[Span] = []
        self._length = 0

    def render(self, template: Template, context: dict[str, Any]) -> tuple[str, list[Span]]:
        """The text, and the character spans of its `{% generation %}` blocks."""
        pieces = []
        self._spans, self._length = [], 0
        for piece in template.generate(context):
            pieces.append(piece)
            self._length += len(piece)
        return "".join(pieces), self._spans

    def mark(self, text: str) -> str:
        self._spans.append((self._length, self._length + len(text)))
        return text

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `message.role` is most of what a template does. Jinja gets there by way of an exception.
        if type(obj) is dict and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        return super().getattr(obj, attribute)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Jinja's answer depends on the type and the name alone, and takes a dozen checks.
        key = type(obj), attr
        if key not in self._is_safe:
            self._is_safe[key] = super().is_safe_attribute(obj, attr, value)
        return self._is_safe[key]


class _Generation(Extension):
    tags = {"generation"}
    environment: Sandbox

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("mark"), [], [], body, lineno=line)

    def mark(self, caller: Callable[[], str]) -> str:
        return self.environment.mark(caller())


def _to_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: int | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)
