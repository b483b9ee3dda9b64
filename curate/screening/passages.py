"""A passage that the judge confirmed in this build also excludes the other documents that hold it.

A judge that reads whole chunks may overlook the same remark in other surroundings.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa
from ahocorasick_rs import AhoCorasick

from curate.recipe.judging import Screen
from curate.runtime.session import Session
from curate.screening.chunk_files import stored_texts
from curate.screening.chunks import chunks_of, flagged_spans

# A shorter one is a turn of phrase that sound documents share.
_MIN_PASSAGE_CHARS = 40


class _Extraction(NamedTuple):
    screen: Screen
    path: str
    chunks: dict[int, list[int]]  # by row


class _Search(NamedTuple):
    screen: Screen
    path: str
    part_rows: list[int]
    passages: dict[str, str]


class Passages:
    def __init__(self, session: Session, screens: Mapping[str, Screen]) -> None:
        self._session, self._screens = session, screens
        self._places: dict[str, dict[str, str]] = defaultdict(dict)  # by screen and passage
        self._read: set[tuple[str, str, int]] = set()
        self._searched: dict[tuple[str, str, int], int] = {}  # how many passages were known

    def spread(self) -> bool:
        """Adds to the table `passage_copies`. Returns whether there was anything to add."""
        return sum(map(self._spread, self._screens)) > 0

    def _spread(self, name: str) -> int:
        database, screen = self._session.database, self._screens[name]
        self._collect(name)
        if not (passages := self._places[name]):
            return 0
        tasks = []
        for path, rows in database.run("passage_holders", screen=name).fetchall():
            if due := [r for r in rows if self._searched.get((name, path, r)) != len(passages)]:
                self._searched |= {(name, path, row): len(passages) for row in due}
                tasks.append(_Search(screen, path, due, passages))
        copies = [copy for found in self._session.workers.map(_search, tasks) for copy in found]
        if copies:
            database.connection.register("found_copies", pa.Table.from_pylist(copies))
            database.run("passage_copies", screen=name)
        return len(copies)

    def _collect(self, name: str) -> None:
        confirmed = self._session.database.run("confirmed_chunks", screen=name).fetchall()
        new = [row for row in confirmed if (name, row[0], row[1]) not in self._read]
        self._read |= {(name, row[0], row[1]) for row in new}
        tasks = [
            _Extraction(self._screens[name], path, {row[1]: row[2] for row in rows})
            for path, rows in groupby(new, itemgetter(0))
        ]
        found = (each for result in self._session.workers.map(_extract, tasks) for each in result)
        places = self._places[name]
        for (*_, place), passages in zip(new, found, strict=True):
            places |= {passage: min(place, places.get(passage, place)) for passage in passages}


def _extract(task: _Extraction) -> list[list[str]]:
    """For each row, its passages."""
    screen = task.screen
    chunked = chunks_of(stored_texts(task.path, list(task.chunks), screen), screen)
    spans = (
        flagged_spans([chunks[index] for index in positive], screen)
        for chunks, positive in zip(chunked, task.chunks.values(), strict=True)
    )
    return [[span for span in of_row if len(span) >= _MIN_PASSAGE_CHARS] for of_row in spans]


def _search(task: _Search) -> list[dict[str, object]]:
    finder = AhoCorasick(list(task.passages))
    texts = stored_texts(task.path, task.part_rows, task.screen)
    return [
        {"path": task.path, "part_row": row, "confirmed_in": min(task.passages[p] for p in held)}
        for row, text in zip(task.part_rows, texts, strict=True)
        if (held := finder.find_matches_as_strings(text, overlapping=True))
    ]
