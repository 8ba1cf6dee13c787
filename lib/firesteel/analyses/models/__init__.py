"""The models behind the `model` option. Each is one file here, and one name in `options`.

A file is named as its model is, with `_` for `-`, and holds what `Kind` lists, or for
a classifier or a regressor a `LEARNER` (see `supervised.learner`).
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

from pyspark.sql import DataFrame

from firesteel.analyses.features.recipe import Recipe
from firesteel.analyses.options import Engine, require_choice


@dataclass(frozen=True)
class Task:
    """What a model may choose its settings from."""

    rows: int
    groups: int  # classes or clusters
    has_text: bool
    seed: int
    engine: Engine


class Kind(Protocol):
    RECIPE: Recipe
    STORED_AS: Any
    """The class whose `load` opens what the fitted model's `save` wrote."""

    def fit(self, rows: DataFrame, task: Task) -> Any:
        """A Spark ML model of the columns `features` and, for a classifier, `label`."""


def kind_named(name: str, choices: Any) -> Any:
    require_choice("model", name, choices)
    return import_module(f"{__name__}.{name.replace('-', '_')}")
