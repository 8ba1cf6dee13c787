"""What a file in `analyses/models` says of a classifier or a regressor, as its `LEARNER`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from firesteel.analyses.details.supervised import Settings
from firesteel.analyses.features.encoding import Encoding
from firesteel.analyses.features.recipe import FOR_LINES, Recipe
from firesteel.analyses.models import kind_named
from firesteel.analyses.options import ClassifierName, Engine, RegressorName
from firesteel.errors import UsageError


@dataclass(frozen=True)
class Problem:
    """What a model may choose its settings from."""

    rows: int
    classes: int  # 0 for regression
    spread: float  # of a numeric label
    encoding: Encoding
    seed: int
    engine: Engine

    def penalties(self, variance: float, *more: float) -> list[Settings]:
        """L2 penalties around a prior variance of the coefficients, which is scikit-learn's C."""
        factors = 1, 0.1, 10, 100, *more
        return [{"regParam": factor / (variance * self.rows)} for factor in factors]

    def require_two_classes(self, model: str) -> None:
        if self.classes > 2:
            raise UsageError(
                f"MLlib's {model} takes two classes, not {self.classes:,}. "
                "Use the native engine, or another model."
            )


@dataclass(frozen=True)
class Learner:
    estimator: Callable[[Problem], Any]
    """A Spark ML estimator of the columns `features` and `label`."""
    stored_as: Sequence[Any]
    """The classes of the models that it can give."""
    grid: Callable[[Problem], list[Settings]] = lambda _: [{}]
    """The settings to compare on validation rows. Without tuning, the first is used."""
    tunes: bool = False
    """Whether to tune unasked, because no one setting suits most data."""
    recipe: Recipe = FOR_LINES
    margins: bool = False
    """Whether probabilities must be fitted to its `rawPrediction` on validation rows."""
    stopped_at: Callable[[Any], Settings] | None = None
    """If it stops early by a `validationIndicatorCol`, the settings that stop where a model did."""
    on_mllib: "Learner | None" = None
    """What stands in for an estimator that has no MLlib twin."""

    def load(self, path: str, class_name: str | None) -> Any:
        """The first format has no class names. It knew only each learner's first class."""
        classes = [*self.stored_as, *(self.on_mllib.stored_as if self.on_mllib else ())]
        by_name = {each.__name__: each for each in classes}
        return by_name[class_name or classes[0].__name__].load(path)


def learner_named(name: str, classifies: bool) -> Learner:
    return kind_named(name, ClassifierName if classifies else RegressorName).LEARNER
