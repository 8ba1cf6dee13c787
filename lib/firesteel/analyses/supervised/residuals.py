"""Scores for a regressor, from the columns `actual` and `prediction`."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from firesteel.analyses import intervals
from firesteel.analyses.details.regress import ErrorBand, Point
from firesteel.analyses.intervals import Interval
from firesteel.analyses.supervised.parts import TOO_FEW_TO_TEST
from firesteel.engine.passes import fold
from firesteel.errors import DataError

_POINTS = 500
_EDGES = np.linspace(-4, 4, 33)  # in RMSEs

_ONE, _ABSOLUTE, _SQUARED, _SCATTER, _FIXED_ABSOLUTE, _FIXED_SQUARED = range(6)


class Residuals(NamedTuple):
    metrics: dict[str, Any]
    points: list[Point]
    bands: list[ErrorBand]
    squared_errors: tuple[float, float]  # of the model and of the baseline


class _Sums(NamedTuple):
    products: np.ndarray  # of each pair of terms
    bands: np.ndarray


def evaluate(scored: DataFrame, guess: float) -> Residuals:
    """The baseline always answers `guess`, the training mean. `scored` is read three times."""
    rows, mean, rmse, varies = scored.selectExpr(
        "count(*)",
        "avg(actual)",
        "sqrt(avg(pow(prediction - actual, 2)))",
        "min(actual) < max(actual)",
    ).collect()[0]
    if not rows:
        raise DataError(TOO_FEW_TO_TEST)
    if not rmse < 1e70:
        raise DataError("The errors on the test rows are too large to square. Look for outliers.")
    edges = _EDGES * (rmse or 1)
    sums = fold(scored, partial(_sums, mean, guess, edges))
    moments = sums.products / rows
    _, mae, squared, scatter, fixed_absolute, fixed_squared = moments[_ONE].tolist()
    of_squares = intervals.of_mean(squared, moments[_SQUARED, _SQUARED], rows)
    ranges = {
        "rmse": of_squares and (of_squares[0] ** 0.5, of_squares[1] ** 0.5),
        "mae": intervals.of_mean(mae, squared, rows),
        "r2": _of_r2(moments, rows) if varies else None,
    }
    metrics = {
        "rmse": squared**0.5,
        "mae": mae,
        "r2": 1 - squared / scatter if varies else None,
        "baseline_rmse": fixed_squared**0.5,
        "baseline_mae": fixed_absolute,
        "baseline_r2": 1 - fixed_squared / scatter if varies else None,
        **intervals.as_metrics(ranges),
        "test_rows": rows,
    }
    shown = scored.orderBy(F.xxhash64("actual", "prediction")).limit(_POINTS).collect()
    bands = zip(edges[:-1].tolist(), edges[1:].tolist(), sums.bands.tolist(), strict=True)
    return Residuals(
        metrics,
        [Point(actual=row.actual, prediction=row.prediction) for row in shown],
        [ErrorBand(low=low, high=high, rows=count) for low, high, count in bands],
        (squared, fixed_squared),
    )


def _sums(mean: float, guess: float, edges: np.ndarray, table: pa.Table) -> _Sums:
    actual = table["actual"].to_numpy()
    errors, fixed = table["prediction"].to_numpy() - actual, guess - actual
    terms = np.array(
        [errors**0, abs(errors), errors**2, (actual - mean) ** 2, abs(fixed), fixed**2]
    )
    return _Sums(terms @ terms.T, np.histogram(errors.clip(edges[0], edges[-1]), edges)[0])


def _of_r2(moments: np.ndarray, rows: int) -> Interval:
    """R² is 1 less a ratio of two means, whose variance the delta method gives."""
    ratio = moments[_ONE, _SQUARED] / moments[_ONE, _SCATTER]
    slopes = np.array([1, -ratio]) / moments[_ONE, _SCATTER]
    both = slice(_SQUARED, _SCATTER + 1)
    half = intervals.Z * (max(0.0, slopes @ moments[both, both] @ slopes) / (rows - 1)) ** 0.5
    return 1 - ratio - half, min(1.0, 1 - ratio + half)
