"""Linear models with a squared loss: least squares, and the support vector machine."""

from functools import partial
from typing import NamedTuple

import numpy as np
from pyspark.sql import DataFrame

from firesteel.engine.workspace import Workspace
from firesteel.kernels import squares
from firesteel.kernels.linear import Loss
from firesteel.kernels.quasi_newton import Stopping
from firesteel.kernels.scores import Linear
from firesteel.ml.array_model import ArrayModel
from firesteel.ml.classes import pack_classes
from firesteel.ml.solvers.columns import column_statistics
from firesteel.ml.solvers.linear import Settings, fit_linear
from firesteel.ml.solvers.narrowing import Narrowed, narrowed
from firesteel.ml.twinless import Setting, TwinlessEstimator

_MEMORY, _WORKING_COPIES = 6, 8  # each is one float64 copy of the model
_PATIENCE, _PATIENCE_WITH_KINKS = 2, 8


class LinearModel(ArrayModel):
    _arrays_class = Linear

    @property
    def coefficients(self) -> np.ndarray:
        """Scores by features. A regression has one score, and so do two classes."""
        return self.arrays.coefficients.T

    @property
    def intercepts(self) -> np.ndarray:
        return self.arrays.intercepts


class _Penalised(TwinlessEstimator):
    """Features are penalised as they are, so bring them to one scale first."""

    maxIter = Setting("maxIter", 200, "The most iterations.", 0)
    tol = Setting("tol", 1e-6, "The least share of the first objective worth an iteration.", 0)

    def _solve(
        self, examples: Narrowed, loss: Loss, start: np.ndarray, l1: float, l2: float
    ) -> Linear:
        budget, patience = (
            examples.blocks.workspace.budget,
            _PATIENCE_WITH_KINKS if l1 else _PATIENCE,
        )
        copy = 8 * (examples.width + 1) * len(start)
        budget.require(copy * (_MEMORY + _WORKING_COPIES), "the solver's state")
        budget.require(8 * examples.original_width * len(start), "the coefficients")
        settings = Settings(
            loss=loss,
            intercepts=start,
            fit_intercept=True,
            standardise=False,
            l1=l1,
            l2=l2,
            stopping=Stopping(self.getOrDefault("maxIter"), self.getOrDefault("tol"), patience),
            memory=_MEMORY,
        )
        fit = fit_linear(examples.blocks, examples.width, settings)
        return Linear(np.ascontiguousarray(examples.widen(fit.coefficients).T), fit.intercepts)


class Measured(NamedTuple):
    examples: Narrowed
    center: float  # of the labels
    scale: float


class LeastSquares(_Penalised):
    """Minimises scikit-learn's ElasticNet objective, with regParam λ and elasticNetParam α:

    mean((x·β + b - y)²) / 2  +  λ α ‖β‖₁  +  λ (1 - α) / 2 ‖β‖²
    """

    _classifies = False

    regParam = Setting("regParam", 0.0, "The strength of the penalty.", 0)
    elasticNetParam = Setting("elasticNetParam", 0.0, "The penalty's L1 share.", 0, 1)

    def _pack(self, workspace: Workspace, rows: DataFrame) -> Measured:
        blocks, width = super()._pack(workspace, rows)
        labels = column_statistics(blocks.derive(squares.labels_as_features), 1)
        return Measured(narrowed(blocks, width), labels.means[0], labels.deviations[0] or 1.0)

    def _learn(self, packed: Measured) -> LinearModel:
        examples, center, scale = packed
        l1 = self.getOrDefault("regParam") * self.getOrDefault("elasticNetParam")
        loss = partial(squares.squared_error, center, scale)
        fit = self._solve(
            examples, loss, np.zeros(1), l1 / scale, self.getOrDefault("regParam") - l1
        )
        return LinearModel(Linear(scale * fit.coefficients, center + scale * fit.intercepts), 0)


class LinearSVM(_Penalised):
    """The squared hinge loss, for each class against the rest, as in scikit-learn's LinearSVC.

    Its C is 1 / (regParam * rows). `probability` is the softmax of the margins, not calibrated.
    """

    _classifies = True

    regParam = Setting("regParam", 1e-4, "The strength of the L2 penalty.", 0)

    def _pack(self, workspace: Workspace, rows: DataFrame) -> tuple[Narrowed, np.ndarray]:
        blocks, width, weights = pack_classes(workspace, rows, self._example_columns())
        return narrowed(blocks, width), weights

    def _learn(self, packed: tuple[Narrowed, np.ndarray]) -> LinearModel:
        examples, weights = packed
        constants = 2 * weights / weights.sum() - 1  # the best margins without features
        start, l2 = constants[len(weights) == 2 :], self.getOrDefault("regParam")
        return LinearModel(self._solve(examples, squares.squared_hinge, start, 0, l2), len(weights))
