"""Rechecks candidate pairs on their text, and remembers the results from round to round."""

import uuid
from functools import cached_property
from pathlib import Path

import numpy as np

from curate.dedup.similarity import Similarity, similarities, vocabularies_of, write_frequencies
from curate.dedup.store import ProseStore
from curate.runtime.session import Session
from curate.runtime.slicing import slices

Pair = tuple[int, int]
_SAMPLE_SIZE = 2000
# What a pair costs beside its text, in the bytes that could be compared in that time.
_BYTES_PER_PAIR = 5000


class Checker:
    def __init__(self, session: Session, store: ProseStore, threshold: float) -> None:
        self._session, self._store, self._threshold = session, store, threshold
        self.known: dict[Pair, float] = {}

    def similarity(self, pair: Pair) -> float:
        if pair not in self.known:
            self.known[pair] = self._similarity(*map(self._store.copy, pair))
        return self.known[pair]

    def check_ahead(self, pairs: list[Pair]) -> None:
        """On all cores, for pairs that `similarity` is likely to be asked for."""
        copies = [(self._store.copy(first), self._store.copy(second)) for first, second in pairs]
        sizes = np.array([a.size + b.size + _BYTES_PER_PAIR for a, b in copies], int)
        tasks = (
            (self._threshold, self._frequencies, copies[start:stop])
            for start, stop in slices(sizes, self._session.sizes.measure_bytes // 8)
        )
        found = (each for task in self._session.workers.map(similarities, tasks) for each in task)
        self.known.update(zip(pairs, found, strict=True))

    @cached_property
    def _similarity(self) -> Similarity:
        return Similarity(self._threshold, self._frequencies)

    @cached_property
    def _frequencies(self) -> Path:
        rows = self._session.database.run("dedup_sample", size=_SAMPLE_SIZE).fetchall()
        path = self._session.workspace.scratch / f"{uuid.uuid4().hex}.npy"
        copies = self._store.encoded(rows, vocabularies_of)
        write_frequencies([copy.summary for copy in copies], path)
        return path
