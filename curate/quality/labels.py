"""The columns that scoring adds to a document."""

from curate.quality import SCORE_COLUMNS
from curate.quality.error_classes import classify
from curate.quality.results import failures
from curate.quality.scores import dimensions, weighted
from curate.sources.reading import Document


def labels(document: Document) -> dict[str, float | str]:
    messages, turns = document.conversation.messages, document.turns
    flagged = {at for at, as_read in enumerate(turns.messages, 1) if turns.has_failed(as_read)}
    failed = list(failures(document.conversation, flagged))
    scores = dimensions(messages, turns, failed)
    numbers = (round(float(score), 4) for score in (weighted(scores), *scores.values()))
    return dict(zip(SCORE_COLUMNS, [*numbers, *classify(messages, turns, failed)], strict=True))
