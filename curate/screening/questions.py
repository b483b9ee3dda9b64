"""From a screen to the question that the judge gets, and the key of its verdicts."""

from curate.judges.question import Question
from curate.recipe.judging import JudgeOptions, Screen
from curate.runtime.keys import digest


def question_of(screen: Screen, options: JudgeOptions) -> Question:
    return Question(
        rubric=screen.rubric,
        examples=tuple((example.text, example.label) for example in screen.examples),
        reason_first=options.reason_first,
        max_chars=screen.chunk_chars,
        explain_from=screen.threshold,
    )


def question_key(question: Question, judge_identity: object) -> str:
    """Not a `cache_key`: verdicts are dear, and must outlive an upgrade that asks the same."""
    return digest(question.messages(""), judge_identity)[:32]
