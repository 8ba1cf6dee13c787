import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from firesteel.kernels.boosting import leaves
from firesteel.kernels.boosting.ensemble import Ensemble
from firesteel.kernels.boosting.rules import Growth, Rules
from firesteel.kernels.boosting.together import boost_together
from firesteel.kernels.examples import Examples
from firesteel.kernels.trees.bins import Bins, Layout, to_binned
from firesteel.kernels.trees.tree import features_of

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(12, size=(1500, 4)).astype(float)  # so few values that binning loses nothing
SIGNAL = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 50
Y = SIGNAL + RANDOM.normal(size=len(X)) / 2
WEIGHTS = RANDOM.uniform(0.5, 2, len(X))


def fitted(labels, priors, classes=0, weights=None, categories=0, sparse=False, threads=1, **more):
    bins = Bins.of([np.arange(0.5, 11)] * 4, np.array([categories, 0, 0, 0]))
    examples = Examples(csr_array(X) if sparse else X, labels.astype(float), weights)
    data = to_binned(examples, 0, Layout(bins, sparse, weights is not None, "x"))
    growth = Growth(features_of(bins), np.arange(0, 49, 12), min_count=20, l2=more.pop("l2", 1.0))
    rules = Rules(growth, classes, np.atleast_1d(priors), len(X), 8, 10, 5, 0.3, 1.0, seed=0)
    trees = boost_together(data, rules._replace(**more), threads)
    return Ensemble.of(trees, bins, rules.priors)


def peer(kind):
    return kind(max_iter=10, learning_rate=0.3, max_leaf_nodes=8, l2_regularization=1)


@pytest.mark.parametrize("sparse", [False, True])
def test_regression_grows_scikit_learns_trees(sparse):
    found = fitted(Y, np.average(Y, weights=WEIGHTS), weights=WEIGHTS, sparse=sparse)
    expected = peer(HistGradientBoostingRegressor).fit(X, Y, WEIGHTS).predict(X)
    assert_allclose(found.scores(csr_array(X) if sparse else X)[:, 0], expected, atol=1e-5)


def test_two_classes_grow_scikit_learns_trees():
    labels = Y > 1
    found = fitted(labels, np.log(labels.mean() / (1 - labels.mean())), classes=2)
    expected = peer(HistGradientBoostingClassifier).fit(X, labels).decision_function(X)
    assert_allclose(found.scores(X)[:, 0], expected, atol=1e-5)


def test_three_classes_grow_scikit_learns_trees():
    labels = np.digitize(Y, [0, 1])
    # Our bends are 3/2 of scikit-learn's, and so are this step and this penalty.
    found = fitted(labels, np.log(np.bincount(labels)), classes=3, rate=0.45, l2=1.5)
    chances = np.exp(found.scores(X))
    expected = peer(HistGradientBoostingClassifier).fit(X, labels).predict_proba(X)
    assert_allclose(chances / chances.sum(axis=1, keepdims=True), expected, atol=1e-5)


def test_one_split_takes_any_subset_of_categories_and_an_unknown_one_goes_right():
    labels = np.isin(X[:, 0], [1, 4, 9])
    found = fitted(labels, 0.0, categories=12, most_leaves=2, most_rounds=1, rate=1.0)
    assert_allclose(found.scores(X)[:, 0], labels, atol=0.01)
    unknown = found.scores(np.array([[99.0, 0, 0, 0], [-1, 0, 0, 0]]))
    assert_array_equal(unknown[:, 0], [found.values[2]] * 2)
    assert found.used.tolist() == [0]


def test_it_keeps_the_round_that_validates_best():
    def error(ensemble):
        return ((ensemble.scores(X[500:])[:, 0] - Y[500:]) ** 2).sum()

    stopped = fitted(Y, 0.5, training_rows=500, most_rounds=500)
    rounds = len(stopped.roots)
    assert 5 < rounds < 100
    assert all(
        error(stopped._replace(roots=stopped.roots[:n])) > error(stopped) for n in range(rounds)
    )
    assert len(fitted(Y, 0.5, training_rows=500, most_rounds=rounds + 4).roots) == rounds


def test_threads_change_no_bit(monkeypatch):
    monkeypatch.setattr(leaves, "_WORTH_A_THREAD", 1)
    alone, shared = (fitted(Y, 0.5, threads=threads, feature_share=0.7) for threads in (1, 5))
    assert_array_equal(alone.scores(X), shared.scores(X))
