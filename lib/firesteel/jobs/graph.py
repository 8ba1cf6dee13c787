from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from firesteel.analyses.details.graph import Addition
from firesteel.analyses.result import Result
from firesteel.jobs.inputs import Inputs
from firesteel.jobs.options import Input, Name, Names, Seed, Table


def graph(
    inputs: Inputs,
    input: Input,
    *,
    src: Name | None = None,
    dst: Name | None = None,
    weight: Name | None = None,
    vertices: Table | None = None,
    undirected: bool = False,
    damping: Annotated[float, Field(ge=0, lt=1)] = 0.85,
    personalize: Names = (),
    add: tuple[Addition, ...] = (),
    source: Names = (),
    label: Name | None = None,
    resolution: PositiveFloat | None = None,
    samples: PositiveInt | None = None,
    seed: Seed = 0,
    engine: Literal["auto", "native", "graphframes"] = "auto",
) -> Result:
    """Compute the PageRank, component, triangles and degrees of every vertex.

    Args:
        input: The edges, as a file, folder, glob or URI.
        src: The column where each edge starts. Without this, `src`, `source` or `from` if its
            partner is there too, or else the first.
        dst: The column where each edge ends. Without this, `dst`, `target` or `to`, or else the
            second.
        weight: A column of edge weights: strengths for PageRank, communities and labels, and
            lengths for the distance from `source`.
        vertices: A table of vertices, with their ids in `id` or else in its first column.
        undirected: Follow every edge both ways in PageRank, density and paths.
        damping: The probability that PageRank's walk follows an edge.
        personalize: A vertex at which PageRank's walk restarts. Without this, any.
        add: Something more to compute. `communities` are Louvain's.
        source: A vertex to measure from. Adds `hops` from the nearest, and `distance` if there is
            a weight.
        label: A column of `vertices` whose missing values to predict from the neighbours'.
        resolution: Above 1 for smaller communities, and below 1 for larger.
        samples: How many vertices to follow paths from. Without this, 64 for betweenness and 256
            for the diameter.
        engine: What computes it. `auto` is native, or GraphFrames where native cannot run.
    """
    from firesteel.analyses.graph import analyse_graph

    return analyse_graph(
        inputs.table(input),
        src=src,
        dst=dst,
        weight=weight,
        vertices=inputs.table(vertices) if vertices else None,
        directed=not undirected,
        damping=damping,
        personalize=personalize,
        add=add,
        sources=source,
        label=label,
        resolution=resolution,
        samples=samples,
        seed=seed,
        engine=engine,
    )
