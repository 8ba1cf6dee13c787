"""Preconditioned L-BFGS (Nocedal and Wright, ch. 7), with OWL-QN's orthants for an L1 penalty.

Each evaluation is a pass over the data, so the aim is few of them: the objective supplies an
estimate of its inverse curvature, and L-BFGS learns only what that estimate misses. SciPy's
L-BFGS takes neither a preconditioner nor an L1 term.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import saxpy

Preconditioner = Callable[[np.ndarray], np.ndarray]

_SUFFICIENT_DECREASE = 1e-4
_SUFFICIENT_FLATTENING = 0.9
_MOST_TRIALS = 30
_FLAT_GRADIENT = 1e-10
# Measuring can cost several passes. Measuring more often saves one pass at most.
_MEASURE_CURVATURE_AT = frozenset({3, 16, 64})


class Evaluation(NamedTuple):
    value: float
    gradient: np.ndarray
    preconditioner: Preconditioner | None
    newton: bool = False  # the preconditioner misses nothing here, so earlier steps teach nothing


# Of a point, and whether a preconditioner is wanted. It may give one unasked.
Objective = Callable[[np.ndarray, bool], Evaluation]


@dataclass(frozen=True)
class Stopping:
    max_iter: int
    tol: float  # an iteration is flat if it gains less than this share of the first objective
    patience: int  # flat iterations in a row that mean convergence


class Minimum(NamedTuple):
    point: np.ndarray
    history: list[float]


def minimise(
    smooth: Objective, start: np.ndarray, l1: np.ndarray | None, stopping: Stopping, memory: int
) -> Minimum:
    """Minimise `smooth(x) + l1 · |x|`, never negative. `l1` needs a diagonal preconditioner."""

    def evaluate(point: np.ndarray, measure: bool) -> Evaluation:
        at = smooth(point, measure)
        return at if l1 is None else at._replace(value=at.value + l1 @ np.abs(point))

    point, here = start, evaluate(start, True)
    assert here.preconditioner is not None
    curvature = _Curvature(here.preconditioner, memory)
    history, flat, negligible = [here.value], 0, stopping.tol * abs(here.value)
    for iteration in range(1, stopping.max_iter + 1):
        slope = here.gradient if l1 is None else _least_subgradient(point, here.gradient, l1)
        direction = curvature.descent(slope)
        if l1 is not None:
            direction[direction * slope >= 0] = 0
        little_left = -(slope @ direction) <= negligible
        if little_left and here.newton and stopping.patience <= 1:
            return Minimum(point + direction, history)  # so short a step needs no checking
        if (little_left and flat >= stopping.patience) or np.linalg.norm(slope) <= _FLAT_GRADIENT:
            break

        line = _Line(point, here.value, slope, direction, l1)
        found = line.search(evaluate, measure=iteration in _MEASURE_CURVATURE_AT)
        if found is None:
            break
        moved, there = found
        curvature.learn(moved - point, there.gradient - here.gradient, there)
        flat = flat + 1 if here.value - there.value <= negligible else 0
        point, here = moved, there
        history.append(here.value)
    return Minimum(point, history)


class _Curvature:
    """The last steps s and changes of gradient y. float32 is ample for a search direction."""

    def __init__(self, preconditioner: Preconditioner, memory: int):
        self._precondition = preconditioner
        self._pairs: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=memory)

    def learn(self, step: np.ndarray, change: np.ndarray, there: Evaluation) -> None:
        self._precondition = there.preconditioner or self._precondition
        if there.newton:
            self._pairs.clear()
        elif (sy := step @ change) > 1e-30:
            self._pairs.append((step.astype(np.float32), change.astype(np.float32), sy))

    def descent(self, gradient: np.ndarray) -> np.ndarray:
        """The two-loop recursion."""
        q, alphas = gradient.astype(np.float32), []
        for s, y, sy in reversed(self._pairs):
            alphas.append(s @ q / sy)
            q = saxpy(y, q, a=-alphas[-1])
        r = self._precondition(q).astype(np.float32, copy=False)
        if self._pairs:
            _, y, sy = self._pairs[-1]
            r *= sy / (y @ self._precondition(y))
        for s, y, sy in self._pairs:
            r = saxpy(s, r, a=alphas.pop() - y @ r / sy)
        return np.negative(r, dtype=np.float64)


class _Line(NamedTuple):
    point: np.ndarray
    value: float
    slope: np.ndarray
    direction: np.ndarray
    l1: np.ndarray | None

    def search(self, evaluate: Objective, measure: bool) -> tuple[np.ndarray, Evaluation] | None:
        """A step that meets the weak Wolfe conditions, by bracketing, which also copes with kinks.

        Failing that, the best step that lowers the objective enough; or None.
        """
        descent = self.slope @ self.direction
        if not descent < 0:
            return None
        # No objective here is negative, and a parabola that bottoms out further on would be.
        length = min(1.0, 2 * self.value / -descent)
        short, long, accepted = 0.0, np.inf, None
        for _ in range(_MOST_TRIALS):
            moved = self._at(length)
            there = evaluate(moved, measure)
            expected = length * descent if self.l1 is None else self.slope @ (moved - self.point)
            if there.value < self.value + _SUFFICIENT_DECREASE * expected:
                short, accepted = length, (moved, there)
                flatter = there.gradient @ self.direction >= _SUFFICIENT_FLATTENING * descent
                if flatter or self.l1 is not None:
                    break
                length = min(4 * length, (short + long) / 2)
            elif -expected < 1e-14 * abs(self.value):  # what is left to gain is rounding
                break
            else:
                long = length
                parabola = (
                    -descent * length**2 / (2 * (there.value - self.value - length * descent))
                )
                length = (short + long) / 2 if short else min(long / 2, max(long / 100, parabola))
        return accepted

    def _at(self, length: float) -> np.ndarray:
        moved = self.point + length * self.direction
        if self.l1 is not None:
            moved[(moved * self.point < 0) & (self.l1 > 0)] = 0  # stay in the orthant
        return moved


def _least_subgradient(point: np.ndarray, gradient: np.ndarray, l1: np.ndarray) -> np.ndarray:
    at_zero = np.sign(gradient) * np.maximum(np.abs(gradient) - l1, 0)
    return np.where(point == 0, at_zero, gradient + l1 * np.sign(point))
