"""A power law p(x) ∝ x^-α for the tail x ≥ x_min, by maximum likelihood.

x_min is where the law fits its tail best by Kolmogorov-Smirnov distance (Clauset, Shalizi and
Newman, 2009). Some tail is always found, so a fit alone does not show that the law holds.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import zeta

_LEAST_TAIL = 50  # a few points lie close to some power law by chance
_STARTS_PER_ROUND = 200
_LOG_SMALLEST_DOUBLE = 700


class PowerLaw(NamedTuple):
    alpha: float
    x_min: float
    discrete: bool
    tail: int
    """How many observations are at least `x_min`."""
    distance: float
    """The largest gap between the law's distribution function and the tail's."""
    standard_error: float
    """Of `alpha`, taking `x_min` as known."""
    log_likelihood: float

    def at_least(self, x: ArrayLike) -> np.ndarray:
        """The share of the tail that the law puts at or above `x`."""
        return at_least(np.asarray(x, float), self.alpha, self.x_min, self.discrete)


def fit_power_law(
    values: ArrayLike,
    counts: ArrayLike,
    *,
    discrete: bool | None = None,
    x_min: float | None = None,
) -> PowerLaw | None:
    """Fit distinct `values`, in any order, each seen `counts` times.

    The law is discrete if all the values are whole, unless told. Values of 0 or less are in no
    tail. Returns None if the tail has fewer than two different values.
    """
    values, counts = np.asarray(values, float), np.asarray(counts, np.int64)
    order = np.argsort(values)
    order = order[(values[order] > 0) & (values[order] >= (x_min or 0)) & (counts[order] > 0)]
    values, counts = values[order], counts[order]
    if len(values) < 2:
        return None
    if discrete is None:
        discrete = bool((values == np.floor(values)).all())
    if x_min is None:
        return _best_tail(values, counts, discrete)
    return _fit_tail(values, counts, float(np.ceil(x_min) if discrete else x_min), discrete)


def _best_tail(values: np.ndarray, counts: np.ndarray, discrete: bool) -> PowerLaw:
    """Trying every start takes quadratic time, so among many the search closes in on the best."""
    tails = counts[::-1].cumsum()[::-1]
    low, high = 0, max(0, int((tails[:-1] >= _LEAST_TAIL).sum()) - 1)
    fits: dict[int, PowerLaw] = {}
    while True:
        starts = np.unique(np.linspace(low, high, _STARTS_PER_ROUND).round().astype(int))
        for start in starts:
            fits[start] = _fit_tail(values[start:], counts[start:], float(values[start]), discrete)
        best = min(fits, key=lambda start: fits[start].distance)
        if len(starts) > high - low:
            return fits[best]
        step = (high - low) // _STARTS_PER_ROUND + 1
        low, high = max(low, best - step), min(high, best + step)


def _fit_tail(values: np.ndarray, counts: np.ndarray, x_min: float, discrete: bool) -> PowerLaw:
    n = int(counts.sum())
    alpha, error = exponent(n, float(counts @ np.log(values / x_min)) / n, x_min, discrete)
    logs = log_density(values, alpha, x_min, discrete)
    gaps = counts[::-1].cumsum()[::-1] / n - at_least(values, alpha, x_min, discrete)
    gaps_beyond = gaps - counts / n + (np.exp(logs) if discrete else 0)
    distance = float(max(np.abs(gaps).max(), np.abs(gaps_beyond).max()))
    return PowerLaw(alpha, x_min, discrete, n, distance, error, float(counts @ logs))


def exponent(n: int, mean_log: float, x_min: float, discrete: bool) -> tuple[float, float]:
    """α and its standard error, from the mean of log(x / x_min) over a tail of `n`."""
    if not discrete:
        return 1 + 1 / mean_log, 1 / mean_log / n**0.5

    def loss(alpha: float) -> float:  # of p(x) = x^-α / ζ(α, x_min), which has no closed form
        return float(np.log(zeta(alpha, x_min)) + alpha * (mean_log + np.log(x_min)))

    bounds = 1 + 1e-6, _LOG_SMALLEST_DOUBLE / np.log(x_min + 1)
    alpha = float(minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-10}).x)
    step = 1e-3 * (alpha - 1)
    curvature = (loss(alpha + step) - 2 * loss(alpha) + loss(alpha - step)) / step**2
    return alpha, float(n * max(curvature, np.finfo(float).tiny)) ** -0.5


def at_least(x: np.ndarray, alpha: float, x_min: float, discrete: bool) -> np.ndarray:
    return zeta(alpha, x) / zeta(alpha, x_min) if discrete else (x / x_min) ** (1 - alpha)


def log_density(x: np.ndarray, alpha: float, x_min: float, discrete: bool) -> np.ndarray:
    if discrete:
        return -alpha * np.log(x) - np.log(zeta(alpha, x_min))
    return np.log((alpha - 1) / x_min) - alpha * np.log(x / x_min)
