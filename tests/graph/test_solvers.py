"""The solvers against igraph, SciPy and NumPy, on one shard and on several, without Spark."""

import math
import random
from functools import reduce
from typing import NamedTuple

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from firesteel.errors import UsageError
from firesteel.graph import VertexProgram, labels
from firesteel.graph.bridges import dependencies
from firesteel.graph.cohesion import Ties, strengths
from firesteel.graph.communities import merge_levels
from firesteel.graph.cores import core_numbers
from firesteel.graph.diameter import pairs_by_hops
from firesteel.graph.neighbourhoods import Whole, rounds
from firesteel.graph.paths import distances_from
from firesteel.graph.programs import iterate
from firesteel.graph.propagation import FOLLOW_THE_MAJORITY
from firesteel.graph.strong import split_into_components
from firesteel.kernels.graphs import paths, shards
from firesteel.kernels.graphs.edges import EdgeBlock, read_only
from firesteel.kernels.graphs.paths import Route

SIZE = 14
EVERY = np.arange(SIZE)
vertices = st.integers(0, SIZE - 1)
multigraphs = st.lists(st.tuples(vertices, vertices, st.integers(0, 4)), min_size=1, max_size=45)
cuts = st.integers(1, 4)


class InMemory(NamedTuple):
    """Several shards, as `Spread` has them on the executors."""

    parts: list
    size: int

    def step(self, kernel, *state):
        return reduce(shards.joined, (kernel(part, *state) for part in self.parts))

    def solve(self, solver, *arguments):
        return solver(self, *arguments)

    def rebuilt(self, size, kernel, *state):
        return from_blocks([kernel(part, *state) for part in self.parts], size, len(self.parts))


def from_blocks(blocks, size, count, simple=None):
    ends = np.concatenate([end for block in blocks for end in (block.src, block.dst)])
    bounds = shards.even_bounds(np.bincount(ends, minlength=size), -(-len(ends) // count))
    pieces = {}
    for block in blocks:
        for number, piece in shards.split(block, bounds):
            pieces.setdefault(number, []).append(piece)
    parts = [shards.make(number, each, bounds) for number, each in pieces.items()]
    if simple is not None:
        parts = [shards.simplified(part, size, **simple) for part in parts]
    return Whole(parts[0], size) if len(parts) == 1 else InMemory(parts, size)


def sharded(edges, count, size=SIZE, simple=None):
    src, dst, *weight = np.array(edges).T
    ends = (read_only(end.astype(np.uint32)) for end in (src, dst))
    block = EdgeBlock(np.arange(size), *ends, weight[0].astype(float) if weight else None, None)
    return from_blocks([block], size, count, simple)


def reference(edges, directed=True, size=SIZE):
    weights = {"weight": [edge[2] for edge in edges]}
    return igraph.Graph(size, [edge[:2] for edge in edges], directed, edge_attrs=weights)


def matrix(edges):
    weights = np.zeros((SIZE, SIZE))
    for src, dst, weight in edges:
        weights[src, dst] += weight
    return weights


def scrambled_chain(size):
    order = np.random.default_rng(0).permutation(size)
    return order, np.column_stack([order[:-1], order[1:]])


@given(multigraphs, cuts, st.sets(vertices, min_size=1), st.booleans(), st.booleans())
def test_distances(edges, count, sources, directed, weighted):
    route = Route(*shards.sides(directed), None if weighted else 1.0)
    expected = reference(edges, directed).distances(sources, weights="weight" if weighted else None)

    found = distances_from(sharded(edges, count), np.array(sorted(sources)), route)

    assert_array_equal(found, np.min(expected, axis=0))


def test_a_long_chain_in_one_shard_takes_one_round():
    order, edges = scrambled_chain(50_000)
    hops = np.where(np.arange(len(order)) == order[0], 0, np.inf)
    graph = sharded(edges, 1, len(order))

    taken = list(rounds(graph, paths.relax, hops, order[:1], Route(*shards.sides(True))))

    assert len(taken) == 1
    assert_array_equal(hops[order], np.arange(len(order)))


@given(multigraphs, cuts)
def test_strong_components(edges, count):
    expected = reference(edges).connected_components("strong").membership

    found = split_into_components(sharded(edges, count))

    assert found.tolist() == [expected.index(label) for label in expected]


@given(multigraphs, cuts)
def test_cores(edges, count):
    graph = reference(edges, directed=False)

    found = core_numbers(
        sharded(edges, count, simple={"directed": False}), np.array(graph.degree())
    )

    assert found.tolist() == graph.simplify().coreness()


@given(multigraphs, cuts, st.booleans())
def test_betweenness_and_pairs_by_hops(edges, count, directed):
    graph = sharded(edges, count, simple={"directed": directed})
    simple = reference(edges, directed).simplify()
    apart = np.array(simple.distances())

    through = dependencies(graph, EVERY, directed) / (1 if directed else 2)
    pairs = pairs_by_hops(graph, EVERY, directed)

    assert_allclose(through, simple.betweenness(), atol=1e-9)
    assert_array_equal(pairs, np.bincount(apart[np.isfinite(apart)].astype(int))[1:])


def test_betweenness_survives_more_paths_than_a_float_can_count():
    diamonds = 1100  # 2^1100 paths
    joints = 3 * np.arange(diamonds)[:, None, None]
    edges = (joints + np.array([[0, 1], [0, 2], [1, 3], [2, 3]])).reshape(-1, 2)

    through = dependencies(sharded(edges, 1, 3 * diamonds + 1), np.array([0]), True)

    assert_allclose(through[3::3], 3 * np.arange(diamonds)[::-1])


def test_more_searches_than_run_at_once():
    _, edges = scrambled_chain(300)

    pairs = pairs_by_hops(sharded(edges, 1, 300), np.arange(300), False)

    assert pairs.tolist() == [2 * (300 - hops) for hops in range(1, 300)]


@given(multigraphs, cuts, st.integers(1, 5))
def test_skipping_settled_vertices_does_not_change_label_propagation(edges, count, max_iter):
    edges = [(src, dst, weight + 1) for src, dst, weight in edges]
    both, expected = matrix(edges) + matrix(edges).T, EVERY
    for _ in range(max_iter):
        expected = np.where(both.any(1), (both @ np.eye(SIZE)[expected]).argmax(1), expected)

    for start in (EVERY.astype(np.int32), EVERY - 2.5):
        found, _ = iterate(sharded(edges, count), FOLLOW_THE_MAJORITY, start, max_iter)
        assert_array_equal(found, start[expected])


@given(multigraphs, cuts, st.sampled_from(["sum", "min", "max", "mean"]))
def test_a_round_combines_the_messages_that_arrive(edges, count, combine):
    start = np.column_stack([EVERY, EVERY**2.0])
    program = VertexProgram(gather=np.multiply, combine=combine, apply=np.subtract)

    found, _ = iterate(sharded(edges, count), program, start, 1)

    for vertex in EVERY:
        heard = [start[src] * weight for src, dst, weight in edges if dst == vertex]
        assert_allclose(found[vertex], start[vertex] - getattr(np, combine)(heard or [0], axis=0))


def test_only_woken_vertices_run():
    order, edges = scrambled_chain(50)
    gathered = []
    program = VertexProgram(
        gather=lambda value, _: gathered.append(len(value)) or value,
        combine="max",
        apply=np.maximum,
    )

    found, outcome = iterate(sharded(edges, 2, 50), program, 1.0 * (np.arange(50) == order[0]), 99)

    assert found.all()
    assert outcome == (True, 49, 0)
    assert sum(gathered) == 49 + 48


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"combine": "minimum"}, "Did you mean 'min'"),
        ({"gather": lambda value, weight: math.exp(value)}, "gather raised TypeError"),
        ({"apply": lambda own, gathered: 1.0}, r"apply gave float64 of shape \(\)"),
        ({"combine": "mode", "gather": np.outer}, "one number a message"),
    ],
)
def test_a_mistake_in_a_program_is_named(options, message):
    graph = sharded([(0, 1), (1, 2)], 1)

    with pytest.raises(UsageError, match=message):
        iterate(graph, VertexProgram(**{"combine": "sum"} | options), np.ones(SIZE), 1)


