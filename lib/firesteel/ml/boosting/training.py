"""From packed examples to an ensemble: choose the bins and the rules, and where to grow."""

import logging
from typing import NamedTuple

import numpy as np

from firesteel.engine.blocks import Blocks
from firesteel.errors import DataError
from firesteel.kernels.boosting import together
from firesteel.kernels.boosting.ensemble import Ensemble
from firesteel.kernels.boosting.growth import boost
from firesteel.kernels.boosting.leaves import CELL_BYTES
from firesteel.kernels.boosting.rules import Growth, Rules
from firesteel.kernels.classes import add_weights
from firesteel.kernels.examples import Examples
from firesteel.kernels.trees.bins import Bins
from firesteel.kernels.trees.tree import Tree, features_of
from firesteel.ml.boosting.sharded import ShardedRows
from firesteel.ml.trees import growing
from firesteel.ml.trees.binning import Binning, binned_bytes, look

log = logging.getLogger(__name__)

_UNSEEN_SHARE = 1e-12  # the prior of a class with no rows


class Settings(NamedTuple):
    """Named as the estimators' parameters."""

    maxIter: int
    stepSize: float
    maxLeaves: int
    minInstancesPerNode: int
    regParam: float
    featureFraction: float
    maxBins: int
    patience: int
    seed: int


class Packed(NamedTuple):
    examples: Blocks
    training_rows: int  # the rest are for validation
    binning: Binning


def train(packed: Packed, settings: Settings) -> tuple[Ensemble, int]:
    """The ensemble, and the number of classes or 0."""
    examples, budget = packed.examples, packed.examples.workspace.budget
    totals, layout = look(examples, packed.binning, settings.maxBins, settings.seed)
    classes = packed.binning.classes(totals)
    rules = _rules(packed, settings, layout.bins, classes)
    histograms = 2 * rules.most_leaves * CELL_BYTES * int(rules.growth.starts[-1])
    budget.require(histograms, "one tree's histograms")

    binned = binned_bytes(examples.rows, totals, layout)
    size = binned + max(binned, together.working_bytes(examples.rows, len(rules.priors)))
    trees: list[Tree]
    if size + histograms <= budget.bytes:
        whole = growing.regrouped(examples, layout, [[0]] * len(examples), 1)
        [trees] = whole.map(together.boost_together, rules, _threads(examples))
    else:
        log.info("All rows would take %d MiB, so trees grow from merged histograms", size >> 20)
        rows = ShardedRows(growing.shards(examples, layout, size), rules)
        trees = boost(rows, rules, validating=packed.training_rows < examples.rows)
    return Ensemble.of(trees, layout.bins, rules.priors), classes


def _rules(packed: Packed, settings: Settings, bins: Bins, classes: int) -> Rules:
    starts = np.append(0, np.cumsum(bins.sizes))
    fewest = settings.minInstancesPerNode
    return Rules(
        Growth(features_of(bins), starts, fewest, settings.regParam),
        classes=classes,
        priors=_priors(packed, classes),
        training_rows=packed.training_rows,
        most_leaves=min(settings.maxLeaves, max(1, packed.training_rows // fewest)),
        most_rounds=settings.maxIter,
        patience=settings.patience,
        rate=settings.stepSize,
        feature_share=settings.featureFraction,
        seed=settings.seed,
    )


def _priors(packed: Packed, classes: int) -> np.ndarray:
    """The best constant scores for the training rows."""
    state = packed.examples.first_rows, packed.training_rows, classes
    sums = packed.examples.reduce(_label_sums, *state, merge=add_weights)
    if not (weight := sums.sum() if classes else sums[0]):
        raise DataError("No row with a weight is left to fit. Mark fewer as validation rows.")
    if not classes:
        return sums[1:] / weight
    logs = np.log(sums / weight + _UNSEEN_SHARE)
    return np.diff(logs) if classes == 2 else logs


def _label_sums(block: Examples, first_row: int, training_rows: int, classes: int) -> np.ndarray:
    assert block.labels is not None
    own = slice(max(0, training_rows - first_row))
    labels, weights = block.labels[own], block.weights[own]
    if classes:
        return np.bincount(labels.astype(np.intp), weights, classes)
    return np.array([weights.sum(), weights @ labels])


def _threads(examples: Blocks) -> int:
    """A lone task may use the whole of a local session, but on a cluster only its own cores."""
    context = examples.workspace.spark.sparkContext
    if context._jsc.isLocal():
        return context._jsc.sc().taskScheduler().backend().totalCores()
    return int(context.getConf().get("spark.task.cpus", "1"))
