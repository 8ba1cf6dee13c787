"""The details of `graph`, and the names of what it can add."""

from typing import Literal, NotRequired, TypedDict

Addition = Literal[
    "strong-components", "cores", "communities", "label-propagation", "betweenness", "diameter"
]


class Band(TypedDict):
    """From `low` to `high`. From 16, bands widen geometrically."""

    low: int
    high: int


class DegreeBand(Band):
    vertices: int


class SizeBand(Band):
    components: int


class PowerLawFit(TypedDict):
    """Of the `tail` vertices whose degree is at least `x_min`."""

    alpha: float
    standard_error: float
    x_min: float
    tail: int
    distance: float  # Kolmogorov-Smirnov
    line: list[tuple[float, float]]  # (degree, vertices that the law expects) at the tail's ends


class ComponentSize(TypedDict):
    component: str
    vertices: int


class TopVertex(TypedDict):
    id: str
    pagerank: float
    in_degree: int
    out_degree: int
    triangles: int


class Community(TypedDict):
    community: str
    size: int
    conductance: float | None


class Communities(TypedDict):
    largest: list[Community]
    profile: list[tuple[int, int, float]]  # (from size, to size, least conductance above 0)


class LabelCount(TypedDict):
    label: str
    known: int
    predicted: int


class GraphDetails(TypedDict):
    """Lists of the largest or highest have at most 20 entries, in descending order."""

    counts: dict[str, int]  # the fields of firesteel.graph.Counts
    degrees: list[DegreeBand]  # ascending, empty bands left out; the first may be degree 0
    components: list[ComponentSize]
    top_vertices: list[TopVertex]
    pagerank_rounds: int
    pagerank_converged: bool
    component_sizes: NotRequired[list[SizeBand]]
    power_law: NotRequired[PowerLawFit]
    communities: NotRequired[Communities]
    propagated_communities: NotRequired[Communities]
    bridges: NotRequired[list[tuple[str, float]]]  # (id, betweenness)
    pairs_by_hops: NotRequired[list[tuple[int, float]]]  # (hops, share of joined pairs within)
    labels: NotRequired[list[LabelCount]]
