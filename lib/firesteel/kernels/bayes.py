"""Naive Bayes: sums for each class, and the likelihoods that follow from them."""

import numpy as np
from scipy.sparse import csr_array

from firesteel.kernels.examples import Examples, dense
from firesteel.kernels.scores import Likelihoods

# As in scikit-learn, but of each feature's own variance, so that its units do not matter.
_VARIANCE_FLOOR = 1e-9
_NEVER = -1e30  # the log-prior of a class with no rows; -inf would make NaNs


def negative_features(block: Examples) -> np.ndarray:
    return dense((block.features < 0).astype(np.int32).T @ np.ones(len(block.weights))) > 0


def class_sums(block: Examples, classes: int) -> np.ndarray:
    """Features by classes: the weighted sum."""
    return dense(_members(block, classes) @ block.features).T


def class_scatter(block: Examples, continuous: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Continuous features by classes: the weighted sum of squared distances to the class's mean."""
    members = _members(block, means.shape[1])
    distances = dense(block.features[:, continuous]) - means.T[_classes(block, means.shape[1])]
    return (members @ distances**2).T


def likelihoods(
    weights: np.ndarray,
    sums: np.ndarray,
    continuous: np.ndarray,
    scatter: np.ndarray,
    smoothing: float,
) -> Likelihoods:
    """Counts are multinomial and the rest Gaussian. A constant feature says nothing."""
    counted = np.setdiff1d(np.arange(len(sums)), continuous)
    log_rates, counts = np.zeros_like(sums), sums[counted] + smoothing
    log_rates[counted] = np.log(counts / counts.sum(axis=0))

    shares, sizes = weights / weights.sum(), np.where(weights > 0, weights, 1)
    means, variances = sums[continuous] / sizes, scatter / sizes
    middle = means @ shares
    spread = (variances + (means - middle[:, None]) ** 2) @ shares
    varies = spread > 1e-28 * middle**2  # more than rounding
    means = np.where(weights > 0, means, middle[:, None])
    variances += _VARIANCE_FLOOR * spread[:, None]
    log_priors = np.log(shares, out=np.full(len(shares), _NEVER), where=shares > 0)
    return Likelihoods(log_priors, log_rates, continuous[varies], means[varies], variances[varies])


def _members(block: Examples, classes: int) -> csr_array:
    rows = np.arange(len(block.weights))
    return csr_array((block.weights, (_classes(block, classes), rows)), (classes, len(rows)))


def _classes(block: Examples, classes: int) -> np.ndarray:
    """Only a row of no weight can have a label beyond the classes."""
    assert block.labels is not None
    return np.minimum(block.labels, classes - 1).astype(np.intp)
