"""What the details of `classify` and `regress` have in common."""

from typing import Any, Literal, TypedDict

from firesteel.analyses.details.features import Input, Weight, WeightKind

Settings = dict[str, Any]  # of an estimator's parameters, by name


class Trial(TypedDict):
    """A model fitted without the validation rows. Its errors are in the `measure`."""

    model: str
    settings: Settings
    training: float
    validation: float
    accuracy: float | None  # on the validation rows; None for a number


class Fit(TypedDict):
    """The errors of the final model, in the `measure`."""

    training: float
    test: float
    baseline: float  # of a fixed guess, on the test rows
    verdict: str


class SupervisedDetails(TypedDict):
    model: str  # the one that was chosen, if `auto` was asked for
    settings: Settings
    label: str
    inputs: list[Input]
    measure: Literal["Brier score", "RMSE"]
    trials: list[Trial]  # the leaderboard, best first; empty if nothing was validated
    fit: Fit
    weight_kind: WeightKind
    weights: list[Weight]  # the 30 largest by magnitude, largest first


def in_words(settings: Settings) -> str:
    return ", ".join(
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in settings.items()
    )
