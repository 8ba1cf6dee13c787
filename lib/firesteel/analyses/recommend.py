"""Learn who likes what, and recommend items that each user has not seen."""

from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses import options
from firesteel.analyses.details.recommend import ItemCount, RecommendDetails
from firesteel.analyses.options import Engine
from firesteel.analyses.ratings import native, scoring, stock
from firesteel.analyses.ratings.columns import RatingColumns
from firesteel.analyses.ratings.fitting import Request
from firesteel.analyses.ratings.recommender import Recommender, histories, require_top
from firesteel.analyses.ratings.verdict import verdict
from firesteel.analyses.result import Result
from firesteel.engine import resident
from firesteel.engine.choice import choose
from firesteel.errors import require_choice
from firesteel.tables.keys import constant, from_key

_ITEMS_SHOWN = 15
_SIMILAR_SHOWN = 3


def recommend(
    df: DataFrame,
    user: str,
    item: str,
    rating: str | None = None,
    *,
    implicit: bool = False,
    test: DataFrame | None = None,
    top: int = options.TOP,
    similar: bool = False,
    holdout: float = options.HOLDOUT,
    seed: int = options.SEED,
    engine: Engine = "auto",
) -> Result:
    """Predict each user's `rating` of each item, and pick their `top` unseen items.

    With `implicit`, the rating is a strength such as a count of plays; with no rating, each row
    counts 1. Settings are chosen by validation. The figures come from `test`, or else from a model
    that has not seen a `holdout` share of the pairs. The returned one has learnt from all of `df`.

    The result's data is each user's list or, with `similar`, each item's most similar items. Its
    details are `RecommendDetails`.
    """
    require_choice("engine", engine, Engine)
    options.holdout_fractions(holdout, test is not None)
    require_top(top)
    request = Request(implicit or rating is None, holdout if test is None else None, top, seed)
    columns = RatingColumns.of(df, user, item, rating)
    rows = columns.select(df, test)
    fit, ran = choose(
        engine,
        "recommend",
        lambda: resident.run(rows, partial(native.fit, request=request)),
        mllib=lambda: stock.fit(rows, request),
    )

    model = Recommender(columns.user, columns.item, fit.store)
    lists = fit.lists or fit.store.ranked(histories(_given_pairs(rows)), top)
    listed, favourites = _most_recommended(lists, model)
    metrics = scoring.metrics(fit.totals, explicit=not request.implicit) | {
        "catalogue_coverage": listed / fit.items,
        "train_rows": fit.rows - (fit.totals.rows if test is None else 0),
        "users": fit.store.constants.population,
        "items": fit.items,
    }
    unused = ("rating_penalty", "rating_share") if request.implicit else ()
    return Result(
        job="recommend",
        metrics=metrics,
        data=model.similar_items(top) if similar else model.presented(lists.drop("fallback")),
        model=model,
        findings=[*verdict(metrics, fit, request, ran), *fit.findings],
        details=RecommendDetails(
            implicit=request.implicit,
            top=top,
            similar=similar,
            settings={k: v for k, v in fit.settings._asdict().items() if k not in unused},
            trials=list(fit.trials),
            by_rating=[] if request.implicit else scoring.by_rating(fit.totals),
            most_recommended=favourites,
        ),
        engine={"als": ran},
    )


def _given_pairs(rows: DataFrame) -> DataFrame:
    given = rows.where(~F.col("tested")).dropna()
    return given.select(*(F.col(role).cast("string").alias(role) for role in ("user", "item")))


def _most_recommended(lists: DataFrame, model: Recommender) -> tuple[int, list[ItemCount]]:
    """How many items are in any list, and those that are in the most."""
    shown = from_key(F.col("item"), model.item.type).cast("string")
    counted = lists.groupBy("item").agg(F.struct(-F.count("*"), "item", shown).alias("each"))
    first = F.slice(F.sort_array(F.collect_list("each")), 1, _ITEMS_SHOWN)
    listed, found = counted.select(F.count("*"), first).collect()[0]
    keys = constant([key for _, key, _ in found], "array<string>")
    alike = model.neighbours(
        lists.sparkSession.range(0, 1, 1, 1).select(F.explode(keys)), _SIMILAR_SHOWN
    )
    pairs = sorted(alike.select("rank", "user", shown).collect())
    return listed, [
        ItemCount(item=name, users=-users, similar=[other for _, of, other in pairs if of == key])
        for users, key, name in found
    ]
