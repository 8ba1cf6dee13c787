"""Firesteel: from raw files to checked tables, models, graph metrics and a report, on Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from firesteel import graph as graph
    from firesteel import ml as ml
    from firesteel import text as text
    from firesteel.analyses.classify import classify as classify
    from firesteel.analyses.cluster import cluster as cluster
    from firesteel.analyses.featurize import featurize as featurize
    from firesteel.analyses.fitted import load_model as load_model
    from firesteel.analyses.predict import predict as predict
    from firesteel.analyses.recommend import recommend as recommend
    from firesteel.analyses.regress import regress as regress
    from firesteel.describing import describe as describe
    from firesteel.engine.session import session as session
    from firesteel.errors import FiresteelError as FiresteelError
    from firesteel.io.read import read as read
    from firesteel.io.write import write as write
    from firesteel.tables.split import split as split

# Names load on first use, so that a kernel or `--help` imports no Spark.
_PACKAGES = ("graph", "ml", "text")
_HOMES = {
    "FiresteelError": "errors",
    "classify": "analyses.classify",
    "cluster": "analyses.cluster",
    "describe": "describing",
    "featurize": "analyses.featurize",
    "load_model": "analyses.fitted",
    "predict": "analyses.predict",
    "read": "io.read",
    "recommend": "analyses.recommend",
    "regress": "analyses.regress",
    "session": "engine.session",
    "split": "tables.split",
    "write": "io.write",
}

__all__ = [*_PACKAGES, *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"firesteel.{name}")
    if name in _HOMES:
        return getattr(import_module(f"firesteel.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'firesteel' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
