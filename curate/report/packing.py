"""How many sequences the train split fills, if a trainer packs whole documents."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass

from curate.runtime.database import Database


@dataclass(frozen=True)
class Packing:
    sequence_length: int
    n_documents: int
    n_tokens: int
    n_sequences: int


def packing_of(database: Database, sequence_length: int) -> Packing:
    counts = dict(database.run("report_train_lengths").fetchall())
    return Packing(
        sequence_length,
        n_documents=sum(counts.values()),
        n_tokens=sum(length * count for length, count in counts.items()),
        n_sequences=first_fit_decreasing(counts, sequence_length),
    )


def first_fit_decreasing(counts: Mapping[int, int], capacity: int) -> int:
    """The sequences needed for so many documents of each length, none above the capacity.

    It fills one sequence, longest documents first, and repeats that filling while documents last.
    So its time depends on the number of lengths, not of documents.
    """
    left, lengths, n_sequences = dict(counts), sorted(counts), 0
    while lengths:
        filling, room, at = [], capacity, len(lengths)
        while (at := bisect_right(lengths, room, hi=at) - 1) >= 0:
            length = lengths[at]
            count = min(left[length], room // length)
            filling.append((at, length, count))
            room -= length * count
        repeats = min(left[length] // count for _, length, count in filling)
        n_sequences += repeats
        for at, length, count in filling:
            left[length] -= repeats * count
            if not left[length]:
                del lengths[at]
    return n_sequences
