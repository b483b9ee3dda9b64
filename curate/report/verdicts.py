"""What a screen's judge found: its scores, and its words on some excluded documents."""

from dataclasses import dataclass

from curate.output.manifest import ScreenReport
from curate.report.charts import Histogram, Mark
from curate.runtime.database import Database, Row

_N_BINS = 20
_N_QUOTES = 6


@dataclass(frozen=True)
class Findings:
    scores: Histogram | None
    quotes: list[Row]


def findings_of(database: Database, screen: ScreenReport) -> Findings:
    if not screen.total.n_chunks:
        return Findings(None, [])
    layers = {"confirmed": [0] * _N_BINS, "rest": [0] * _N_BINS}
    rows = database.rows("report_scores", screen=screen.name, n_bins=_N_BINS)
    for row in rows:
        layers["confirmed"][row["bin"]] = row["n_confirmed"]
        layers["rest"][row["bin"]] = row["n_rows"] - row["n_confirmed"]
    ticks = [Mark(place, f"{place / 100:g}") for place in range(0, 101, 25)]
    line = None
    if screen.threshold is not None:
        line = Mark(round(100 * screen.threshold, 1), f"threshold {screen.threshold:g}")
    return Findings(
        Histogram(layers, ticks, line) if rows else None,
        database.rows("report_quotes", screen=screen.name, n_quotes=_N_QUOTES),
    )
