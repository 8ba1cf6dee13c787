"""The details of `recommend`."""

from typing import Literal, TypedDict


class RatingError(TypedDict):
    """The test rows whose rating falls in one band."""

    rating: float
    rows: int
    mean_prediction: float


class ItemCount(TypedDict):
    item: str
    users: int
    similar: list[str]  # the 3 items most like it


class Trial(TypedDict):
    """One value of a setting, with the settings that were tuned before it at their best."""

    setting: str
    value: float
    metric: Literal["rmse", "ndcg"]
    training: float
    validation: float


class RecommendDetails(TypedDict):
    implicit: bool
    top: int
    similar: bool  # the table holds similar items, and not the users' lists
    settings: dict[str, float]
    trials: list[Trial]  # none if the settings are the defaults
    by_rating: list[RatingError]  # at most 21; none for implicit feedback
    most_recommended: list[ItemCount]  # at most 15
