from pydantic import PositiveInt

import firesteel as fs
from firesteel.analyses.options import HOLDOUT, SEED, TOP
from firesteel.analyses.result import Result
from firesteel.jobs import options
from firesteel.jobs.inputs import Inputs


def recommend(
    inputs: Inputs,
    input: options.Input,
    *,
    user: options.Name,
    item: options.Name,
    rating: options.Name | None = None,
    implicit: bool = False,
    top: PositiveInt = TOP,
    similar: bool = False,
    test: options.Test = None,
    holdout: options.Holdout = HOLDOUT,
    seed: options.Seed = SEED,
    engine: options.Engine = "auto",
) -> Result:
    """Complete a ratings matrix with ALS, and recommend items that each user has not met.

    The table has the user, the item, its `rank` and its `score`, and for ratings a `prediction`.

    Args:
        user: The column of users.
        item: The column of items.
        rating: The column of ratings. Without this, each row counts as one interaction.
        implicit: Take the ratings as strengths of interest, such as plays, and not as opinions.
        top: How many items each list holds.
        similar: List the items that are most like each item, in place of each user's items.
    """
    return fs.recommend(
        inputs.table(input),
        user,
        item,
        rating,
        implicit=implicit,
        top=top,
        similar=similar,
        test=inputs.table(test) if test else None,
        holdout=holdout,
        seed=seed,
        engine=engine,
    )
