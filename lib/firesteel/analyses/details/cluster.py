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


class Candidate(TypedDict):
    k: int
    inertia: float
    silhouette: float


class ClusterDetails(TypedDict):
    model: str
    scale: str  # the space that `inertia` is measured in: "standard", "minmax" or "none"
    inputs: list[Input]
    clusters: list[Cluster]  # the 50 largest, largest first
    candidates: list[Candidate]  # empty when k was given
