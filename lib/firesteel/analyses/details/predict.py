"""The details of `predict`."""

from typing import TypedDict


class PredictDetails(TypedDict):
    model: str  # the job that fitted it
    outputs: list[str]  # the columns that were added
    counts: list[dict[str, str | int]]  # {"value", "rows"}: the 50 commonest classes or clusters
