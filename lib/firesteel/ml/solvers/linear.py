"""Penalised linear classifiers, with MLlib's objective:

    Σ w loss(x·β + b, y) / Σ w  +  l2/2 ‖σβ‖²  +  l1 ‖σβ‖₁

σ is each feature's standard deviation, or 1 without standardisation. Either way the search runs on
standardised, centered features, with the data left as it is and the scaling moved onto β.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firesteel.engine.blocks import Blocks, Passes
from firesteel.kernels import linear, quasi_newton
from firesteel.kernels.curvature import Measuring
from firesteel.kernels.examples import in_single_precision
from firesteel.kernels.quasi_newton import Evaluation, Preconditioner
from firesteel.kernels.rounding import WORTH_HALVING
from firesteel.ml.solvers.columns import Columns, column_statistics

# Up to here the whole curvature matrix costs less than the passes that it saves.
_WIDEST_GRAM = 1024
_CHEAP_GRAM = 128  # and up to here, so does measuring it at every step
_FEWEST_MEASURED, _MEASURED_PER_FEATURE = 50_000, 30  # rows, for the curvature matrix
FLOAT32_TOL = 1e-7
_LEAST_CURVATURE = 1e-6  # of the largest; float32's rounding lies below


@dataclass(frozen=True)
class Settings:
    loss: linear.Loss
    intercepts: np.ndarray  # one for each score, to start from
    fit_intercept: bool
    standardise: bool
    l1: float
    l2: float
    stopping: quasi_newton.Stopping
    memory: int


class LinearFit(NamedTuple):
    coefficients: np.ndarray  # scores by features
    intercepts: np.ndarray
    history: list[float]


def fit_linear(examples: Blocks, width: int, settings: Settings) -> LinearFit:
    columns = column_statistics(examples, width)
    # A wide model's many passes are bound by memory and traffic, and float32 halves both.
    single = (
        width > _WIDEST_GRAM
        and examples.nbytes > WORTH_HALVING
        and settings.stopping.tol >= FLOAT32_TOL
        and not columns.far_from_zero[columns.deviations > 0].any()
    )
    one_sparse_score = len(settings.intercepts) == 1 and examples.nbytes < examples.rows * width
    if single and not one_sparse_score:  # those passes are no slower on the rows as they are
        examples = examples.derive(in_single_precision)
    precision = np.dtype(np.float32 if single else np.float64)
    state = precision.itemsize * width * len(settings.intercepts)
    return examples.solve(_minimise, columns, settings, precision, state=state)


def _minimise(
    examples: Passes, columns: Columns, settings: Settings, precision: np.dtype
) -> LinearFit:
    problem = _Problem(examples, columns, settings, precision)
    start = np.zeros(problem.shape)
    start[-1] = settings.intercepts
    l1 = np.repeat(settings.l1 * problem.penalised, problem.shape[1]) if settings.l1 else None
    point, history = quasi_newton.minimise(
        problem.evaluate, start.ravel(), l1, settings.stopping, settings.memory
    )
    coefficients, intercepts = problem.unscaled(point.reshape(problem.shape))
    return LinearFit(coefficients.T, intercepts, history)


class _Problem:
    """The smooth part of the objective. A point has a row per feature, then one of intercepts."""

    def __init__(self, examples: Passes, columns: Columns, settings: Settings, precision: np.dtype):
        self._precision = precision
        self._examples, self._columns, self._settings = examples, columns, settings
        width = len(columns.means)
        self.shape = (width + 1, len(settings.intercepts))

        # As in MLlib, a constant feature gets no coefficient.
        varies = columns.deviations > 0
        factors = np.divide(1, columns.deviations, out=np.zeros(width), where=varies)
        share = max(_FEWEST_MEASURED, _MEASURED_PER_FEATURE * width) / examples.rows
        self._scaling = Measuring(columns.means * settings.fit_intercept, factors, share)
        self.penalised = np.append(varies if settings.standardise else factors, 0.0)
        self._ridge = settings.l2 * self.penalised**2
        self._free = np.append(varies, settings.fit_intercept)
        self._whole_curvature = width <= _WIDEST_GRAM and not settings.l1
        # Other losses have kinks, or a curvature that is only averaged over the classes.
        self._newton = self._whole_curvature and settings.loss is linear.logistic
        self._always_measure = self._newton and width <= _CHEAP_GRAM

    def unscaled(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        coefficients = point[:-1] * self._scaling.factors[:, None]
        return coefficients, point[-1] - self._scaling.centers @ coefficients

    def evaluate(self, flat: np.ndarray, measure: bool) -> Evaluation:
        point, weight = flat.reshape(self.shape), self._columns.weight
        centers, factors, _ = self._scaling
        measure = measure or self._always_measure
        scaling = self._scaling if measure and self._whole_curvature else None
        coefficients, intercepts = self.unscaled(point)
        state = (self._settings.loss, coefficients.astype(self._precision), intercepts, scaling)
        sums = self._examples.reduce(linear.loss_sums, *state, returns=2 * flat.nbytes)

        gradient = self._ridge[:, None] * point
        value = sums.loss / weight + np.vdot(gradient, point) / 2
        by_feature = centers[:, None] * -sums.intercept_gradient
        by_feature += sums.gradient
        by_feature *= factors[:, None] / weight
        gradient[:-1] += by_feature
        gradient[-1] = sums.intercept_gradient / weight * self._settings.fit_intercept
        preconditioner = self._preconditioner(sums) if measure else None
        return Evaluation(value, gradient.ravel(), preconditioner, measure and self._newton)

    def _preconditioner(self, sums: linear.LossSums) -> Preconditioner:
        weight, shape, free = self._columns.weight, self.shape, self._free
        usual_bend = sums.bend / weight + 1e-30
        if self._whole_curvature:
            curvature = sums.curvature / weight + np.diag(
                self._ridge + _LEAST_CURVATURE * usual_bend
            )
            inverse = np.zeros_like(curvature)
            inverse[np.ix_(free, free)] = _guarded_inverse(curvature[np.ix_(free, free)])
            return lambda vector: (inverse @ vector.reshape(shape)).ravel()

        # Standardising has evened out the curvature, and measuring it column by column costs more
        # passes than it saves. What is left to undo is an uneven penalty.
        uneven = 0 if self._settings.standardise else self._ridge
        inverse = (free / (usual_bend + uneven)).astype(np.float32)
        return lambda vector: (inverse[:, None] * vector.reshape(shape)).ravel()


def _guarded_inverse(matrix: np.ndarray) -> np.ndarray:
    """Invert, but take no huge steps along collinear features, where curvature is rounding."""
    scales = 1 / np.sqrt(np.diag(matrix))
    values, vectors = np.linalg.eigh(matrix * scales * scales[:, None])
    vectors *= scales[:, None]
    return vectors / np.maximum(values, _LEAST_CURVATURE * values.max(initial=0)) @ vectors.T
