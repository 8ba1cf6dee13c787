"""A recommender's figures, in sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

from firesteel.analyses.details.recommend import Trial
from firesteel.analyses.ratings.fitting import Fit, Request
from firesteel.analyses.ratings.settings import LADDERS

_WIDE_GAP = 0.6  # of the training RMSE to the validation RMSE


def verdict(metrics: Mapping[str, Any], fit: Fit, request: Request, engine: str) -> Iterator[str]:
    if not request.implicit:
        yield (
            f"The RMSE on {metrics['test_rows']:,} test ratings is {metrics['rmse']:.3g}"
            f"{_interval(metrics, 'rmse', '.3g')}, against {metrics['bias_rmse']:.3g} for user and "
            f"item biases alone and {metrics['baseline_rmse']:.3g} for the mean rating."
        )
    if metrics["recall"] is not None:
        yield (
            f"A user's top {request.top} holds {metrics['recall']:.1%} of the test items that they "
            f"like{_interval(metrics, 'recall', '.1%')}; the most popular items would hold "
            f"{metrics['baseline_recall']:.1%}."
        )
        if (metrics["ndcg_high"] or 1) < metrics["baseline_ndcg"]:
            yield "The lists do worse than the most popular items, so use those for now."
    if metrics["coverage"] < 1:
        fallback = "popularity" if request.implicit else "the mean and any known bias"
        yield (
            f"{1 - metrics['coverage']:.1%} of the test rows have a new user or item. They count "
            f"in every figure, and fall back on {fallback}."
        )
    if fit.trials:
        yield _on_fitting(fit)
    else:
        cause = (
            "MLlib fitted the model" if engine == "mllib" else "There are too few pairs to validate"
        )
        yield f"{cause}, so its settings are the defaults."
    if repeats := fit.rows - fit.pairs:
        rule = "strengths are added" if request.implicit else "ratings are averaged"
        yield f"{repeats:,} rows repeat a user and an item; their {rule}."


def _interval(metrics: Mapping[str, Any], name: str, form: str) -> str:
    low, high = metrics[f"{name}_low"], metrics[f"{name}_high"]
    return "" if low is None else f" (95% interval {low:{form}} to {high:{form}})"


def _on_fitting(fit: Fit) -> str:
    """The first setting that was tuned is the penalty that matters most."""
    name = fit.trials[0]["setting"]
    chosen: Trial = next(
        t for t in fit.trials if (t["setting"], t["value"]) == (name, getattr(fit.settings, name))
    )
    training, validation, ladder = chosen["training"], chosen["validation"], LADDERS[name]
    if chosen["value"] == ladder[-1]:
        word = "The strongest penalty did best: the data shows little of personal taste."
    elif chosen["value"] == ladder[0]:
        word = "The weakest penalty did best, so the model may under-fit."
    elif chosen["metric"] == "rmse" and training < _WIDE_GAP * validation:
        word = "It over-fits, though no other penalty did better: more ratings would help."
    else:
        word = "Neither a weaker nor a stronger penalty did better."
    return (
        f"The {chosen['metric'].upper()} is {training:.3g} on training pairs and {validation:.3g} "
        f"in validation. {word}"
    )
