"""Learn who likes what, and recommend items that each user has not seen."""

from contextlib import ExitStack
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses import options
from firesteel.analyses.details.recommend import ItemCount, RecommendDetails
from firesteel.analyses.options import Engine
from firesteel.analyses.ratings.columns import RatingColumns, Ratings, complete_rows
from firesteel.analyses.ratings.factors import Factors
from firesteel.analyses.ratings.histories import histories
from firesteel.analyses.ratings.recommender import Recommender
from firesteel.analyses.ratings.scoring import score
from firesteel.analyses.ratings.training import RANK, train
from firesteel.analyses.result import Result
from firesteel.engine.budget import SETTING, Budget
from firesteel.engine.columns import column
from firesteel.engine.passes import cached
from firesteel.errors import DataError, SetupError, UsageError
from firesteel.tables.split import split

_BYTES_PER_ID = 4 * RANK + 128  # its vector, and its key with a place in a look-up table
_ITEMS_SHOWN = 15


def recommend(
    df: DataFrame,
    user: str,
    item: str,
    rating: str | None = None,
    *,
    implicit: bool = False,
    test: DataFrame | None = None,
    top: int = options.TOP,
    holdout: float = options.HOLDOUT,
    seed: int = options.SEED,
    engine: Engine = "auto",
) -> Result:
    """Predict each user's `rating` of each item, and pick their `top` unseen items.

    With `implicit`, the rating is a strength such as a count of plays; with no rating, each row
    counts 1. The figures come from `test`, or else from a model that has not seen a `holdout`
    share of the pairs. The model that is returned has learnt from all of `df`.

    The result's data is (user, item, rank, score), and its details are `RecommendDetails`.
    """
    options.require_choice("engine", engine, Engine)
    fractions = options.holdout_fractions(holdout, test is not None)
    if top < 1:
        raise UsageError(f"top is {top}. Ask for 1 or more items for each user.")
    implicit = implicit or rating is None
    columns = RatingColumns.of(df, user, item, rating)
    tested = None if test is None else complete_rows(columns.select(test), implicit, "test")

    with cached(columns.select(df)) as selected, ExitStack() as held:

        def fit(rows: DataFrame) -> tuple[DataFrame, Factors, str]:
            seen = held.enter_context(cached(histories(rows, given.size, implicit)))
            return seen, *train(seen, implicit, seed, engine)

        given = complete_rows(selected, implicit, "input")
        _require_room(given)
        learnt, unseen = (given.rows, tested.rows) if tested else _hold_out(given, fractions, seed)
        seen, factors, ran = fit(learnt)
        metrics, by_rating = score(factors, seen, unseen, top)
        if not tested:
            seen, factors, ran = fit(given.rows)
        model = Recommender(columns.user, columns.item, factors)
        data = model.recommendations(seen, top)
        favourites = _most_recommended(data)

    metrics |= {
        "train_rows": given.size - (0 if tested else metrics["test_rows"]),
        "users": len(factors.users.ids),
        "items": len(factors.items.ids),
    }
    repeats = given.size - int(factors.users.counts.sum())
    notes = given.findings + (tested.findings if tested else [])
    return Result(
        job="recommend",
        metrics=metrics,
        data=data,
        model=model,
        findings=[*_verdict(metrics, top), *_note_on_repeats(repeats, implicit), *notes],
        details=RecommendDetails(
            implicit=implicit, top=top, by_rating=by_rating, most_recommended=favourites
        ),
        engine={"als": ran},
    )


def _require_room(given: Ratings) -> None:
    """The factors come to the driver and go to each Python worker, whichever engine runs ALS."""
    needed, allowed = given.ids * _BYTES_PER_ID, Budget.of(given.rows.sparkSession).bytes
    if needed > allowed:
        raise SetupError(
            f"About {given.ids:,} users and items need {needed / 2**20:,.1f} MiB, and {SETTING} "
            f"allows {allowed / 2**20:,.1f} MiB. Raise it, or drop the rarest users and items."
        )


def _hold_out(given: Ratings, fractions: tuple[float, float], seed: int) -> list[DataFrame]:
    parts = split(given.rows, fractions, group=["user", "item"], seed=seed)
    if parts[1].isEmpty():
        raise DataError(
            "There are too few different pairs of user and item to hold any out for testing. "
            "Give more rows, or test rows of their own."
        )
    return parts


def _most_recommended(data: DataFrame) -> list[ItemCount]:
    counts = data.groupBy(column(data.columns[1]).cast("string").alias("item")).count()
    found = counts.orderBy(F.desc("count"), "item").limit(_ITEMS_SHOWN).collect()
    return [ItemCount(item=item, users=users) for item, users in found]


def _verdict(metrics: dict[str, Any], top: int) -> list[str]:
    findings = []
    if metrics["rmse"] is not None:
        findings.append(
            f"The RMSE on {metrics['test_rows']:,} test ratings is {metrics['rmse']:.3g}, against "
            f"{metrics['bias_rmse']:.3g} for user and item biases alone and "
            f"{metrics['baseline_rmse']:.3g} for the mean rating."
        )
    if metrics["recall"] is not None:
        findings.append(
            f"A user's top {top} holds {metrics['recall']:.1%} of the test items that they like; "
            f"the most popular items would hold {metrics['baseline_recall']:.1%}."
        )
        if metrics["rmse"] is not None and metrics["ndcg"] < metrics["baseline_ndcg"]:
            findings.append(
                "The lists hold what users would rate highly. For what they would choose, "
                "use implicit."
            )
    if metrics["coverage"] < 1:
        fallback = "popularity" if metrics["rmse"] is None else "the mean and any known bias"
        findings.append(
            f"{1 - metrics['coverage']:.1%} of the test rows have a new user or item. They count "
            f"in every figure, and fall back on {fallback}."
        )
    return findings


def _note_on_repeats(repeats: int, implicit: bool) -> list[str]:
    rule = "strengths are added" if implicit else "ratings are averaged"
    return [f"{repeats:,} rows repeat a user and an item; their {rule}."] if repeats else []
