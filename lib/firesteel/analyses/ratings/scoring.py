"""RMSE, MAE, NDCG and recall, with their baselines and intervals, from sums that merge.

Each figure is a ratio of two sums over the users. A user's rows go together, so it is the users who
count as independent, and the ratio's standard error is that of the delta method.
"""

from typing import Any, NamedTuple

import numpy as np

from firesteel.analyses.details.recommend import RatingError
from firesteel.analyses.intervals import Z
from firesteel.analyses.ratings.factors import Constants

_ERRORS = ("rmse", "bias_rmse", "baseline_rmse", "mae", "baseline_mae")
_GAINS = ("ndcg", "recall", "baseline_ndcg", "baseline_recall")
_WITH_INTERVALS = {"rmse": np.inf, "mae": np.inf, "ndcg": 1.0, "recall": 1.0}  # and their ceilings
_BANDS = 21


class Outcomes(NamedTuple):
    """For each test row. All the rows of a user must be here, or none."""

    owners: np.ndarray  # its user, numbered from 0
    ratings: np.ndarray
    predicted: np.ndarray
    biased: np.ndarray  # what the biases alone predict
    covered: np.ndarray  # it needed no fallback
    wanted: np.ndarray  # it is liked and not yet seen, and the first such row of its pair
    ranks: np.ndarray  # in the user's list, from 1; or 0
    popular_ranks: np.ndarray


class Totals(NamedTuple):
    rows: int
    covered: int
    ratios: np.ndarray  # `ratio_sums` for each of the errors and the gains
    bands: np.ndarray  # for each band of ratings: rows, the ratings' sum and the predictions' sum


def liked(ratings: Any, constants: Constants) -> Any:
    """Of an array or a Spark column."""
    return ratings > 0 if constants.limits is None else ratings >= constants.mean


def totals(found: Outcomes, constants: Constants, top: int) -> Totals:
    misses = [guess - found.ratings for guess in (found.predicted, found.biased, constants.mean)]
    losses = *map(np.square, misses), np.abs(misses[0]), np.abs(misses[2])
    rows = np.bincount(found.owners)
    ratios = [ratio_sums(np.bincount(found.owners, loss), rows) for loss in losses]
    for ranks in (found.ranks, found.popular_ranks):
        for gain in gains(found.owners[found.wanted], ranks[found.wanted], top):
            ratios.append(ratio_sums(gain, np.ones(len(gain))))
    bands = _bands(found.ratings, found.predicted, *(constants.limits or (0, 0)))
    return Totals(len(found.owners), int(found.covered.sum()), np.array(ratios), bands)


def gains(owners: np.ndarray, ranks: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
    """NDCG and recall for each user, from the ranks of all the items that they want."""
    _, owners, wanted = np.unique(owners, return_inverse=True, return_counts=True)
    deepest = max(ranks.max(initial=0), min(top, wanted.max(initial=0)))
    discounts = np.append(0, 1 / np.log2(np.arange(deepest) + 2))
    ideal = np.cumsum(discounts)[np.minimum(wanted, top)]
    return np.bincount(owners, discounts[ranks]) / ideal, np.bincount(owners, ranks > 0) / wanted


def ratio_sums(amounts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    terms = amounts, sizes, amounts * amounts, amounts * sizes, sizes * sizes
    return np.array([len(sizes), *(term.sum() for term in terms)], float)


def metrics(found: Totals, explicit: bool) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name, sums in zip(_ERRORS + _GAINS, found.ratios, strict=True):
        values = _ratio(*sums.tolist()) if explicit or name in _GAINS else [None] * 3
        value, low, high = (v and v ** (0.5 if name.endswith("rmse") else 1) for v in values)
        figures[name] = value
        if name in _WITH_INTERVALS:
            figures |= {
                f"{name}_low": low,
                f"{name}_high": high and min(high, _WITH_INTERVALS[name]),
            }
    return figures | {"coverage": found.covered / found.rows, "test_rows": found.rows}


def by_rating(found: Totals) -> list[RatingError]:
    return [
        RatingError(rating=ratings / rows, rows=int(rows), mean_prediction=predictions / rows)
        for rows, ratings, predictions in found.bands.T.tolist()
        if rows
    ]


def _ratio(users: float, a: float, s: float, aa: float, a_s: float, ss: float) -> list[Any]:
    """The ratio of the sums of the amounts `a` and the sizes `s`, and the ends of its interval."""
    if users < 2:
        return [a / s if users else None, None, None]
    ratio = a / s
    scatter = max(0.0, aa - 2 * ratio * a_s + ratio * ratio * ss)
    margin = Z * (scatter * users / (users - 1)) ** 0.5 / s
    return [ratio, max(0.0, ratio - margin), ratio + margin]


def _bands(ratings: np.ndarray, predicted: np.ndarray, low: float, high: float) -> np.ndarray:
    bands = np.rint(np.interp(ratings, [low, high], [0, _BANDS - 1])).astype(int)
    return np.array(
        [np.bincount(bands, each, _BANDS) for each in (None, ratings, predicted)], float
    )
