"""Naive Bayes for rows that hold both counts and measurements. MLlib's takes one or the other."""

from typing import NamedTuple

import numpy as np
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.sql import DataFrame

from firesteel.engine.blocks import Blocks, Passes
from firesteel.engine.workspace import Workspace
from firesteel.errors import UsageError
from firesteel.kernels import bayes
from firesteel.kernels.scores import Likelihoods
from firesteel.ml.array_model import ArrayModel
from firesteel.ml.classes import pack_classes
from firesteel.ml.twinless import Setting, TwinlessEstimator

_WORKING_COPIES = 5


class MixedNaiveBayesModel(ArrayModel):
    _arrays_class = Likelihoods

    @property
    def coefficients(self) -> np.ndarray:
        """Classes by features: the log-odds that one more of a feature adds, at its mean.

        Of two classes, only the second has a row.
        """
        found: Likelihoods = self.arrays
        middle = found.means @ np.exp(found.log_priors)
        slopes = found.log_rates.copy()
        slopes[found.continuous] = (found.means - middle[:, None]) / found.variances
        return np.diff(slopes).T if self.numClasses == 2 else slopes.T - slopes.mean(axis=1)


class Packed(NamedTuple):
    examples: Blocks
    width: int
    class_weights: np.ndarray


class MixedNaiveBayes(TwinlessEstimator):
    """Continuous features are Gaussian within each class, and the others are multinomial counts."""

    _classifies = True

    smoothing = Setting("smoothing", 1.0, "What is added to every count.", 1e-12)
    continuous = Param(
        Params._dummy(),
        "continuous",
        "The places of the features that are not counts. Any with a negative value joins them.",
        TypeConverters.toListInt,
    )

    def _pack(self, workspace: Workspace, rows: DataFrame) -> Packed:
        return Packed(*pack_classes(workspace, rows, self._example_columns()))

    def _learn(self, packed: Packed) -> MixedNaiveBayesModel:
        examples, width, weights = packed
        named = self.getOrDefault("continuous") if self.isSet("continuous") else []
        if outside := [place for place in named if not 0 <= place < width]:
            raise UsageError(f"continuous has {outside[0]}, but the vectors have size {width:,}.")
        state = 8 * width * len(weights)
        examples.workspace.budget.require(_WORKING_COPIES * state, "the sums of each class")
        arguments = named, weights, self.getOrDefault("smoothing"), state
        return MixedNaiveBayesModel(examples.solve(_count, *arguments, state=state), len(weights))


def _count(
    examples: Passes, named: list[int], weights: np.ndarray, smoothing: float, state: int
) -> Likelihoods:
    is_continuous = examples.reduce(bayes.negative_features, merge=np.logical_or)
    is_continuous[named] = True
    continuous = np.flatnonzero(is_continuous)
    sums = examples.reduce(bayes.class_sums, len(weights), returns=state)
    means = sums[continuous] / np.where(weights > 0, weights, 1)
    scatter = examples.reduce(bayes.class_scatter, continuous, means) if len(means) else means
    return bayes.likelihoods(weights, sums, continuous, scatter, smoothing)
