"""Render a conversation exactly as `apply_chat_template` renders its exported row."""

import datetime
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from jinja2 import TemplateSyntaxError
from jinja2.meta import find_undeclared_variables

from curate.conversation import Conversation
from curate.decoding import decode
from curate.errors import CurateError
from curate.tokens.sandbox import Sandbox, Span
from curate.tokens.tool_loops import may_change_dicts

BUILT_IN = {"think": Path(__file__).with_name("think.jinja")}


@dataclass(frozen=True)
class ChatTemplate:
    name: str
    # "default", and "tool_use" where a tokenizer has a second template for rows with tools.
    texts: dict[str, str]
    variables: dict[str, Any]
    date: datetime.date | None  # what `strftime_now` formats; None if the template never asks

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def marks_generation(self) -> bool:
        return all(re.search(r"\{%[-+]?\s*generation\s*[-+]?%\}", t) for t in self.texts.values())

    def options(self) -> list[str]:
        """The variables that the template reads and that a recipe could set."""
        sandbox = Sandbox(self.date)
        trees = [sandbox.parse(text) for text in self.texts.values()]
        return sorted({name for tree in trees for name in find_undeclared_variables(tree)})

    def turn_markers(self) -> set[str]:
        """Tokens like `<|im_end|>` that the template writes, whether the tokenizer knows them."""
        return {found for text in self.texts.values() for found in re.findall(r"<\|\w+\|>", text)}


class Rendering(NamedTuple):
    text: str
    trained_spans: list[Span]


class RenderError(Exception):
    """The template refused a conversation, or failed on it."""


class Renderer:
    def __init__(self, template: ChatTemplate) -> None:
        self._sandbox = Sandbox(template.date)
        self._variables = {"documents": None, "add_generation_prompt": False} | template.variables
        try:
            compiled = {use: self._sandbox.compiled(t) for use, t in template.texts.items()}
        except TemplateSyntaxError as error:
            raise CurateError(
                f"{template.name}, line {error.lineno}: {error.message} Correct the template, or "
                "choose another."
            ) from error
        self._plain = compiled["default"]
        self._with_tools = compiled.get("tool_use", self._plain)
        trees = map(self._sandbox.parse, template.texts.values())
        self._tools = lru_cache(0 if any(map(may_change_dicts, trees)) else 256)(_decoded_tools)

    def render(self, conversation: Conversation) -> Rendering:
        template = self._with_tools if conversation.tools else self._plain
        try:
            tools, printed = self._tools(msgspec.msgpack.encode(conversation.tools))
            context = self._variables | {"messages": _messages(conversation), "tools": tools}
            return Rendering(*self._sandbox.render(template, context, printed))
        except Exception as error:  # a template can raise anything that Python can
            raise RenderError(str(error) or type(error).__name__) from error


def _decoded_tools(packed: bytes) -> tuple[Any, dict[int, str]]:
    """Rows can share them, unless the template may change them."""
    return decode({"messages": [], "tools": msgspec.msgpack.decode(packed)})["tools"], {}


def _messages(conversation: Conversation) -> list[dict[str, Any]]:
    # transformers also offers the trace under the name that gpt-oss reads.
    return [
        {"thinking": trace, **message} if (trace := message.get("reasoning_content")) else message
        for message in decode({"messages": msgspec.to_builtins(conversation.messages)})["messages"]
    ]
