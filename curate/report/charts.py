"""The geometry of a histogram. Places and heights are percentages, so it fits any width."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

_LEAST_HEIGHT = 1.0  # a bin with one row in a million still shows


@dataclass(frozen=True)
class Mark:
    place: float
    label: str


@dataclass(frozen=True)
class Histogram:
    layers: Mapping[str, Sequence[int]]  # counts by bin, stacked from the bottom up
    ticks: list[Mark]
    line: Mark | None

    @property
    def n_bins(self) -> int:
        return max(map(len, self.layers.values()))

    @property
    def peak(self) -> int:
        return max(map(sum, zip(*self.layers.values(), strict=True)))

    @property
    def paths(self) -> list[tuple[str, str]]:
        """An SVG path for each layer with rows, the topmost first: the others cover its base."""
        paths, heights, peak = [], [0.0] * self.n_bins, self.peak
        for name, counts in self.layers.items():
            heights = [
                below + (count and max(100 * count / peak, _LEAST_HEIGHT))
                for below, count in zip(heights, counts, strict=True)
            ]
            if any(counts):
                steps = (_step(height, len(list(run))) for height, run in groupby(heights))
                paths.append((name, f"M0 100{''.join(steps)}V100"))
        return paths[::-1]


def _step(height: float, n_bins: int) -> str:
    """The pen lifts over empty bins, so that an outline does not run along the axis."""
    return f"V{round(100 - height, 1):g}h{n_bins}" if height else f"V100m{n_bins} 0"


def compact(number: float) -> str:
    """1,250,000 is 1.25M."""
    rounded = float(f"{number:.3g}")
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return f"{rounded:g}"
