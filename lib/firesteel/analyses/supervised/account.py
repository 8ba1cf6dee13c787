"""Telling how a model was chosen, and how well it fits."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame

from firesteel.analyses.details.supervised import Fit, SupervisedDetails, Trial, in_words
from firesteel.analyses.features.weights import largest_weights
from firesteel.analyses.result import Result
from firesteel.analyses.supervised.losses import reported
from firesteel.analyses.supervised.predictor import Predictor
from firesteel.analyses.supervised.study import Study
from firesteel.analyses.supervised.targets import Target

_LITTLE = 0.1  # of a fixed guess's squared error, removed
_KEPT = 0.7  # of the gain on the training rows


def details_of(
    found: Study, target: Target, label: str, train: DataFrame, errors: tuple[float, float]
) -> SupervisedDetails:
    """`errors` are the mean squared errors of the model and of a fixed guess on the test rows."""
    classes = len(target.classes)
    kind, weights = largest_weights(found.encoding, found.model, target.classes, train)
    trials = [
        Trial(
            model=each.entrant.name,
            settings=each.settings,
            training=reported(each.training.squared_error, classes),
            validation=reported(each.validation.squared_error, classes),
            accuracy=each.validation.accuracy,
        )
        for each in found.trials
    ]
    return SupervisedDetails(
        model=found.name,
        settings=found.settings,
        label=label,
        inputs=found.notes.inputs,
        measure="Brier score" if classes else "RMSE",
        trials=trials,
        fit=_fit(found.training_error, target, *errors),
        weight_kind=kind,
        weights=weights,
    )


def result(
    found: Study,
    model: Predictor,
    test: DataFrame,
    metrics: dict[str, Any],
    details: SupervisedDetails,
    verdict: Sequence[str],
    notes: Sequence[str],
) -> Result:
    account = [*_on_choice(details), details["fit"]["verdict"]]
    return Result(
        job=model.job,
        metrics=metrics,
        data=model.extended(test),
        model=model,
        findings=[*verdict, *found.warnings, *account, *notes, *found.notes.findings],
        details=details,
        engine=found.notes.engine | {found.name: getattr(found.model, "engine", "mllib")},
    )


def amount(value: float) -> str:
    return f"{value:,.0f}" if 1_000 <= value < 1e15 else f"{value:.4g}"


def _fit(training: float, target: Target, test: float, fixed: float) -> Fit:
    learnt, kept = 1 - training / target.squared_error, 1 - test / fixed if fixed else 0.0
    gains = (
        f"it removes {max(0, learnt):.0%} of a fixed guess's squared error on the training rows, "
        f"and {max(0, kept):.0%} on the test rows"
    )
    if learnt < _LITTLE:
        verdict = f"The model under-fits, or the columns say little: {gains}."
    elif kept < _KEPT * learnt:
        verdict = f"The model over-fits: {gains}. More rows would narrow that gap."
    else:
        verdict = f"The model shows no strong over-fitting: {gains}."
    errors = (reported(each, len(target.classes)) for each in (training, test, fixed))
    return Fit(training=next(errors), test=next(errors), baseline=next(errors), verdict=verdict)


def _on_choice(details: SupervisedDetails) -> list[str]:
    trials = details["trials"]
    if len(trials) < 2:
        return []
    best = {each["model"]: each["validation"] for each in reversed(trials)}
    if len(best) == 1:
        chosen = in_words(details["settings"])
        return [f"Of {len(trials)} settings, the best on validation rows was {chosen}."]
    ranked = ", ".join(
        f"{name} {amount(best[name])}" for name in sorted(best, key=best.__getitem__)
    )
    return [f"Chose {details['model']} by its {details['measure']} on validation rows: {ranked}."]
