"""Precision, recall and AUC of scores against labels."""

from msgspec import Struct

from curate.screening.samples import Sample


class Accuracy(Struct):
    """A figure is None if the labels or the scores leave it undefined."""

    precision: float | None
    recall: float | None
    auc: float | None
    best_threshold: float | None  # the one with the highest F1
    best_f1: float | None


def accuracy(scores: dict[Sample, float], threshold: float) -> Accuracy:
    import polars as pl  # slow to import, and a build does not need it

    def ratio(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
        return (part / whole).fill_nan(None)

    label, score = pl.col("label"), pl.col("score")
    rows = pl.LazyFrame(
        {"label": [sample.label for sample in scores], "score": list(scores.values())},
        schema={"label": pl.Float64, "score": pl.Float64},
    )
    positives, flagged = label.sum(), score >= threshold
    # Mann and Whitney's U: the share of pairs in which the positive text scores higher.
    wins = (score.rank() * label).sum() - positives * (positives + 1) / 2
    overall = rows.select(
        precision=ratio(label.filter(flagged).sum(), flagged.sum()),
        recall=ratio(label.filter(flagged).sum(), positives),
        auc=ratio(wins, positives * (pl.len() - positives)),
    )
    best = (
        rows.group_by("score")
        .agg(label.sum(), n=pl.len())
        .sort("score", descending=True)
        .with_columns(f1=2 * label.cum_sum() / (pl.col("n").cum_sum() + positives))
        .filter(pl.col("f1") > 0)
        .sort("f1", "score", descending=True)
        .select(best_threshold=score.first(), best_f1=pl.col("f1").first())
    )
    return Accuracy(**overall.collect().row(0, named=True), **best.collect().row(0, named=True))
