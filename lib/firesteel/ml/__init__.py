"""MLlib, with its slowest estimators fitted on Firesteel's engine.

Replace `pyspark.ml` with `firesteel.ml` in an import. Whatever is not accelerated is MLlib's own.
Every name is also here directly, as in `from firesteel.ml import KMeans, VectorAssembler`.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# Each accelerated class, and the file that holds it.
_NATIVE = {
    "ALS": "als",
    "ALSModel": "als_model",
    "DecisionTreeClassifier": "trees.estimators",
    "DecisionTreeRegressor": "trees.estimators",
    "KMeans": "kmeans",
    "LinearSVC": "svc",
    "LogisticRegression": "logistic",
    "Pipeline": "stages",
    "RandomForestClassifier": "trees.estimators",
    "RandomForestRegressor": "trees.estimators",
}

# Likewise the classes that MLlib lacks.
_OWN = {
    "BoostedTreesClassifier": "boosting.estimators",
    "BoostedTreesModel": "boosting.estimators",
    "BoostedTreesRegressor": "boosting.estimators",
    "LeastSquares": "squares",
    "LinearModel": "squares",
    "LinearSVM": "squares",
    "MixedNaiveBayes": "bayes",
    "MixedNaiveBayesModel": "bayes",
}

_MIRRORED = (
    *("pipeline", "base", "classification", "clustering", "evaluation", "feature", "fpm"),
    *("functions", "linalg", "param", "recommendation", "regression", "stat", "tuning", "util"),
)

_ALSO_MIRRORED = ("common", "image", "param.shared", "tree", "wrapper")

_AT_THE_TOP = ("Estimator", "Model", "PipelineModel", "Transformer", "UnaryTransformer")

__all__ = [*_NATIVE, *_OWN, *_AT_THE_TOP, *_MIRRORED]


def _from_module(module: str, name: str) -> Any:
    stock = getattr(import_module(f"pyspark.ml.{module}"), name)
    if name in _NATIVE:
        return getattr(import_module(f"{__name__}.{_NATIVE[name]}"), name)
    return stock


def __getattr__(name: str) -> Any:
    """Names load on first use: executors import the solvers from here, and need no MLlib."""
    if name in _OWN:
        return getattr(import_module(f"{__name__}.{_OWN[name]}"), name)
    if name in _MIRRORED + _ALSO_MIRRORED:
        return sys.modules[f"{__name__}.{name}"]
    for module in () if name.startswith("_") else _MIRRORED:
        value = getattr(import_module(f"pyspark.ml.{module}"), name, None)
        if getattr(value, "__module__", None) == f"pyspark.ml.{module}":
            return _from_module(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _mirror(module: str) -> ModuleType:
    def lookup(name: str) -> Any:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        return _from_module(module, name)

    mirror = ModuleType(f"{__name__}.{module}", f"pyspark.ml.{module}, with native estimators.")
    mirror.__dict__["__getattr__"] = lookup
    return mirror


sys.modules.update(
    {f"{__name__}.{module}": _mirror(module) for module in _MIRRORED + _ALSO_MIRRORED}
)
