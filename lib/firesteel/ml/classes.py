"""Counting the classes among packed examples."""

import numpy as np
from pyspark.sql import DataFrame

from firesteel.engine.blocks import Blocks
from firesteel.kernels import classes
from firesteel.ml.attributes import declared_classes


def weigh_classes(examples: Blocks, rows: DataFrame, label: str) -> np.ndarray:
    """The weight of each class. There are at least two, and any more that the metadata counts."""
    declared = declared_classes(rows, label)
    limit = declared or classes.MOST_CLASSES
    weights = examples.reduce(classes.class_weights, limit, label, merge=classes.add_weights)
    return np.pad(weights, (0, max(2, declared or len(weights)) - len(weights)))
