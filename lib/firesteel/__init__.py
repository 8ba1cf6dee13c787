"""Firesteel: from raw files to checked tables, models, graph metrics and a report, on Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from firesteel import graph as graph
    from firesteel import ml as ml
    from firesteel import stats as stats
    from firesteel import text as text
    from firesteel.analyses.classify import classify as classify
    from firesteel.analyses.cluster import cluster as cluster
    from firesteel.analyses.compare import compare as compare
    from firesteel.analyses.dedupe import dedupe as dedupe
    from firesteel.analyses.featurize import featurize as featurize
    from firesteel.analyses.fitted import load_model as load_model
    from firesteel.analyses.join import join as join
    from firesteel.analyses.predict import predict as predict
    from firesteel.analyses.recommend import recommend as recommend
    from firesteel.analyses.regress import regress as regress
    from firesteel.analyses.validate import RulesBroken as RulesBroken
    from firesteel.analyses.validate import validate as validate
    from firesteel.describing import describe as describe
    from firesteel.engine.session import session as session
    from firesteel.errors import FiresteelError as FiresteelError
    from firesteel.io.read import read as read
    from firesteel.io.read import read_source as read_source
    from firesteel.io.write import write as write
    from firesteel.tables.cast import cast as cast
    from firesteel.tables.cleaning.fill import fill as fill
    from firesteel.tables.cleaning.first import keep_first as keep_first
    from firesteel.tables.cleaning.outliers import flag_outliers as flag_outliers
    from firesteel.tables.frames import map_pandas as map_pandas
    from firesteel.tables.frames import to_pandas as to_pandas
    from firesteel.tables.queries.query import sql as sql
    from firesteel.tables.rules.model import Rule as Rule
    from firesteel.tables.rules.suggestion import suggest_rules as suggest_rules
    from firesteel.tables.rules.totals import checksum as checksum
    from firesteel.tables.split import split as split
    from firesteel.tables.union import union as union

# Names load on first use, so that a kernel or `--help` imports no Spark.
_PACKAGES = ("graph", "ml", "stats", "text")
_HOMES = {
    "FiresteelError": "errors",
    "Rule": "tables.rules.model",
    "RulesBroken": "analyses.validate",
    "cast": "tables.cast",
    "checksum": "tables.rules.totals",
    "classify": "analyses.classify",
    "cluster": "analyses.cluster",
    "compare": "analyses.compare",
    "dedupe": "analyses.dedupe",
    "describe": "describing",
    "featurize": "analyses.featurize",
    "fill": "tables.cleaning.fill",
    "flag_outliers": "tables.cleaning.outliers",
    "join": "analyses.join",
    "keep_first": "tables.cleaning.first",
    "load_model": "analyses.fitted",
    "map_pandas": "tables.frames",
    "predict": "analyses.predict",
    "read": "io.read",
    "read_source": "io.read",
    "recommend": "analyses.recommend",
    "regress": "analyses.regress",
    "session": "engine.session",
    "split": "tables.split",
    "sql": "tables.queries.query",
    "suggest_rules": "tables.rules.suggestion",
    "to_pandas": "tables.frames",
    "union": "tables.union",
    "validate": "analyses.validate",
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
