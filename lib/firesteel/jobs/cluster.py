from pydantic import PositiveInt

import firesteel as fs
from firesteel.analyses.options import (
    CLUSTERER,
    CRITERION,
    SEED,
    ClustererName,
    ClusterScale,
    Criterion,
)
from firesteel.analyses.result import Result
from firesteel.jobs import options
from firesteel.jobs.inputs import Inputs


def cluster(
    inputs: Inputs,
    input: options.Input,
    *,
    k: PositiveInt | None = None,
    criterion: Criterion = CRITERION,
    max_k: PositiveInt | None = None,
    text: options.Text = (),
    features: options.Features = None,
    exclude: options.Exclude = (),
    model: ClustererName = CLUSTERER,
    scale: ClusterScale = "auto",
    seed: options.Seed = SEED,
    engine: options.Engine = "auto",
) -> Result:
    """Group similar rows, and say what sets each group apart.

    The table is the input with `cluster` added.

    Args:
        k: How many clusters. Without this, the best number is chosen.
        criterion: What makes a number of clusters the best.
        max_k: Try every number of clusters up to this. Without it, as many as help, up to 20.
        model: The kind of clustering.
        scale: How numbers are scaled. `auto` is `standard`, unless they plainly share a unit.
    """
    return fs.cluster(
        inputs.table(input),
        k,
        criterion=criterion,
        max_k=max_k,
        text=text,
        features=features,
        exclude=exclude,
        model=model,
        scale=scale,
        seed=seed,
        engine=engine,
    )
