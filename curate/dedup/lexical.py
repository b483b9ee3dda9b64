"""Which texts to compare by their words: those whose sketches agree in a band."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from curate.dedup.checker import Checker, Pair
from curate.dedup.prose import N_HASHES
from curate.dedup.similarity import lowest_jaccard
from curate.words import MIXER

_WANTED_RECALL = 0.998
_RIVALS_IN_A_BUCKET = 64
_RIVALS_TO_RECHECK = 16
# Four standard errors of a sketch's estimate.
_SLACK = 2 / N_HASHES**0.5
_BAND_FACTORS = np.full(16, MIXER).cumprod()


class Match(NamedTuple):
    item: int
    original: int
    similarity: float
    method: str


class Lexical:
    """Items are numbers."""

    def __init__(self, threshold: float, checker: Checker) -> None:
        self._threshold, self._checker = threshold, checker
        self._lowest_jaccard = lowest_jaccard(threshold)

    def matches(self, items: list[int], sketches: np.ndarray) -> list[Match]:
        """Items are in order of preference. Each is compared with those before it that stay."""
        buckets, known = _shared_buckets(sketches, self._lowest_jaccard), self._checker.known
        # The walk is serial. A trial in which every new pair is alike foretells most of its work.
        trial = list(self._walk(items, sketches, buckets, lambda pair: known.get(pair, 1.0)))
        if not (new := [pair for m in trial if (pair := (m.original, m.item)) not in known]):
            return trial
        self._checker.check_ahead(new)
        return list(self._walk(items, sketches, buckets, self._checker.similarity))

    def _walk(
        self,
        items: list[int],
        sketches: np.ndarray,
        buckets: np.ndarray,
        similarity_of: Callable[[Pair], float],
    ) -> Iterator[Match]:
        staying: dict[int, list[int]] = defaultdict(list)
        for at in np.flatnonzero((buckets >= 0).any(axis=1)).tolist():
            own = [staying[bucket] for bucket in buckets[at].tolist() if bucket >= 0]
            rivals = sorted({rival for bucket in own for rival in bucket[-_RIVALS_IN_A_BUCKET:]})
            for rival in self._likeliest(rivals, sketches, at):
                if (similarity := similarity_of((items[rival], items[at]))) >= self._threshold:
                    yield Match(items[at], items[rival], similarity, "lexical")
                    break
            else:
                for bucket in own:
                    bucket.append(at)

    def _likeliest(self, rivals: list[int], sketches: np.ndarray, at: int) -> list[int]:
        if not rivals:
            return []
        estimates = (sketches[rivals] == sketches[at]).mean(axis=1)
        best = np.argsort(-estimates, kind="stable")[:_RIVALS_TO_RECHECK]
        margin = 2 * _SLACK * (self._lowest_jaccard * (1 - self._lowest_jaccard)) ** 0.5
        return [rivals[n] for n in best if estimates[n] >= self._lowest_jaccard - margin]


def _shared_buckets(sketches: np.ndarray, jaccard: float) -> np.ndarray:
    """For each item and band: its bucket, or -1 if it is alone there."""
    widths = range(16, 0, -1)
    width = next(
        (w for w in widths if 1 - (1 - jaccard**w) ** (N_HASHES // w) >= _WANTED_RECALL), 1
    )
    buckets = np.empty((len(sketches), N_HASHES // width), np.int64)
    for band in range(buckets.shape[1]):
        # Numbers sort faster than byte strings, and a chance collision only adds a candidate.
        keys = sketches[:, band * width : (band + 1) * width] @ _BAND_FACTORS[:width]
        _, ids, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        buckets[:, band] = np.where(sizes[ids] > 1, ids + band * len(sketches), -1)
    return buckets
