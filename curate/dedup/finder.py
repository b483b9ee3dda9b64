"""Keeps the table `near_duplicates`, for mixes and for traces alike."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa

from curate.dedup.checker import Checker
from curate.dedup.lexical import Lexical, Match
from curate.dedup.prose import N_HASHES
from curate.dedup.semantic import Semantic
from curate.dedup.store import ProseStore
from curate.recipe.steps import Dedup
from curate.runtime.session import Session
from curate.sources.reader import SourceFile

_MATCHES = pa.schema(
    {"turn": pa.int64(), "original": pa.int64(), "similarity": pa.float64(), "method": pa.string()}
)


class NearDuplicates:
    def __init__(self, session: Session, files: Mapping[str, SourceFile], settings: Dedup) -> None:
        self._session = session
        self._store = store = ProseStore(session, files)
        checker = Checker(session, store, settings.max_similarity)
        self._lexical = Lexical(settings.max_similarity, checker)
        # A round that drops rows but lets none in compares the same items again.
        self._matches = lru_cache(maxsize=1)(self._find_matches)
        self._semantic = None
        if settings.semantic:
            self._semantic = Semantic(settings.max_similarity, store.prose, session.workers.count)

    def update(self) -> bool:
        """Compares the rows of the table `compared`. Returns whether the result has changed."""
        database = self._session.database
        items = self._store.add(database.run("compared_rows").fetchall())
        turns = {item: turn for turn, item in enumerate(items) if self._store.sketches[item]}
        found = [
            dict(zip(_MATCHES.names, (turns[m.item], turns[m.original], *m[2:]), strict=True))
            for m in self._matches(tuple(turns))
        ]
        before = database.run("near_duplicate_rows").fetchall()
        database.connection.register("matches", pa.Table.from_pylist(found, _MATCHES))
        database.run("near_duplicates")
        return database.run("near_duplicate_rows").fetchall() != before

    def _find_matches(self, in_turn: tuple[int, ...]) -> list[Match]:
        items = list(in_turn)
        joined = b"".join(self._store.sketches[item] for item in items)
        found = self._lexical.matches(items, np.frombuffer(joined, "<u2").reshape(-1, N_HASHES))
        if self._semantic:
            dropped = {match.item for match in found}
            rest = [item for item in items if item not in dropped]
            with self._session.progress("Embedding", len(rest), "chunks") as advance:
                found += self._semantic.matches(rest, advance)
        return found
