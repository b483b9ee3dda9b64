"""The gate that a judge passes before its verdicts count."""

from typing import TYPE_CHECKING

from msgspec import Struct

from curate.errors import CurateError

if TYPE_CHECKING:  # what only reads a manifest has no need of them
    from curate.recipe.judging import JudgeOptions, Screen
    from curate.runtime.database import Row


class Calibration(Struct):
    n_positives: int
    n_positives_found: int
    n_negatives: int
    n_negatives_cleared: int

    def __str__(self) -> str:
        return (
            f"found {self.n_positives_found} of {self.n_positives} positive examples, and cleared "
            f"{self.n_negatives_cleared} of {self.n_negatives} negative ones"
        )


def check_calibration(
    judge: str, name: str, screen: "Screen", options: "JudgeOptions", results: list["Row"]
) -> Calibration:
    """`results` has each example's score or failure. An unanswered example is a miss."""
    right: list[int] = []
    misses = []
    for example, result in zip(screen.calibration, results, strict=True):
        score, failure = result["score"], result["failure"]
        if failure is None and (score >= screen.dividing_line) == example.label:
            right.append(example.label)
        else:
            got = f"no answer ({failure})" if failure else f"{score:.2f}"
            misses.append(f"  wanted {example.label}, got {got}: {example.text!r:.100}")
    labels = [example.label for example in screen.calibration]
    found = Calibration(labels.count(1), right.count(1), labels.count(0), right.count(0))
    if _reaches(found.n_positives_found, found.n_positives, options.min_recall) and _reaches(
        found.n_negatives_cleared, found.n_negatives, options.min_specificity
    ):
        return found
    summary = (
        f"The judge {judge} is refused: it failed the calibration of {name}. At the threshold "
        f"{screen.dividing_line:g} it {found}."
    )
    fix = (
        "Use a stronger judge, try it with `curate judge eval`, or lower judge_options.min_recall "
        f"(now {options.min_recall:g}) and min_specificity (now {options.min_specificity:g})."
    )
    raise CurateError("\n".join([summary, *misses[:20], fix]))


def _reaches(right: int, total: int, share: float) -> bool:
    return not total or right / total >= share
