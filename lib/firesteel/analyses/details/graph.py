"""The details of `graph`."""

from typing import TypedDict


class DegreeBand(TypedDict):
    """The vertices whose degree is from `low` to `high`. From 16, bands widen geometrically."""

    low: int
    high: int
    vertices: int


class ComponentSize(TypedDict):
    component: str
    vertices: int


class TopVertex(TypedDict):
    id: str
    pagerank: float
    in_degree: int
    out_degree: int
    triangles: int


class GraphDetails(TypedDict):
    counts: dict[str, int]  # the fields of firesteel.graph.Counts
    degrees: list[DegreeBand]  # ascending, empty bands left out; the first may be degree 0
    components: list[ComponentSize]  # the 20 largest, largest first
    top_vertices: list[TopVertex]  # the 20 of highest PageRank, highest first
    pagerank_rounds: int
    pagerank_converged: bool
