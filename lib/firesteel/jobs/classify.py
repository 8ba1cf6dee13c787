from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, ValidationError, WrapValidator

import firesteel as fs
from firesteel.analyses.options import (
    CLASSIFIER,
    HOLDOUT,
    SCALE,
    SEED,
    Auto,
    ClassifierName,
    ThresholdRule,
)
from firesteel.analyses.result import Result
from firesteel.jobs import options
from firesteel.jobs.inputs import Inputs

Threshold = Annotated[float, Field(ge=0, le=1)] | ThresholdRule


def _one_message(value: Any, validate: Callable[[Any], Any]) -> Any:
    """Or there would be one for each side of the union."""
    try:
        return validate(value)
    except ValidationError:
        raise ValueError("give a probability from 0 to 1, f1 or balanced") from None


def classify(
    inputs: Inputs,
    input: options.Input,
    *,
    label: options.Name,
    text: options.Text = (),
    features: options.Features = None,
    exclude: options.Exclude = (),
    model: Literal[ClassifierName, Auto] = CLASSIFIER,
    tune: options.Tune = None,
    scale: options.Scale = SCALE,
    positive: options.Name | None = None,
    threshold: Annotated[Threshold | None, WrapValidator(_one_message)] = None,
    balance: bool = False,
    class_weight: dict[str, PositiveFloat] | None = None,
    test: options.Test = None,
    holdout: options.Holdout = HOLDOUT,
    group: options.Group = None,
    time: options.Time = None,
    seed: options.Seed = SEED,
    engine: options.Engine = "auto",
) -> Result:
    """Fit a classifier, and evaluate it on rows that it has not seen.

    The table is the test rows with `prediction` and `probability` added.

    Args:
        label: The column to predict.
        model: The kind of classifier. `auto` compares a few on validation rows.
        positive: Of two classes, the one that F1, precision and recall are about.
        threshold: The least probability at which the positive class is predicted: a number, or
            what to make best on validation rows.
        balance: Give every class the same total weight in the fit.
        class_weight: A class, and the factor by which its rows count in the fit.
    """
    return fs.classify(
        inputs.table(input),
        label,
        text=text,
        features=features,
        exclude=exclude,
        model=model,
        tune=tune,
        scale=scale,
        positive=positive,
        threshold=threshold,
        balance=balance,
        class_weight=class_weight,
        test=inputs.table(test) if test else None,
        holdout=holdout,
        group=group,
        time=time,
        seed=seed,
        engine=engine,
    )