@given(multigraphs, cuts)
def test_predicted_labels_are_the_harmonic_function(edges, count):
    edges = edges + [(vertex, vertex + 1, 1) for vertex in range(SIZE - 1)]
    both = matrix(edges) + matrix(edges).T
    laplacian = np.diag(both.sum(axis=1)) - both
    exact = np.linalg.solve(laplacian[3:, 3:], both[3:, :3])

    best, confidence, outcome = labels.relax(
        sharded(edges, count), np.where(EVERY < 3, EVERY, -1), 1e-6, None
    )

    assert outcome.converged
    assert best[:3].tolist() == [0, 1, 2]
    assert_allclose(confidence[3:], exact[np.arange(SIZE - 3), best[3:]], atol=1e-3)


@pytest.mark.parametrize(("share", "accuracy"), [(0.05, 0.75), (0.9, 0.9)])
def test_a_common_label_does_not_drown_the_others(share, accuracy):
    random.seed(7)
    sizes = np.array([1200, 500, 300])
    graph = igraph.Graph.SBM((0.002 + np.diag(9 / sizes)).tolist(), sizes.tolist())
    truth, is_known = np.repeat(range(3), sizes), np.random.default_rng(7).random(2000) < share

    best, _, _ = labels.relax(
        sharded(graph.get_edgelist(), 1, 2000), np.where(is_known, truth, -1), 1e-3, None
    )

    assert (
        np.mean([(best == truth)[~is_known & (truth == each)].mean() for each in range(3)])
        > accuracy
    )


@given(multigraphs, cuts, st.lists(st.integers(0, 3), min_size=SIZE, max_size=SIZE))
def test_modularity(edges, count, community):
    edges = [*edges, (0, 1, 1)]
    graph = sharded(edges, count)

    found = Ties.of(graph, np.int32(community), strengths(graph)).modularity(0.7).sum()

    assert found == pytest.approx(reference(edges, False).modularity(community, "weight", 0.7))


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize(
    "draw",
    [
        lambda: igraph.Graph.SBM((0.004 + 0.12 * np.eye(12)).tolist(), [80] * 12),
        lambda: igraph.Graph.Barabasi(2000, 3),
        lambda: igraph.Graph.Lattice([40, 40]),
        lambda: igraph.Graph.Ring(2000),
        lambda: igraph.Graph([(vertex, vertex + 200) for vertex in range(200)]),
    ],
    ids=["planted", "scale-free", "grid", "ring", "pairs"],
)
def test_louvain_is_as_good_as_igraphs(draw, count):
    random.seed(1)
    graph = draw()
    graph = graph.permute_vertices(np.random.default_rng(1).permutation(graph.vcount()).tolist())
    theirs = np.mean([graph.community_multilevel().modularity for _ in range(3)])

    ours = sharded(graph.get_edgelist(), count, graph.vcount())
    found = [merge_levels(ours, 1.0, seed).tolist() for seed in range(3)]

    assert np.mean(list(map(graph.modularity, found))) > theirs - 0.01
