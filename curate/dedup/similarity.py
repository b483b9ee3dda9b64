"""Similarity by words: the Jaccard index of 3-grams, which the TF-IDF cosine may raise."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.conversation import Conversation
from curate.dedup.prose import NGRAM_WORDS, prose_of
from curate.sources.copies import Copy
from curate.words import distinct, ngram_ids, word_ids, word_ids_of_each


class _Text(NamedTuple):
    ngrams: np.ndarray
    words: np.ndarray
    counts: np.ndarray


class Similarity:
    """Of stored prose. Exact if it can reach the threshold, and otherwise below that."""

    def __init__(self, threshold: float, frequencies: Path) -> None:
        self._lowest_jaccard = lowest_jaccard(threshold)
        self._words, self._frequencies = np.asarray(np.load(frequencies, mmap_mode="r"))
        self._text = lru_cache(maxsize=2048)(_text)

    def __call__(self, first: Copy, second: Copy) -> float:
        a, b = self._text(first), self._text(second)
        shared = len(np.intersect1d(a.ngrams, b.ngrams, assume_unique=True))
        jaccard = shared / (len(a.ngrams) + len(b.ngrams) - shared)
        if self._lowest_jaccard <= jaccard < 1:
            return max(jaccard, (jaccard + self._cosine(a, b)) / 2)
        return jaccard

    def _cosine(self, a: _Text, b: _Text) -> float:
        x, y = self._weights(a), self._weights(b)
        _, in_a, in_b = np.intersect1d(a.words, b.words, assume_unique=True, return_indices=True)
        return min(1.0, float(x[in_a] @ y[in_b] / np.sqrt((x @ x) * (y @ y))))

    def _weights(self, text: _Text) -> np.ndarray:
        """As scikit-learn weighs them by default."""
        at, n_texts = self._words.searchsorted(text.words), self._frequencies[-1]
        found = np.where(self._words[at] == text.words, self._frequencies[at], 0)
        return np.asarray(text.counts * (np.log((1 + n_texts) / (1 + found)) + 1))


def lowest_jaccard(threshold: float) -> float:
    """With a cosine of 1, this Jaccard index would just do."""
    return max(0.0, 2 * threshold - 1)


def similarities(task: tuple[float, Path, list[tuple[Copy, Copy]]]) -> list[float]:
    threshold, frequencies, pairs = task
    similarity = Similarity(threshold, frequencies)
    return [similarity(*pair) for pair in pairs]


def vocabularies_of(conversations: list[Conversation]) -> list[tuple[bytes, bytes]]:
    """For `copy_rows`: nothing to store, and the distinct words as the summary."""
    texts = list(map(prose_of, conversations))
    return [(b"", distinct(words).tobytes()) for words in word_ids_of_each(texts)]


def write_frequencies(vocabularies: list[bytes], path: Path) -> None:
    """The words in order, and how many texts hold each. The last stands for one that all do."""
    in_all = b"\xff" * 8 * len(vocabularies)
    words = np.frombuffer(b"".join([*vocabularies, in_all]), np.uint64)
    np.save(path, np.array(np.unique(words, return_counts=True), np.uint64))


def _text(copy: Copy) -> _Text:
    words = word_ids(copy.read())
    return _Text(distinct(ngram_ids(words, NGRAM_WORDS)), *np.unique(words, return_counts=True))
