"""How well a screen's router and judge agree with labelled texts."""

import time

from msgspec import Struct

from curate.judges.judge import Answer, Judge, Unanswered, Verdict
from curate.judges.watchdog import probe, watched
from curate.recipe.judging import JudgeOptions, Screen
from curate.rules.routing import Router
from curate.runtime.progress import Progress
from curate.screening.accuracy import Accuracy, accuracy
from curate.screening.chunks import chunks_of
from curate.screening.questions import question_of
from curate.screening.samples import Sample


class Miss(Struct):
    place: str
    kind: str
    score: float | None
    text: str


class RouterScores(Struct):
    recall: float | None
    routed_share: float


class JudgeScores(Struct):
    name: str
    threshold: float
    accuracy: Accuracy
    auc_among_routed: float | None
    n_unanswered: int
    n_chunks: int
    chunks_per_second: float


class Evaluation(Struct):
    n_texts: int
    n_positives: int
    n_negatives: int
    router: RouterScores
    judge: JudgeScores | None
    misses: list[Miss]


def evaluation(
    samples: list[Sample],
    screen: Screen,
    options: JudgeOptions,
    judge: Judge | None,
    progress: Progress,
) -> Evaluation:
    phrases = Router.of(screen).route_texts([s.text for s in samples])
    routed = {s for s, phrase in zip(samples, phrases, strict=True) if phrase is not None}
    labelled = [sample for sample in samples if sample.label is not None]
    positives = [sample for sample in labelled if sample.label]
    misses = [Miss(s.place, "not routed", None, s.text) for s in positives if s not in routed]
    recall = 1 - len(misses) / len(positives) if positives else None
    router = RouterScores(recall, sum(s in routed for s in samples) / len(samples))
    scores = None
    if judge:
        scores, wrong = _judge_scores(labelled, routed, screen, options, judge, progress)
        misses += wrong
    n_negatives = len(labelled) - len(positives)
    return Evaluation(len(samples), len(positives), n_negatives, router, scores, misses)


def _judge_scores(
    samples: list[Sample],
    routed: set[Sample],
    screen: Screen,
    options: JudgeOptions,
    judge: Judge,
    progress: Progress,
) -> tuple[JudgeScores, list[Miss]]:
    read = [sample for sample in samples if screen.read == "all" or sample in routed]
    chunks = dict(zip(read, chunks_of([sample.text for sample in read], screen), strict=True))
    texts = list(dict.fromkeys(text for each in chunks.values() for text in each))
    answers, seconds = _ask(judge, screen, options, texts, progress)
    scores, misses = {}, []
    for sample in samples:
        found = [(answers[text], text) for text in chunks.get(sample, [])]
        if causes := [answer.cause for answer, _ in found if isinstance(answer, Unanswered)]:
            misses.append(Miss(sample.place, "unanswered", None, causes[0]))
            continue
        verdicts = [(a.probability, text) for a, text in found if isinstance(a, Verdict)]
        scores[sample], deciding = max(verdicts, default=(0.0, None))
        if deciding and (scores[sample] >= screen.dividing_line) != sample.label:
            kind = "false negative" if sample.label else "false positive"
            misses.append(Miss(sample.place, kind, scores[sample], deciding))
    among_routed = {sample: score for sample, score in scores.items() if sample in routed}
    return JudgeScores(
        name=judge.name,
        threshold=screen.dividing_line,
        accuracy=accuracy(scores, screen.dividing_line),
        auc_among_routed=accuracy(among_routed, screen.dividing_line).auc,
        n_unanswered=len(samples) - len(scores),
        n_chunks=len(texts),
        chunks_per_second=len(texts) / seconds,
    ), misses


def _ask(
    judge: Judge, screen: Screen, options: JudgeOptions, texts: list[str], progress: Progress
) -> tuple[dict[str, Answer], float]:
    """Never from the store, since speed is measured too."""
    question = question_of(screen, options).unexplained()
    probe(judge, question)  # so that loading the model and the rubric is not timed
    answers: dict[str, Answer] = {}
    start = time.perf_counter()
    with progress("Judging", len(texts), "chunks") as advance:
        for batch in watched(judge, question, zip(texts, texts, strict=True)):
            answers |= batch
            advance(len(batch))
    return answers, time.perf_counter() - start
