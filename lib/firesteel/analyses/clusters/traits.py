"""Describing clusters by what sets them apart, in the columns' own units."""

from datetime import date, timedelta

import numpy as np
from pyspark.sql import DataFrame

from firesteel.analyses.clusters.cohesion import Cohesion
from firesteel.analyses.details.cluster import Cluster, Trait
from firesteel.analyses.features.encoders import Feature
from firesteel.analyses.features.encoding import Encoding
from firesteel.analyses.features.weights import largest

_CLUSTERS_SHOWN = 50
_TRAITS_SHOWN = 12
_TRAITS_IN_WORDS = 3
_AXES = 8


def describe(
    found: Cohesion, encoding: Encoding, rows: DataFrame
) -> tuple[list[Cluster], list[str]]:
    """The largest clusters, and the features of their profiles: those that part them most.

    `rows` are the raw rows, in which terms are looked up.
    """
    whole = found.totals.pooled()
    centers, overall = found.totals.centers + found.origin, whole.centers[0] + found.origin
    spread = np.sqrt(whole.scatter[0] / whole.rows[0])
    deviations = (centers - overall) / np.where(spread > 0, spread, np.inf)
    # A text is known by the words that it has, not by those that it lacks.
    notable = np.where(encoding.is_term() & (deviations < 0), 0, deviations)

    shown = largest(found.totals.rows, _CLUSTERS_SHOWN)
    places = {cluster: largest(notable[cluster], _TRAITS_SHOWN) for cluster in shown}
    axes = largest(found.totals.rows @ deviations**2, _AXES)
    features = encoding.features([at for each in (axes, *places.values()) for at in each], rows)

    def summary(cluster: int) -> Cluster:
        traits = [
            _trait(features[at], centers[cluster, at], overall[at], deviations[cluster, at])
            for at in places[cluster]
        ]
        words = "; ".join(map(_in_words, traits[:_TRAITS_IN_WORDS])) or "like all the rows"
        size = int(found.totals.rows[cluster])
        profile = deviations[cluster, axes].tolist()
        return Cluster(
            cluster=cluster, rows=size, description=words, traits=traits, profile=profile
        )

    return list(map(summary, shown)), [features[at].name for at in axes]


def _trait(feature: Feature, value: float, overall: float, deviation: float) -> Trait:
    return Trait(
        name=feature.name,
        unit=feature.unit,
        value=float(feature.offset + feature.scale * value),
        overall=float(feature.offset + feature.scale * overall),
        deviation=float(deviation),
    )


def _in_words(trait: Trait) -> str:
    name, value, overall = trait["name"], trait["value"], trait["overall"]
    match trait["unit"]:
        case "share":
            return f"{name} in {value:.0%} (overall {overall:.0%})"
        case "date":
            return f"{name} around {_day(value)} (overall {_day(overall)})"
        case "mean":
            return f"{name} {_number(value)} (overall {_number(overall)})"
    return name


def _day(days: float) -> date:
    return date(1970, 1, 1) + timedelta(days)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{round(value, 9) + 0:.3g}"
