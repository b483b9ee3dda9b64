"""A question in a model's own chat format, cut into the pieces that go round a chunk."""

import datetime
from typing import NamedTuple

from curate.conversation import Conversation, Message
from curate.judges.question import Question
from curate.tokens.template import ChatTemplate, Renderer, RenderError

# Private-use characters, which no template writes.
_TEXT, _REPLY, _EXPLANATION = "\U000f0000", "\U000f0001", "\U000f0002"
_ANY_DATE = datetime.date(2026, 1, 1)  # today's would make verdicts differ from day to day


class Prompt(NamedTuple):
    before_text: str
    before_reply: str
    before_explanation: str


def render_prompt(question: Question, template: str, named_tokens: dict[str, str]) -> Prompt:
    """Replies are rendered as finished turns, so the template itself closes any thinking."""
    variables = named_tokens | {"enable_thinking": False}
    renderer = Renderer(ChatTemplate("its template", {"default": template}, variables, _ANY_DATE))
    asked = _render(renderer, [*question.messages(_TEXT), Message("assistant", _REPLY)])
    pressed = [*question.follow_up(_TEXT, _REPLY), Message("assistant", _EXPLANATION)]
    return Prompt(
        asked.rpartition(_TEXT)[0],
        _between(asked, _TEXT, _REPLY),
        _between(_render(renderer, pressed), _REPLY, _EXPLANATION),
    )


def _render(renderer: Renderer, messages: list[Message]) -> str:
    try:
        return renderer.render(Conversation(messages)).text
    except RenderError:  # some templates have no system role
        system, first, *rest = messages
        opening = Message("user", f"{system.content}\n\n{first.content}")
        return renderer.render(Conversation([opening, *rest])).text


def _between(text: str, start: str, end: str) -> str:
    if start not in text or end not in text:
        raise RenderError("its chat template is missing, or leaves messages out")
    return text[text.rindex(start) + 1 : text.rindex(end)]
