"""Least squares, on which ridge and lasso are built."""

from collections.abc import Callable

from pyspark.ml.regression import LinearRegression, LinearRegressionModel

from firesteel.analyses.supervised.learner import Learner, Problem, Settings
from firesteel.ml import LeastSquares, LinearModel


def least_squares(grid: Callable[[Problem], list[Settings]], l1_share: float = 0.0) -> Learner:
    def stock_grid(problem: Problem) -> list[Settings]:
        """MLlib divides an L2 penalty by the label's standard deviation."""
        factor = 1 if l1_share else problem.spread
        return [{"regParam": each["regParam"] * factor} for each in grid(problem)]

    stock = Learner(
        lambda _: LinearRegression(elasticNetParam=l1_share, standardization=False, maxIter=500),
        [LinearRegressionModel],
        stock_grid,
        tunes=grid is not _no_penalty,
    )
    return Learner(
        lambda _: LeastSquares(elasticNetParam=l1_share, maxIter=500, tol=1e-9),
        [LinearModel],
        grid,
        tunes=stock.tunes,
        on_mllib=stock,
    )


def _no_penalty(_: Problem) -> list[Settings]:
    return [{"regParam": 0.0}]


LEARNER = least_squares(_no_penalty)
