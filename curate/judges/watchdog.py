"""Tell a judge that is broken from chunks that it cannot answer."""

from collections.abc import Iterable, Iterator

from curate.errors import CurateError
from curate.judges.judge import Answers, Chunk, Judge, Unanswered
from curate.judges.question import Question

PROBE = "The sum of two and two is four."
_WINDOW = 16


def watched(judge: Judge, question: Question, chunks: Iterable[Chunk]) -> Iterator[Answers]:
    """The judge's answers. Whenever it mostly fails, it must answer a harmless text to go on."""
    n_seen = n_failed = 0
    for answers in judge.ask(question, chunks):
        yield answers
        failures = [answer for _, answer in answers if isinstance(answer, Unanswered)]
        n_seen, n_failed = n_seen + len(answers), n_failed + len(failures)
        is_alarming = any(failure.is_alarming for failure in failures)
        if is_alarming or n_seen >= _WINDOW:
            if is_alarming or 2 * n_failed > n_seen:
                probe(judge, question)
            n_seen = n_failed = 0
    if 2 * n_failed > n_seen:
        probe(judge, question)


def probe(judge: Judge, question: Question) -> None:
    for answers in judge.ask(question.unexplained(), [("", PROBE)]):
        for _, answer in answers:
            if isinstance(answer, Unanswered):
                raise CurateError(
                    f"The judge {judge.name} leaves even a plain sentence unanswered: "
                    f"{answer.cause}. Repair it and run the command again; no stored verdict is "
                    "lost."
                )
