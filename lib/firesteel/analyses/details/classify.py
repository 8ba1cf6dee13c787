"""The details of `classify`."""

from typing import Literal, TypedDict

from firesteel.analyses.details.features import Input, Weight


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


class ClassifyDetails(TypedDict):
    model: str
    label: str
    positive: str | None  # None with more than two classes
    inputs: list[Input]
    classes: list[ClassScores]  # on the test rows
    confusion: list[Confusion]  # the 400 fullest cells; empty ones are left out
    roc: list[RocPoint]  # about 200 points from (0, 0) to (1, 1); none with more than two classes
    weight_kind: Literal["coefficient", "importance"]
    weights: list[Weight]  # the 30 largest by magnitude, largest first
