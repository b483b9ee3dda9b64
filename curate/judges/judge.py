"""What every judge offers, and what it answers."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from curate.judges.question import Question

# A model that puts less than this on 0 and 1 together meant to say something else.
_MIN_ANSWER_MASS = 0.5


class Verdict(NamedTuple):
    probability: float  # of the verdict 1
    reasoning: str | None = None
    quote: str | None = None


class Unanswered(NamedTuple):
    cause: str
    is_alarming: bool = False  # a crash or a hang, of which the judge may not recover


Answer = Verdict | Unanswered
Chunk = tuple[str, str]  # a key that comes back with the answer, and the text
Answers = list[tuple[str, Answer]]


class Judge(Protocol):
    name: str  # fit to publish: no folder, host or key

    def identity(self, file_digest: Callable[[Path], str]) -> object:
        """All that decides a verdict, other than the question and the text."""

    def ask(self, question: Question, chunks: Iterable[Chunk]) -> Iterator[Answers]:
        """One answer for each chunk, as they arrive. Raises CurateError if the judge is down."""

    def close(self) -> None: ...


def weigh(zero: float, one: float) -> Answer:
    """A verdict from the model's probabilities for the tokens 0 and 1."""
    if not _MIN_ANSWER_MASS <= zero + one < 2:  # NaN fails too
        return Unanswered(f"the model gave 0 and 1 a probability of {zero + one:.2g} together")
    return Verdict(one / (zero + one))


def out_of_tokens(limit: int) -> Unanswered:
    return Unanswered(
        f"the reply reached judge_options.max_output_tokens ({limit}) before its verdict; raise "
        "that limit, or turn the model's thinking off"
    )
