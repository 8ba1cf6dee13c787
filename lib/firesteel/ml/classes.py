"""Packing a classifier's examples, and counting their classes on the way."""

from functools import partial, reduce

import numpy as np
from pyspark.sql import DataFrame

from firesteel.engine.blocks import Blocks
from firesteel.engine.examples import ExampleColumns, pack_examples
from firesteel.engine.workspace import Workspace
from firesteel.kernels import classes
from firesteel.ml.attributes import declared_classes


def pack_classes(
    workspace: Workspace,
    rows: DataFrame,
    names: ExampleColumns,
    *,
    as_mllib: bool = False,
    rounding: bool = False,
) -> tuple[Blocks, int, np.ndarray]:
    """`pack_examples`, and each class's weight: at least two, or as many as the metadata counts.

    To MLlib, one class will do, and a row of no weight makes none.
    """
    assert names.label
    declared = declared_classes(rows, names.label)
    weigh = partial(classes.class_weights, limit=declared or classes.MOST_CLASSES, name=names.label)
    blocks, width = pack_examples(workspace, rows, names, weigh, rounding)
    weights = reduce(classes.add_weights, (note.surveyed for note in blocks.notes))
    weights = np.trim_zeros(weights, "b") if as_mllib else weights
    count = max(declared or len(weights), 1 if as_mllib else 2)
    return blocks, width, np.pad(weights, (0, count - len(weights)))
