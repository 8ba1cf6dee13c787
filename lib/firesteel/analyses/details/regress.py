"""The details of `regress`."""

from typing import TypedDict

from firesteel.analyses.details.supervised import SupervisedDetails


class Point(TypedDict):
    actual: float
    prediction: float


class ErrorBand(TypedDict):
    """The test rows whose prediction less label is in a range. The outer bands are open-ended."""

    low: float
    high: float
    rows: int


class RegressDetails(SupervisedDetails):
    points: list[Point]  # at most 500 test rows, chosen by hash
    errors: list[ErrorBand]
