"""A clustering, in sentences."""

from collections.abc import Iterator, Sequence

from firesteel.analyses.clusters.cohesion import Cohesion
from firesteel.analyses.details.cluster import Cluster
from firesteel.analyses.options import Criterion, Scale

_CLUSTERS_IN_WORDS = 5
_MERITS = {"silhouette": "the best silhouette", "aic": "the lowest AIC"}
_SPACES = {
    "standard": "with each number scaled to a standard deviation of 1",
    "minmax": "with each number scaled to run from 0 to 1",
    "none": "in the columns' own units",
}


def on_k(found: Cohesion, k: int, tried: Sequence[int], criterion: Criterion) -> str:
    clustered = f"{found.clusters:,} clusters" if found.clusters > 1 else "one cluster"
    headline = f"{found.rows:,} rows fall into {clustered}"
    if found.clusters < k:
        return f"{headline}, not {k:,}: too few of the rows differ."
    if len(tried) < 2:
        return f"{headline}."
    more = (
        " That is the most that were tried, so raise max_k." if tried[-1] == k < found.rows else ""
    )
    return f"{headline}, which has {_MERITS[criterion]} from {tried[0]} to {tried[-1]}.{more}"


def on_clusters(clusters: Sequence[Cluster], rows: int) -> Iterator[str]:
    for each in clusters[:_CLUSTERS_IN_WORDS]:
        share = each["rows"] / rows
        yield f"Cluster {each['cluster']} ({share:.0%} of rows): {each['description']}."


def on_scale(scale: Scale, chosen: bool) -> str:
    why = ", since they are a numbered series on one range" if chosen and scale == "none" else ""
    return f"Distances and inertia are measured {_SPACES[scale]}{why}."
