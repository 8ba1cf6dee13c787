"""What LogisticRegression and LinearSVC share."""

from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import DataFrame

from firesteel.engine.workspace import Workspace
from firesteel.errors import DataError
from firesteel.kernels import linear
from firesteel.kernels.quasi_newton import Stopping
from firesteel.ml.classes import pack_classes
from firesteel.ml.native import NativeEstimator
from firesteel.ml.solvers.linear import FLOAT32_TOL, LinearFit, Settings, fit_linear
from firesteel.ml.solvers.narrowing import Narrowed, narrowed

# Besides its memory of steps, the solver holds about this many float64 copies of the model.
_WORKING_COPIES = 8
_LEAST_MEMORY, _MOST_MEMORY = 3, 10
_PATIENCE_WITH_KINKS = 8  # there, one flat iteration says little
# On so little data, passes cost nothing and bring the last digits. MLlib always waits this long.
_CHEAP_BYTES, _PATIENCE_WHEN_CHEAP = 4 << 20, 20


class Packed(NamedTuple):
    examples: Narrowed
    class_weights: np.ndarray


class LinearClassifier(NativeEstimator):
    _packing_params = frozenset({"tol"})

    def _pack(self, workspace: Workspace, rows: DataFrame) -> Packed:
        names, rounding = self._example_columns(), self.getOrDefault("tol") >= FLOAT32_TOL
        blocks, width, weights = pack_classes(
            workspace, rows, names, as_mllib=True, rounding=rounding
        )
        return Packed(narrowed(blocks, width), weights)

    def _require_two_classes(self, class_weights: np.ndarray, fix: str) -> None:
        if len(class_weights) > 2:
            raise DataError(
                f"The label column {self.getOrDefault('labelCol')!r} has classes 0 to "
                f"{len(class_weights) - 1}, but this model takes only 0 and 1. {fix}"
            )

    def _solve(
        self, examples: Narrowed, loss: linear.Loss, intercepts: np.ndarray, l1_share: float = 0
    ) -> LinearFit:
        blocks, budget, get = examples.blocks, examples.blocks.workspace.budget, self.getOrDefault
        model_bytes = 8 * (examples.width + 1) * len(intercepts)
        budget.require((_WORKING_COPIES + _LEAST_MEMORY) * model_bytes, "the solver's state")

        l1 = get("regParam") * l1_share
        patience = _PATIENCE_WITH_KINKS if l1 or loss is linear.hinge else 1
        if blocks.nbytes + model_bytes < _CHEAP_BYTES:
            patience = _PATIENCE_WHEN_CHEAP
        settings = Settings(
            loss=loss,
            intercepts=intercepts * get("fitIntercept"),
            fit_intercept=get("fitIntercept"),
            standardise=get("standardization"),
            l1=l1,
            l2=get("regParam") - l1,
            stopping=Stopping(get("maxIter"), get("tol"), patience),
            memory=min(_MOST_MEMORY, budget.bytes // model_bytes - _WORKING_COPIES),
        )
        return fit_linear(blocks, examples.width, settings)

    def _summary_columns(self, model: Any, dataset: DataFrame, score: str) -> tuple[Any, ...]:
        """The predictions, and the names of their score, prediction, label and weight columns."""
        scorer = model.copy()
        for param in (score, "predictionCol"):  # a summary needs those that were switched off too
            scorer._set(**{param: self.getOrDefault(param) or f"{param}_{self.uid}"})
        _, label, weight = self._example_columns()
        names = scorer.getOrDefault(score), scorer.getPredictionCol(), label, weight or "weightCol"
        return scorer.transform(dataset)._jdf, *names
