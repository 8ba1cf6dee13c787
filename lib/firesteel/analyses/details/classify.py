"""The details of `classify`."""

from typing import TypedDict

from firesteel.analyses.details.supervised import SupervisedDetails


class RocPoint(TypedDict):
    threshold: float
    false_positive_rate: float
    true_positive_rate: float
    precision: float


class Confusion(TypedDict):
    actual: str
    predicted: str
    rows: int


class ClassScores(TypedDict):
    label: str
    rows: int
    precision: float
    recall: float
    f1: float


class Reliability(TypedDict):
    """The test rows whose `probability` is in one tenth of its range."""

    claimed: float  # their mean probability
    seen: float  # the share that are of that class
    rows: int


class ClassifyDetails(SupervisedDetails):
    positive: str | None  # None with more than two classes
    threshold: float | None  # None if the likeliest class is predicted
    classes: list[ClassScores]  # on the test rows
    confusion: list[Confusion]  # the 400 fullest cells; empty ones are left out
    roc: list[RocPoint]  # about 200 points from (0, 0) to (1, 1); none with more than two classes
    calibration: list[Reliability]
