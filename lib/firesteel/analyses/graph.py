"""A graph's shape: who matters, what hangs together, and how tightly."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from typing import Any, get_args

from pyspark.sql import DataFrame

from firesteel import graph as algorithms
from firesteel.analyses.details.graph import Addition, TopVertex
from firesteel.analyses.graphs import additions, shape
from firesteel.analyses.graphs.naming import graph_of, ids_written
from firesteel.analyses.graphs.section import SHOWN, Section, highest
from firesteel.analyses.result import Result
from firesteel.engine.columns import require_columns
from firesteel.errors import UsageError, suggest
from firesteel.graph.prepared import Engine

_ONLY_NATIVE = {"communities", "betweenness", "diameter", "label"}
_BOOKKEEPING = ("counts", "density", "community_profile")


def analyse_graph(
    edges: DataFrame,
    src: str | None = None,
    dst: str | None = None,
    weight: str | None = None,
    engine: Engine = "auto",
    *,
    vertices: DataFrame | None = None,
    directed: bool = True,
    damping: float = 0.85,
    personalize: Sequence[Any] = (),
    add: Collection[Addition] = (),
    sources: Sequence[Any] = (),
    label: str | None = None,
    resolution: float | None = None,
    samples: int | None = None,
    seed: int = 0,
) -> Result:
    """PageRank, component, triangles, clustering and degrees for every vertex, and any more.

    The options are those of the `graph` job. The result's `details` is a `GraphDetails`.
    """
    _check_additions(add, directed, resolution, samples)
    _check_engine(engine, {*add, *["label"] * (label is not None)})
    if label is not None:
        if vertices is None:
            raise UsageError("label is a column of the vertex table. Give vertices too.")
        require_columns(vertices, [label], "label column")
    sampling = {"directed": directed, "seed": seed} | (
        {} if samples is None else {"samples": samples}
    )

    with graph_of(edges, src, dst, weight, vertices) as graph:
        census = shape.census(graph, directed, engine)
        favoured, starts = (
            ids_written(graph, "personalize", personalize),
            ids_written(graph, "source", sources),
        )
        ranks = algorithms.pagerank(
            graph, damping=damping, personalize=favoured or None, directed=directed, engine=engine
        )
        sections = [
            each(graph, engine) for each in (shape.components, shape.triangles, shape.degrees)
        ]
        ranking = _ranking(ranks, sections, census)
        optional: dict[Addition, Callable[[], Section]] = {
            "strong-components": lambda: additions.strong_components(graph, engine),
            "cores": lambda: additions.cores(graph, engine),
            "communities": lambda: additions.communities(graph, resolution or 1.0, seed),
            "label-propagation": lambda: additions.label_propagation(graph, engine),
            "betweenness": lambda: additions.betweenness(graph, **sampling),
            "diameter": lambda: additions.diameter(graph, **sampling),
        }
        sections += [section() for name, section in optional.items() if name in add]
        if starts:
            sections.append(additions.paths(graph, starts, directed, engine))
        if label is not None and graph.vertices is not None:
            sections.append(additions.labels(graph, graph.vertices, label))
    return _result(graph, census, [ranking, *sections])


def _check_additions(
    add: Collection[str], directed: bool, resolution: float | None, samples: int | None
) -> None:
    if isinstance(add, str):
        raise UsageError(f"add takes a list, such as [{add!r}].")
    for name in add:
        if name not in get_args(Addition):
            raise UsageError(f"There is no {name!r} to add. {suggest(name, get_args(Addition))}")
    if "strong-components" in add and not directed:
        raise UsageError("Without direction, strong components are the components. Leave them out.")
    if resolution is not None and not ("communities" in add and resolution > 0):
        raise UsageError("resolution is a number above 0, for use with add communities.")
    if samples is not None and "betweenness" not in add and "diameter" not in add:
        raise UsageError("samples is for betweenness and diameter. Add one, or leave it out.")


def _check_engine(engine: Engine, wanted: set[str]) -> None:
    if engine == "graphframes" and (lacking := sorted(wanted & _ONLY_NATIVE)):
        raise UsageError(f"GraphFrames cannot give {', '.join(lacking)}. Use the engine auto.")


def _ranking(ranks: DataFrame, others: list[Section], census: Section) -> Section:
    outcome = algorithms.convergence(ranks)
    # Joining a few rows spares a shuffle of every table.
    few = ranks.orderBy(ranks.pagerank.desc(), "id").limit(SHOWN)
    top = highest(_joined([Section(few), *others]), *TopVertex.__annotations__)
    vertex, rank, size = top[0]["id"], top[0]["pagerank"], census.details["counts"]["vertices"]
    findings = [
        f"Vertex {vertex} has the highest PageRank, {rank:.3g}, which is {rank * size:,.1f} times "
        "the average."
    ]
    if not outcome.converged:
        findings.insert(0, f"PageRank had not converged after {outcome.rounds} rounds.")
    details = {
        "top_vertices": top,
        "pagerank_rounds": outcome.rounds,
        "pagerank_converged": outcome.converged,
    }
    return Section(ranks, details=details, findings=findings)


def _joined(sections: list[Section]) -> DataFrame:
    tables = [section.columns for section in sections if section.columns is not None]
    return reduce(lambda left, right: left.join(right, "id", "inner"), tables)


def _result(graph: algorithms.Graph, census: Section, sections: list[Section]) -> Result:
    every = [census, *sections]
    findings = [finding for section in [*sections, census] for finding in section.findings]
    return Result(
        job="graph",
        metrics={name: value for section in every for name, value in section.metrics.items()},
        data=_joined(sections),
        findings=[*findings, *_unused_weights(graph)],
        details={name: value for section in every for name, value in section.details.items()},
        engine={name: ran for name, ran in graph.engines.items() if name not in _BOOKKEEPING},
    )


def _unused_weights(graph: algorithms.Graph) -> Iterator[str]:
    for name in graph.edges.columns:
        if (
            graph.weight is None
            and name not in (graph.src, graph.dst)
            and name.casefold() == "weight"
        ):
            yield f"Every edge counted equally. Name {name!r} as the weight for PageRank to use it."
