from typing import Literal

import firesteel as fs
from firesteel.analyses.options import HOLDOUT, REGRESSOR, SCALE, SEED, Auto, RegressorName
from firesteel.analyses.result import Result
from firesteel.jobs import options
from firesteel.jobs.inputs import Inputs


def regress(
    inputs: Inputs,
    input: options.Input,
    *,
    label: options.Name,
    text: options.Text = (),
    features: options.Features = None,
    exclude: options.Exclude = (),
    model: Literal[RegressorName, Auto] = REGRESSOR,
    tune: options.Tune = None,
    scale: options.Scale = SCALE,
    test: options.Test = None,
    holdout: options.Holdout = HOLDOUT,
    group: options.Group = None,
    time: options.Time = None,
    seed: options.Seed = SEED,
    engine: options.Engine = "auto",
) -> Result:
    """Fit a model of a number, and evaluate it on rows that it has not seen.

    The table is the test rows with `prediction` added.

    Args:
        label: The numeric column to predict.
        model: The kind of model. `auto` compares a few on validation rows.
    """
    return fs.regress(
        inputs.table(input),
        label,
        text=text,
        features=features,
        exclude=exclude,
        model=model,
        tune=tune,
        scale=scale,
        test=inputs.table(test) if test else None,
        holdout=holdout,
        group=group,
        time=time,
        seed=seed,
        engine=engine,
    )
