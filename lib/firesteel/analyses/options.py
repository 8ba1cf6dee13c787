"""The choices and defaults of the analyses. Imports no Spark, so that `--help` can read them."""

from collections.abc import Sequence
from typing import Final, Literal

from firesteel.errors import UsageError

# Each name is a file in analyses/models, and is what a saved model records.
ClassifierName = Literal["logistic", "svm", "naive-bayes", "tree", "forest", "boosted"]
RegressorName = Literal["linear", "ridge", "lasso", "tree", "forest", "boosted"]
ClustererName = Literal["kmeans"]

Auto = Literal["auto"]
Comparison = Literal[
    "auto",
    "t-test",
    "welch",
    "student",
    "z-test",
    "anova",
    "mann-whitney",
    "kruskal",
    "ks",
    "permutation",
    "chi-squared",
    "fisher",
    "proportions",
]
Engine = Literal["auto", "native", "mllib"]
ThresholdRule = Literal["f1", "balanced"]
Scale = Literal["standard", "minmax", "none"]
ClusterScale = Literal["auto", Scale]
Criterion = Literal["silhouette", "aic"]
Names = str | Sequence[str]

CLASSIFIER: Final = "logistic"
CLUSTERER: Final = "kmeans"
CRITERION: Final = "silhouette"
CONFIDENCE: Final = 0.95
HOLDOUT: Final = 0.2
NGRAMS: Final = (1, 2)
REGRESSOR: Final = "ridge"
SCALE: Final = "standard"
SEED: Final = 0
TOP: Final = 10


def listed(names: Names | None) -> list[str]:
    """One name or several, each once."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


def holdout_fractions(holdout: float, test_given: bool) -> tuple[float, float]:
    """The shares of training and test rows."""
    if not 0 < holdout <= 0.5:
        raise UsageError(f"holdout is {holdout}. Give a share above 0 and at most 0.5.")
    if test_given and holdout != HOLDOUT:
        raise UsageError("Give either test or holdout: with test rows, none are held out.")
    return 1 - holdout, holdout
