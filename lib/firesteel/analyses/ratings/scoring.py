"""How well a recommender predicts and ranks the test rows, in one pass."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from firesteel.analyses.details.recommend import RatingError
from firesteel.analyses.ratings import histories
from firesteel.analyses.ratings.factors import NEW, Factors
from firesteel.analyses.ratings.histories import Entries
from firesteel.engine.passes import fold

_BANDS = 21


class _Totals(NamedTuple):
    rows: int
    covered: int
    squared_errors: np.ndarray  # of the model, of its biases alone and of the mean
    bands: np.ndarray  # for each band of ratings: rows, the ratings' sum and the predictions' sum
    ranked_users: int
    gains: np.ndarray  # summed NDCG and recall, of the model and then of popularity


def score(
    factors: Factors, seen: DataFrame, test: DataFrame, top: int
) -> tuple[dict[str, Any], list[RatingError]]:
    """`seen` are the training histories, and `test` has at least one (user, item, rating)."""
    both = seen.join(histories.by_user(test, "test"), "user", "right")
    totals = fold(both, partial(_totals, factors, top))
    explicit = factors.limits is not None
    errors = np.sqrt(totals.squared_errors / totals.rows).tolist() if explicit else [None] * 3
    gains = (totals.gains / totals.ranked_users).tolist() if totals.ranked_users else [None] * 4
    metrics = {
        **dict(zip(("rmse", "bias_rmse", "baseline_rmse"), errors, strict=True)),
        **dict(zip(("ndcg", "recall", "baseline_ndcg", "baseline_recall"), gains, strict=True)),
        "coverage": totals.covered / totals.rows,
        "test_rows": totals.rows,
    }
    return metrics, [
        RatingError(rating=ratings / rows, rows=int(rows), mean_prediction=predictions / rows)
        for rows, ratings, predictions in totals.bands.T.tolist()
        if rows and explicit
    ]


def ranking_gains(hits: np.ndarray, relevant: np.ndarray, top: int) -> tuple[float, float]:
    """Summed NDCG and recall. `hits` says which ranks hold one of each user's `relevant` items."""
    deepest = max(hits.shape[1], min(top, relevant.max(initial=0)))
    discounts = 1 / np.log2(np.arange(deepest) + 2)
    ideal = np.cumsum(discounts)[np.minimum(relevant, top) - 1]
    ndcg = hits @ discounts[: hits.shape[1]] / ideal
    return ndcg.sum(), (hits.sum(axis=1) / relevant).sum()


def _totals(factors: Factors, top: int, table: pa.Table) -> _Totals:
    users = histories.user_numbers(table, factors.users.ids)
    test = histories.entries(table["test"], factors.items.ids)
    raters = users[test.owners]
    predicted = factors.predict(raters, test.items)
    answers = predicted, factors.predict(raters, test.items, biases_only=True), factors.mean
    return _Totals(
        len(raters),
        int(np.count_nonzero((raters != NEW) & (test.items != NEW))),
        np.array([np.square(answer - test.ratings).sum() for answer in answers]),
        _bands(test.ratings, predicted, *(factors.limits or (0, 0))),
        *_ranking(factors, top, table, users, test),
    )


def _bands(ratings: np.ndarray, predicted: np.ndarray, low: float, high: float) -> np.ndarray:
    bands = np.rint(np.interp(ratings, [low, high], [0, _BANDS - 1])).astype(int)
    return np.array([np.bincount(bands, each, _BANDS) for each in (None, ratings, predicted)])


def _ranking(
    factors: Factors, top: int, table: pa.Table, users: np.ndarray, test: Entries
) -> tuple[int, np.ndarray]:
    """Relevant items are liked and not yet seen. New ones count too, though none can be found."""
    shape = len(table), len(factors.items.ids)
    seen = histories.entries(table["history"], factors.items.ids).matrix(*shape)
    liked = test.ratings > 0 if factors.limits is None else test.ratings >= factors.mean
    liked &= (test.items == NEW) | (seen[test.owners, test.items] == 0)
    wanted = Entries(*(part[liked] for part in test)).matrix(*shape)

    codes = pc.dictionary_encode(histories.keys(table["test"])[0]).indices.to_numpy()
    pairs = np.unique(np.column_stack([test.owners, codes])[liked], axis=0)
    judged, relevant = np.unique(pairs[:, 0], return_counts=True)
    if not len(judged):
        return 0, np.zeros(4)

    def gains(ranked: np.ndarray) -> tuple[float, float]:
        hits = (wanted[judged[:, None], ranked].toarray() > 0) & (ranked != NEW)
        return ranking_gains(hits, relevant, top)

    ours = factors.best_unseen(users[judged], seen[judged], top)
    popular = factors.most_popular_unseen(seen[judged], top)
    return len(judged), np.array([*gains(ours), *gains(popular)])
