"""Read a chat completion. Whatever is not plainly a verdict is no verdict."""

import math
import re
from typing import Any

import msgspec
from msgspec import Struct

from curate.judges.judge import Answer, Unanswered, Verdict, out_of_tokens, weigh
from curate.sources.dialects.text import split_reasoning

_FENCE = re.compile(r"^```(?:json)?|```$")


class _Token(Struct):
    token: str
    logprob: float | None = None
    top_logprobs: "list[_Token] | None" = None


class _Logprobs(Struct):
    content: list[_Token] | None = None


class _Message(Struct):
    content: str | None = None


class Choice(Struct):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def text(self) -> str:
        return split_reasoning(self.message.content or "", "")[0].strip()

    def fields(self) -> dict[str, Any]:
        """A bare 0 or 1, from a server that ignores the schema, is a verdict too."""
        try:
            value = msgspec.json.decode(_FENCE.sub("", self.text))
        except (msgspec.DecodeError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {"verdict": value}


class _Completion(Struct):
    choices: list[Choice]


def first_choice(body: bytes) -> Choice | None:
    try:
        return msgspec.json.decode(body, type=_Completion).choices[0]
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, IndexError):
        return None


def read_verdict(choice: Choice, output_limit: int) -> Answer | None:
    """None if the reply holds no verdict."""
    if choice.finish_reason == "length":
        return out_of_tokens(output_limit)
    digit = str(choice.fields().get("verdict"))
    if digit not in ("0", "1"):
        return None
    tokens = choice.logprobs and choice.logprobs.content
    # The verdict ends the reply. Digits before it belong to the reasoning.
    last = next((token for token in reversed(tokens or []) if _bare(token) in ("0", "1")), None)
    if last is None or not last.top_logprobs:
        return Verdict(float(digit))
    if _bare(last) != digit:
        return Unanswered("the reply's log-probabilities do not end in its verdict")
    mass = {"0": 0.0, "1": 0.0}
    for option in {option.token: option for option in [last, *last.top_logprobs]}.values():
        if _bare(option) in mass and option.logprob is not None:
            mass[_bare(option)] += math.exp(min(option.logprob, 0))
    return weigh(mass["0"], mass["1"])


def _bare(token: _Token) -> str:
    return token.token.strip(' \n":}')
