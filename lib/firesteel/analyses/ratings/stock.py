"""Testing and fitting a recommender by joins and MLlib's ALS, with no factors in any one process.

It is the same model as the engine's, with the default settings.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from firesteel.analyses.ratings import scoring
from firesteel.analyses.ratings.columns import Census, checked, too_few_pairs
from firesteel.analyses.ratings.factors import Constants, Factors
from firesteel.analyses.ratings.fitting import Fit, Request
from firesteel.analyses.ratings.matrices import SIDE
from firesteel.analyses.ratings.recommender import histories
from firesteel.analyses.ratings.settings import (
    BIAS_SWEEPS,
    PRIOR_RATINGS,
    RANK,
    STRONGEST,
    Settings,
)
from firesteel.analyses.ratings.tables import Tables
from firesteel.engine.passes import cached, fold
from firesteel.kernels.als import Objective
from firesteel.ml import ALS
from firesteel.tables.split import split

_ROUNDS = 10
_ROLES = ("user", "item")
_PAIRS_PER_BLOCK = 2_000_000

_Sides = dict[str, DataFrame]  # by role


def fit(rows: DataFrame, request: Request) -> Fit:
    implicit, holdout, top, seed = request
    with cached(rows.withColumns({role: F.col(role).cast("string") for role in _ROLES})) as rows:
        given, test = (rows.where(F.col("tested") == part).drop("tested") for part in (False, True))
        census = _census(given)
        findings = checked(census, None if holdout else _census(test), implicit)
        learnt = given = given.dropna()
        if holdout:
            learnt, test = split(given, (1 - holdout, holdout), group=_ROLES, seed=seed)
            if test.isEmpty() or learnt.isEmpty():
                raise too_few_pairs()
        store, pairs = _train(learnt, implicit, seed)
        totals = _test(store, learnt, test.dropna(), top)
        if holdout:
            store, pairs = _train(given, implicit, seed)
    return Fit(store, totals, census.complete, pairs, store.items.count(), findings)


def _census(rows: DataFrame) -> Census:
    complete = "user is not null and item is not null and rating is not null"
    counts = "count(*)", f"count_if({complete})", f"count_if({complete} and rating < 0)"
    return Census(*rows.selectExpr(*counts).collect()[0])


def _train(rows: DataFrame, implicit: bool, seed: int) -> tuple[Tables, int]:
    """Also gives the number of pairs."""
    merged = rows.groupBy(*_ROLES).agg((F.sum if implicit else F.avg)("rating").alias("rating"))
    with cached(merged) as pairs:
        size = pairs.count()
        als = partial(_with_factors, pairs, blocks=size // _PAIRS_PER_BLOCK, seed=seed)
        sides, constants = (_of_strengths if implicit else _of_ratings)(pairs, als)
    users, items = (_as_side(sides[role], role) for role in _ROLES)
    return Tables(users, items, constants), size


def _of_strengths(pairs: DataFrame, als: Callable[..., _Sides]) -> tuple[_Sides, Constants]:
    strength = F.log1p("rating")
    usual = pairs.select(F.avg(strength)).collect()[0][0] or 1.0
    sides = als(_numbered(pairs), "vector", strength / usual, Settings().of_interest)
    return sides, Constants(sides["user"].count())


def _of_ratings(pairs: DataFrame, als: Callable[..., _Sides]) -> tuple[_Sides, Constants]:
    rating, settings = F.col("rating"), Settings()
    summary = (each(rating) for each in (F.avg, F.stddev_pop, F.min, F.max))
    mean, deviation, low, high = pairs.select(*summary).collect()[0]
    mean, deviation = min(mean, high), deviation or 1.0  # rounding can lift it over equal ratings
    sides = _with_biases(pairs, _numbered(pairs), mean)

    left = rating - mean - F.col("user_bias") - F.col("item_bias")
    spread = _joined(pairs, sides).select(F.sqrt(F.avg(left * left))).collect()[0][0] or 1.0
    sides = als(sides, "vector", left / spread, settings.of_ratings, spread)
    strength = F.least(F.greatest(1 + (rating - mean) / deviation, F.lit(0)), F.lit(STRONGEST))
    sides = als(sides, "interest", strength, settings.of_interest)
    return sides, Constants(sides["user"].count(), mean, (low, high), settings.weight(deviation))


def _joined(pairs: DataFrame, sides: _Sides) -> DataFrame:
    user, item = (sides[role].select(role, f"{role}_number", f"{role}_bias") for role in _ROLES)
    return pairs.join(user, "user").join(item, "item")


def _numbered(pairs: DataFrame) -> _Sides:
    """For each role: its keys, with a number for MLlib, a count and a bias of 0."""

    def side(role: str) -> DataFrame:
        counted = pairs.groupBy(role).count().orderBy(role).rdd.zipWithIndex()
        schema = f"{role} string, {role}_count long, {role}_number int, {role}_bias double"
        return counted.map(lambda each: (*each[0], each[1], 0.0)).toDF(schema).localCheckpoint()

    return {role: side(role) for role in _ROLES}


def _with_biases(pairs: DataFrame, sides: _Sides, mean: float) -> _Sides:
    fitted = dict(sides)
    for role, other in [_ROLES, _ROLES[::-1]] * BIAS_SWEEPS:
        left = F.sum(F.col("rating") - mean - F.col(f"{other}_bias"))
        bias = (left / (F.count("*") + PRIOR_RATINGS)).alias(f"{role}_bias")
        biases = pairs.join(fitted[other], other).groupBy(role).agg(bias)
        fitted[role] = sides[role].drop(f"{role}_bias").join(biases, role).localCheckpoint()
    return fitted


def _with_factors(
    pairs: DataFrame,
    sides: _Sides,
    name: str,
    target: Column,
    objective: Objective,
    user_scale: float = 1.0,
    *,
    blocks: int,
    seed: int,
) -> _Sides:
    """Each side with the column `name`, which ALS fits to `target`."""
    als = ALS(rank=RANK, maxIter=_ROUNDS, seed=seed, engine="mllib", regParam=objective.reg)
    als.setParams(implicitPrefs=objective.implicit, alpha=objective.alpha)
    als.setNumBlocks(max(blocks, pairs.sparkSession.sparkContext.defaultParallelism))
    targets = _joined(pairs, sides).select("user_number", "item_number", target)
    model = als.fit(targets.toDF(*_ROLES, "rating"))

    def extended(role: str, found: DataFrame, scale: float) -> DataFrame:
        vector = F.transform("features", lambda x: (x * scale).cast("float"))
        found = found.select(F.col("id").alias(f"{role}_number"), vector.alias(name))
        return sides[role].join(found, f"{role}_number").localCheckpoint()

    return {
        "user": extended("user", model.userFactors, user_scale),
        "item": extended("item", model.itemFactors, 1.0),
    }


def _as_side(side: DataFrame, role: str) -> DataFrame:
    interest = F.col("interest") if "interest" in side.columns else F.array().cast("array<float>")
    return side.select(role, f"{role}_count", f"{role}_bias", "vector", interest).toDF(*SIDE.names)


def _test(store: Tables, learnt: DataFrame, test: DataFrame, top: int) -> scoring.Totals:
    asked = histories(learnt).join(test.select("user").distinct(), "user", "right")
    rows = store.scored(test, with_biased=True)
    rows = rows.join(
        learnt.select(*_ROLES, F.lit(True).alias("seen")).distinct(), [*_ROLES], "left"
    )
    rankers = {"ranks": store, "popular_ranks": replace(store, view=Factors.popularity_alone)}
    for name, ranker in rankers.items():
        lists = ranker.ranked(asked, top).select(*_ROLES, F.col("rank").alias(name))
        rows = rows.join(lists, [*_ROLES], "left").fillna(0, name)
    first = F.row_number().over(Window.partitionBy(*_ROLES).orderBy(F.desc("rating"))) == 1
    wanted = scoring.liked(F.col("rating"), store.constants) & F.col("seen").isNull() & first
    outcome = F.struct("rating", "prediction", "biased", ~F.col("fallback"), "wanted", *rankers)
    by_user = (
        rows.withColumn("wanted", wanted).groupBy("user").agg(F.collect_list(outcome).alias("rows"))
    )
    return fold(by_user.select("rows"), partial(_totals, store.constants, top))


def _totals(constants: Constants, top: int, table: pa.Table) -> scoring.Totals:
    rows = table["rows"].combine_chunks()
    columns = pc.list_parent_indices(rows), *rows.flatten().flatten()
    outcomes = scoring.Outcomes(*(each.to_numpy(zero_copy_only=False) for each in columns))
    return scoring.totals(outcomes, constants, top)
