"""The details of `cluster`."""

from typing import TypedDict

from firesteel.analyses.details.features import Input, Unit


class Trait(TypedDict):
    """How a cluster differs from all the rows in one feature."""

    name: str  # "age", "town = Leeds" or "body: refund"
    unit: Unit
    value: float  # in the column's own units
    overall: float
    deviation: float  # (value - overall) in standard deviations


class Cluster(TypedDict):
    cluster: int
    rows: int
    description: str
    traits: list[Trait]  # at most 12, the most distinctive first
    profile: list[float]  # its `deviation` on each of the axes


class Candidate(TypedDict):
    k: int
    inertia: float
    silhouette: float
    aic: float


class Projection(TypedDict):
    """At most 600 random rows, on their first two principal components."""

    points: list[tuple[float, float, int]]  # the last is the row's cluster
    explained: list[float]  # each component's share of their variance


class ClusterDetails(TypedDict):
    model: str
    scale: str  # the space that `inertia` is measured in: "standard", "minmax" or "none"
    inputs: list[Input]
    clusters: list[Cluster]  # the 50 largest, largest first
    axes: list[str]  # the 8 features that part the clusters most
    projection: Projection
    criterion: str
    candidates: list[Candidate]  # quick fits for each k; empty when k was given
