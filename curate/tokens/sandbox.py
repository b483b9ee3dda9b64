"""The Jinja environment that chat templates expect. Templates are strangers' code."""

import datetime
import json
from collections.abc import Callable
from itertools import count
from types import BuiltinMethodType, MethodType
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

from curate.tokens.tool_loops import wrap_steady_loops

Span = tuple[int, int]
_DICT_ATTRIBUTES = frozenset(dir(dict))
_LOOP_POSITIONS = frozenset(["index", "index0", "first", "last", "length"])


class Sandbox(ImmutableSandboxedEnvironment):
    """Renders one conversation at a time."""

    def __init__(self, today: datetime.date | None) -> None:
        super().__init__(trim_blocks=True, lstrip_blocks=True, extensions=[_Blocks, loopcontrols])
        self.filters["tojson"] = _to_json
        self.globals["raise_exception"] = _raise_exception
        if today:
            self.globals["strftime_now"] = today.strftime
        self._is_safe: dict[tuple[type, str], bool] = {}
        self._spans: list[Span] = []
        self._length = 0
        self._loop_numbers = count()
        # The tools of the conversation at hand, and what each loop over them has printed.
        self.tools: object = None
        self.printed: dict[int, str] = {}

    def compiled(self, text: str) -> Template:
        call = self.extensions[_Blocks.identifier].call_method

        def wrap(loop: nodes.For) -> nodes.Node:
            once = call(
                "once", [nodes.Const(next(self._loop_numbers)), nodes.Name("tools", "load")]
            )
            return nodes.CallBlock(once, [], [], [loop]).set_lineno(loop.lineno)

        tree = wrap_steady_loops(self.parse(text), wrap)
        tree.set_environment(self)
        template = self.from_string(tree)
        template.globals = dict(template.globals)  # every render copies them
        return template

    def render(
        self, template: Template, context: dict[str, Any], printed: dict[int, str]
    ) -> tuple[str, list[Span]]:
        """The text, and the character spans of its `{% generation %}` blocks.

        `printed` must be the same for conversations with the same tools, and only for those.
        """
        pieces = []
        self._spans, self._length = [], 0
        self.tools, self.printed = context["tools"], printed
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
        if type(obj) is LoopContext and attribute in _LOOP_POSITIONS:
            return getattr(obj, attribute)
        return super().getattr(obj, attribute)

    def call(self, context: Context, obj: Any, /, *arguments: Any, **keywords: Any) -> Any:
        # These can carry none of the marks that Jinja looks for, at more cost than the call's.
        kind = type(obj)
        is_own = kind is MethodType and type(obj.__self__) is _Blocks
        if is_own or kind is BuiltinMethodType or obj is Namespace:
            keywords.pop("_loop_vars", None)
            keywords.pop("_block_vars", None)
            return obj(*arguments, **keywords)
        return super().call(context, obj, *arguments, **keywords)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Jinja's answer depends on the type and the name alone, and takes a dozen checks.
        key = type(obj), attr
        if key not in self._is_safe:
            self._is_safe[key] = super().is_safe_attribute(obj, attr, value)
        return self._is_safe[key]


class _Blocks(Extension):
    tags = {"generation"}
    environment: Sandbox

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("mark"), [], [], body, lineno=line)

    def mark(self, caller: Callable[[], str]) -> str:
        return self.environment.mark(caller())

    def once(self, number: int, tools: object, caller: Callable[[], str]) -> str:
        printed = self.environment.printed
        if tools is not self.environment.tools:  # the template has set its own
            return caller()
        if number not in printed:
            printed[number] = caller()
        return printed[number]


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
