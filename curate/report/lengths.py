"""Histograms of each source's pool against its selection, by reasoning length and by tokens."""

import math
from collections import defaultdict
from dataclasses import dataclass

from curate.output.manifest import SourceReport
from curate.report.charts import Histogram, Mark, compact
from curate.runtime.database import Database, Row

BINS_PER_DECADE = 10
_FEWEST_BINS = 16
_BINS_FOR_ZERO = 3  # its bar, and a gap before the logarithmic part
# What an `order_by` names if it may sort along the axis.
_SORT_KEYS = {"reasoning": "cot_chars", "tokens": "n_tokens"}

Charts = dict[str, Histogram]  # by axis. One on which no row has a length is left out


@dataclass(frozen=True)
class _Scale:
    """Shared by all sources, so that their charts can be compared."""

    bins: range
    start: int  # where the first of them is drawn

    @classmethod
    def covering(cls, rows: list[Row]) -> "_Scale":
        used = {row["bin"] for row in rows}
        low, high = min(used - {None}), max(used - {None})
        margin = max(1, (_FEWEST_BINS - (high - low)) // 2)
        return cls(range(max(0, low - margin), high + margin + 1), _BINS_FOR_ZERO * (None in used))

    @property
    def width(self) -> int:
        return self.start + len(self.bins)

    def index(self, bin: int | None) -> int:
        return 0 if bin is None else self.start + bin - self.bins.start

    def place(self, length: int) -> float:
        at = self.index(0) + math.log10(length) * BINS_PER_DECADE if length else 0.5
        return round(100 * at / self.width, 1)

    @property
    def ticks(self) -> list[Mark]:
        factors = (1, 3) if self.width <= 3 * BINS_PER_DECADE else (1,)
        lengths = [0] * bool(self.start) + [
            length
            for length in (factor * 10**power for power in range(13) for factor in factors)
            if self.bins.start < math.log10(length) * BINS_PER_DECADE < self.bins.stop
        ]
        return [Mark(self.place(length), compact(length)) for length in lengths]


def length_charts(
    database: Database, sources: list[SourceReport]
) -> tuple[dict[str, Charts], Charts]:
    """Those of each source, and those of all together."""
    all_rows = database.rows("report_lengths", bins_per_decade=BINS_PER_DECADE)
    each: dict[str, Charts] = {source.name: {} for source in sources}
    together = {}
    for axis, sort_key in _SORT_KEYS.items():
        rows = [row for row in all_rows if row["axis"] == axis]
        if not _has_lengths(rows):
            continue
        scale = _Scale.covering(rows)
        together[axis] = _histogram(rows, scale, cut=None)
        by_source = defaultdict(list)
        for row in rows:
            by_source[row["source"]].append(row)
        for source in sources:
            if _has_lengths(own := by_source[source.name]):
                cut = _cut(own) if sort_key in source.order_by.lower() else None
                each[source.name][axis] = _histogram(own, scale, cut)
    return each, together


def _has_lengths(rows: list[Row]) -> bool:
    return any(row["longest"] for row in rows)


def _cut(rows: list[Row]) -> int | None:
    """The length that parts the selected rows from those over budget, if one does."""

    def extremes(outcome: str) -> list[int]:
        exact = [row for row in rows if row["outcome"] == outcome and not row["is_estimate"]]
        return [row[end] for row in exact for end in ("shortest", "longest")]

    selected, passed = extremes("selected"), extremes("over_budget")
    if not selected or not passed:
        return None
    if max(selected) <= min(passed):
        return max(selected)
    return min(selected) if min(selected) >= max(passed) else None


def _histogram(rows: list[Row], scale: _Scale, cut: int | None) -> Histogram:
    layers = {name: [0] * scale.width for name in ("selected", "rest", "estimated")}
    for row in rows:
        other = "estimated" if row["is_estimate"] else "rest"
        layer = layers["selected" if row["outcome"] == "selected" else other]
        layer[scale.index(row["bin"])] += row["n_rows"]
    line = None if cut is None else Mark(scale.place(cut), f"cut at {cut:,}")
    return Histogram(layers, scale.ticks, line)
