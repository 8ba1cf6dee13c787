"""What the analyses that encode columns have in common."""

from typing import Literal, TypedDict

Kind = Literal["number", "category", "date", "text", "vector"]
Unit = Literal["mean", "share", "date", "weight"]  # a date is in days since 1970
WeightKind = Literal["coefficient", "importance"]


class Input(TypedDict):
    """A column that became features."""

    column: str
    kind: Kind
    width: int
    missing: int


class Weight(TypedDict):
    """How much a column, a category or a term counts."""

    name: str
    weight: float
    label: str | None  # the class that a positive coefficient speaks for; None for importances
