"""What `curate judge eval` prints."""

import math

import click
import msgspec

from curate.cli.terminal import printable
from curate.screening.evaluation import Evaluation, JudgeScores, Miss

_MISSES_SHOWN = 50


def print_evaluation(result: Evaluation, layout: str) -> None:
    if layout == "json":
        click.echo(msgspec.json.format(msgspec.json.encode(result)))
        return
    lines = [
        f"{result.n_texts:,} texts: {result.n_positives:,} positive, "
        f"{result.n_negatives:,} negative",
        f"Router: recall {_share(result.router.recall)}, "
        f"routed share {_share(result.router.routed_share)}",
        *(_judge_lines(result.judge) if result.judge else []),
        f"\nMisses: {len(result.misses):,}",
        *map(_miss_line, result.misses[:_MISSES_SHOWN]),
    ]
    if result.misses[_MISSES_SHOWN:]:
        lines.append("--format json lists them all.")
    click.echo(printable("\n".join(lines)))


def _judge_lines(judge: JudgeScores) -> list[str]:
    found = judge.accuracy
    # Rounded down, so that the printed threshold still flags the text that set it.
    best = found.best_threshold and math.floor(found.best_threshold * 1000) / 1000
    return [
        f"Judge: {judge.name}",
        f"  at threshold {judge.threshold:g}: precision {_share(found.precision)}, "
        f"recall {_share(found.recall)}",
        f"  AUC {_figure(found.auc)}; among routed texts {_figure(judge.auc_among_routed)}",
        f"  best threshold {_figure(best)}, with F1 {_figure(found.best_f1)}",
        f"  speed {judge.chunks_per_second:,.2f} chunks a second, over {judge.n_chunks:,} chunks",
        f"  unanswered texts, left out of these figures: {judge.n_unanswered:,}",
    ]


def _miss_line(miss: Miss) -> str:
    score = "" if miss.score is None else f" ({miss.score:.2f})"
    return f"{miss.place}: {miss.kind}{score}: {' '.join(miss.text.split()):.160}"


def _share(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"
