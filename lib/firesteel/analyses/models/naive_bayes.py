"""Naive Bayes: numbers and dates are Gaussian, and categories and terms are counts."""

import numpy as np
from pyspark.ml.classification import NaiveBayes, NaiveBayesModel

from firesteel.analyses.supervised.learner import Learner, Problem, Settings
from firesteel.ml import MixedNaiveBayes, MixedNaiveBayesModel


def _estimator(problem: Problem) -> MixedNaiveBayes:
    return MixedNaiveBayes(continuous=np.flatnonzero(problem.encoding.is_number()).tolist())


def _grid(problem: Problem) -> list[Settings]:
    """A term's TF-IDF weight is far below 1, so adding 1 to it would drown it."""
    amounts = (0.01, 0.001, 0.1, 1.0) if problem.encoding.has_text else (1.0,)
    return [{"smoothing": amount} for amount in amounts]


def _stock(problem: Problem) -> NaiveBayes:
    counts = all(each.source.kind in ("category", "text") for each in problem.encoding.encoders)
    return NaiveBayes(modelType="multinomial" if counts else "gaussian")


# It counts correlated evidence many times over, so its own probabilities are far too sure.
LEARNER = Learner(
    _estimator,
    [MixedNaiveBayesModel],
    _grid,
    tunes=True,
    margins=True,
    on_mllib=Learner(_stock, [NaiveBayesModel], _grid, tunes=True, margins=True),
)
