"""From the rows that were read to those selected, in stages, with what left before each."""

from collections.abc import Mapping
from dataclasses import dataclass

from curate.outcomes import MEANINGS

_DROPS = [outcome for outcome in MEANINGS if outcome != "selected"]
_CUT, _AFTER_CUT = _DROPS.index("over_budget"), _DROPS.index("over_cap") + 1
_STAGES = {
    "Read": [],
    "Pool": _DROPS[:_CUT],
    "Reached": _DROPS[_CUT:_AFTER_CUT],
    "Selected": _DROPS[_AFTER_CUT:],
}


@dataclass(frozen=True)
class Stage:
    name: str
    dropped: dict[str, int]
    n_rows: int


def funnel(outcomes: Mapping[str, int]) -> list[Stage]:
    stages, n_rows = [], sum(outcomes.values())
    for name, drops in _STAGES.items():
        dropped = {outcome: outcomes[outcome] for outcome in drops if outcome in outcomes}
        n_rows -= sum(dropped.values())
        stages.append(Stage(name, dropped, n_rows))
    return stages
