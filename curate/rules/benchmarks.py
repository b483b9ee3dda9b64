"""Find the documents that hold a benchmark's item, by the word 5-grams that they share."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.conversation import Conversation
from curate.words import distinct, ngram_ids, word_ids

NGRAM_WORDS = 5
# Half of a short item is a common phrase. This many 5-grams are 13 words in a row.
_MIN_SHARED_NGRAMS = 9
_FILTER_SHIFT = np.uint64(64 - 24)


class Item(NamedTuple):
    name: str
    ngrams: np.ndarray  # distinct
    min_overlap: float


def ngrams_of(text: str) -> np.ndarray:
    words = word_ids(text.encode(), with_operators=False)  # `a + b` and `a+b` are one problem
    return ngram_ids(words, NGRAM_WORDS) if len(words) >= NGRAM_WORDS else words[:0]


def write_index(items: list[Item], path: Path) -> None:
    sizes = np.array([len(item.ngrams) for item in items])
    ngrams = np.concatenate([item.ngrams for item in items])
    order = ngrams.argsort(kind="stable")
    shares = np.ceil(sizes * [item.min_overlap for item in items])
    with path.open("wb") as file:
        np.savez(
            file,
            ngrams=ngrams[order],
            owners=np.repeat(np.arange(len(items), dtype=np.int32), sizes)[order],
            sizes=sizes,
            needed=np.maximum(shares, np.minimum(sizes, _MIN_SHARED_NGRAMS)),
            names=np.array([item.name.encode() for item in items]),
        )


class Index:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._ngrams, self._owners = stored["ngrams"], stored["owners"]
            self._sizes, self._needed, self._names = (
                stored[name] for name in ("sizes", "needed", "names")
            )
        self._fewest = self._needed.min()
        # Nearly all of a document's n-grams miss, and a look here is cheaper than a search.
        self._may_be_known = np.zeros(1 << 24, bool)
        self._may_be_known[self._ngrams >> _FILTER_SHIFT] = True

    def item_in(self, conversation: Conversation) -> str | None:
        """Names the item of which the document holds the most, if that is enough."""
        texts = (text for m in conversation.messages for text in (m.reasoning_content, m.content))
        ngrams = ngrams_of("\n".join(filter(None, texts)))
        ngrams = ngrams[self._may_be_known.take((ngrams >> _FILTER_SHIFT).view(np.int64))]
        if len(ngrams) < self._fewest:
            return None
        ngrams = distinct(ngrams)
        starts = self._ngrams.searchsorted(ngrams)
        lengths = self._ngrams.searchsorted(ngrams, "right") - starts
        places = np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
        owners, shared = np.unique(self._owners[places], return_counts=True)
        overlaps = np.where(shared >= self._needed[owners], shared / self._sizes[owners], 0)
        if not overlaps.any():
            return None
        best = np.lexsort((-shared, -overlaps))[0]
        return f"holds {overlaps[best]:.0%} of {self._names[owners[best]].decode()}"


loaded_index = lru_cache(maxsize=1)(Index)
