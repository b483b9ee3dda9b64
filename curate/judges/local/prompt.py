"""A question in a model's own chat format, cut into the pieces that go round a chunk."""

import datetime
import re
from contextlib import suppress
from typing import NamedTuple

from curate.conversation import Conversation, Message
from curate.judges.question import Question
from curate.tokens.template import ChatTemplate, Renderer, RenderError

# Private-use characters, which no template writes.
_TEXT, _REPLY, _EXPLANATION = "\U000f0000", "\U000f0001", "\U000f0002"
_CLOSED_THOUGHT = re.compile(r"(</think>|<channel\|>)\s*$")
_ANY_DATE = datetime.date(2026, 1, 1)  # today's would make verdicts differ from day to day


class Prompt(NamedTuple):
    before_text: str
    before_reply: str
    before_explanation: str


def render_prompt(question: Question, template: str, named_tokens: dict[str, str]) -> Prompt:
    """Replies are rendered as finished turns, so the template itself closes any thinking."""
    variables = named_tokens | {"enable_thinking": False}

    def render(messages: list[Message], **more: bool) -> str:
        chat = ChatTemplate("its template", {"default": template}, variables | more, _ANY_DATE)
        return _with_the_rubric(Renderer(chat), messages)

    asked = render([*question.messages(_TEXT), Message("assistant", _REPLY)])
    pressed = render([*question.follow_up(_TEXT, _REPLY), Message("assistant", _EXPLANATION)])
    to_reply = _between(asked, _TEXT, _REPLY)
    # Some templates write their empty thought only into the prompt for a reply.
    prompted = render(question.messages(_TEXT), add_generation_prompt=True).rpartition(_TEXT)[2]
    if prompted.startswith(to_reply) and _CLOSED_THOUGHT.search(prompted):
        to_reply = prompted
    return Prompt(asked.rpartition(_TEXT)[0], to_reply, _between(pressed, _REPLY, _EXPLANATION))


def _with_the_rubric(renderer: Renderer, messages: list[Message]) -> str:
    """Some templates refuse a system message, and some drop it."""
    system, first, *rest = messages
    opening = Message("user", f"{system.content}\n\n{first.content}")
    with suppress(RenderError):
        if system.content in (text := renderer.render(Conversation(messages)).text):
            return text
    return renderer.render(Conversation([opening, *rest])).text


def _between(text: str, start: str, end: str) -> str:
    if start not in text or end not in text:
        raise RenderError("its chat template is missing, or leaves messages out")
    return text[text.rindex(start) + 1 : text.rindex(end)]
