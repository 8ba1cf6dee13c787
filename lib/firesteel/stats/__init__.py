"""Tests, intervals and fits with SciPy's answers, on DataFrames. See docs/statistics.md."""

from firesteel.stats.categories import chi_squared, goodness_of_fit
from firesteel.stats.correlations import Correlation, correlation, covariance
from firesteel.stats.distributions import DistributionFit, fit_distribution
from firesteel.stats.linear import least_squares
from firesteel.stats.logit import logistic_regression
from firesteel.stats.means import paired_t_test, t_test, z_test
from firesteel.stats.planning import adjust_p_values, power, sample_size
from firesteel.stats.proportions import fisher_exact, proportion_test
from firesteel.stats.ranks import kruskal_wallis, mann_whitney
from firesteel.stats.regression import Coefficient, Regression
from firesteel.stats.resampling import Bootstrap, bootstrap, permutation_test
from firesteel.stats.results import Interval, Outcome
from firesteel.stats.shapes import ks_test, shapiro_wilk
from firesteel.stats.variance import anova

__all__ = [
    "Bootstrap",
    "Coefficient",
    "Correlation",
    "DistributionFit",
    "Interval",
    "Outcome",
    "Regression",
    "adjust_p_values",
    "anova",
    "bootstrap",
    "chi_squared",
    "correlation",
    "covariance",
    "fisher_exact",
    "fit_distribution",
    "goodness_of_fit",
    "kruskal_wallis",
    "ks_test",
    "least_squares",
    "logistic_regression",
    "mann_whitney",
    "paired_t_test",
    "permutation_test",
    "power",
    "proportion_test",
    "sample_size",
    "shapiro_wilk",
    "t_test",
    "z_test",
]
