"""The details of `recommend`."""

from typing import TypedDict


class RatingError(TypedDict):
    """The test rows whose rating falls in one band."""

    rating: float
    rows: int
    mean_prediction: float


class ItemCount(TypedDict):
    item: str
    users: int


class RecommendDetails(TypedDict):
    implicit: bool
    top: int
    by_rating: list[RatingError]  # at most 21; none for implicit feedback
    most_recommended: list[ItemCount]  # at most 15
