"""The native engine against igraph, LDBC Graphalytics and answers worked out by hand."""

import igraph
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyspark.sql import functions as F

import firesteel as fs
from firesteel.engine.blocks import Blocks
from firesteel.graph import Graph, neighbourhoods


def in_order(values):
    return np.array([values[vertex] for vertex in range(len(values))])


@pytest.mark.parametrize(
    ("size", "edges", "spread_out"), [(300, 400, False), (60, 2500, True)], ids=["sparse", "dense"]
)
def test_random_graphs_match_igraph(
    random_graph, by_id, set_budget, monkeypatch, size, edges, spread_out
):
    frame, vertices, reference = random_graph(size, size, edges)
    simple = reference.as_undirected().simplify()
    labels = reference.connected_components("weak").membership
    if spread_out:  # as on a cluster: a job for each round, and triangles in several colours
        monkeypatch.setattr(Blocks, "solve", lambda self, solver, *rest, **_: solver(self, *rest))
        set_budget(64_000)

    with Graph(frame, weight="weight", vertices=vertices) as graph:
        ranks = in_order(by_id(fs.graph.pagerank(graph, damping=0.5, engine="native")))
        components = in_order(by_id(fs.graph.components(graph)))
        triangles, clustering = in_order(by_id(fs.graph.triangles(graph))).T
        degrees = in_order(by_id(fs.graph.degrees(graph))).T.tolist()
        counts = fs.graph.counts(graph)

    assert_allclose(ranks, reference.pagerank(damping=0.5, weights="weight"), atol=1e-8)
    assert components.tolist() == [labels.index(label) for label in labels]
    assert_allclose(triangles, np.bincount(np.ravel(simple.list_triangles()), minlength=size))
    assert_allclose(clustering, simple.transitivity_local_undirected(mode="zero"))
    assert degrees == [reference.indegree(), reference.outdegree(), reference.degree()]
    assert counts.repeated_edges == sum(reference.is_multiple()) > 0
    assert counts.self_loops == sum(reference.is_loop()) > 0
    assert counts.isolated_vertices == reference.degree().count(0)


def test_personalized_pagerank_matches_igraph(random_graph, by_id):
    frame, vertices, reference = random_graph(3, 50, 120)
    reset = np.zeros(50)
    reset[[4, 7]] = 1, 3

    ranks = fs.graph.pagerank(Graph(frame, vertices=vertices), personalize={np.int64(4): 1, 7: 3})

    assert_allclose(in_order(by_id(ranks)), reference.personalized_pagerank(reset=reset), atol=1e-7)


@pytest.mark.parametrize("shards", [1, pytest.param(3, marks=pytest.mark.slow)])
def test_neighbourhood_algorithms_match_igraph(spark, random_graph, by_id, monkeypatch, shards):
    frame, vertices, reference = random_graph(5, 80, 200)
    undirected = reference.as_undirected(combine_edges=None, mode="each")
    undirected.es["weight"] = reference.es["weight"]
    simple = reference.as_undirected().simplify()
    hub, strong = int(np.argmax(reference.degree())), reference.components("strong").membership
    monkeypatch.setattr(neighbourhoods, "MOST_ENDS_PER_SHARD", -(-400 // shards))

    def column(result):
        return np.nan_to_num(in_order(by_id(result)).astype(float), nan=np.inf).tolist()

    with Graph(frame, weight="weight", vertices=vertices) as graph:
        assert column(fs.graph.strong_components(graph)) == list(map(strong.index, strong))
        assert column(fs.graph.k_cores(graph)) == simple.coreness()
        assert [column(fs.graph.hops(graph, [hub], directed=False))] == simple.distances(hub)
        distances = column(fs.graph.shortest_paths(graph, [hub]))
        ranks = column(fs.graph.pagerank(graph, directed=False))
        diameter = fs.graph.effective_diameter(graph, samples=None)
        transitivity = fs.graph.clustering(graph).transitivity
        densities = [fs.graph.density(graph, directed=way) for way in (True, False)]
        communities = fs.graph.louvain(graph)
        modularity = fs.graph.modularity(graph, communities)

    assert [distances] == reference.distances(hub, weights="weight")
    assert_allclose(ranks, undirected.pagerank(weights="weight"), atol=1e-7)
    assert diameter[1:3] == pytest.approx((simple.average_path_length(), simple.diameter()))
    assert transitivity == pytest.approx(simple.transitivity_undirected())
    assert densities == pytest.approx([reference.copy().simplify().density(), simple.density()])
    assert modularity == pytest.approx(
        undirected.modularity(in_order(by_id(communities)), "weight")
    )
    assert modularity > undirected.community_multilevel("weight").modularity - 0.03


def test_sampled_betweenness_estimates_the_exact(random_graph, by_id):
    frame, vertices, reference = random_graph(2, 400, 1200)
    exact = reference.as_undirected().simplify().betweenness()

    with Graph(frame, vertices=vertices) as graph:
        every = in_order(by_id(fs.graph.betweenness(graph, samples=None)))
        sampled = in_order(by_id(fs.graph.betweenness(graph)))

    assert_allclose(every, exact, atol=1e-6)
    assert sampled.sum() == pytest.approx(sum(exact), rel=0.1)
    assert 0.95 < np.corrcoef(sampled, exact)[0, 1] < 1 - 1e-6


@pytest.mark.parametrize(("kind", "source"), [("directed", 1), ("undirected", 2)])
def test_graphalytics_expected_outputs(spark, real_data, by_id, kind, source):
    stem, directed = real_data / "graphs" / "graphalytics" / f"example-{kind}", kind == "directed"
    edges = spark.read.csv(f"{stem}.e", "src int, dst int, weight double", sep=" ")
    vertices = spark.read.csv(f"{stem}.v", "id int")

    with Graph(edges, vertices=vertices) as graph:
        found = {
            "BFS": fs.graph.hops(graph, [source], directed=directed),
            "CDLP": fs.graph.label_propagation(graph, max_iter=2),
            "LCC": fs.graph.triangles(graph, directed=directed).drop("triangles"),
            "PR": fs.graph.pagerank(graph, max_iter=2, tol=0, directed=directed),
            "SSSP": fs.graph.shortest_paths(edges, [source], weight="weight", directed=directed),
            "WCC": fs.graph.components(graph),
        }

    for algorithm, result in found.items():
        outputs = np.loadtxt(f"{stem}-{algorithm}").tolist()
        expected = {vertex: value if value < 2**62 else None for vertex, value in outputs}
        assert by_id(result) == pytest.approx(expected, abs=1e-12), algorithm


def test_the_profile_of_two_triangles_and_a_bridge(spark, edge_frame, by_id):
    edges = edge_frame(list(map(tuple, ["ab", "bc", "ca", "cd", "de", "ef", "fd", "ff"])))
    sides = spark.createDataFrame(zip("abcdef", "LLLRRR", strict=True), "id string, side string")

    profile = by_id(fs.graph.community_profile(edges, sides))

    assert profile == {
        "L": pytest.approx((3, 3, 1, 1 / 7, 6 / 16 - (7 / 16) ** 2)),
        "R": pytest.approx((3, 4, 1, 1 / 7, 8 / 16 - (9 / 16) ** 2)),
    }


def test_the_karate_club_is_split_from_its_two_leaders(spark, edge_frame, by_id):
    club = igraph.Graph.Famous("Zachary")
    edges = edge_frame([*club.get_edgelist(), (40, 41)], "int")
    known = spark.createDataFrame([(0, "Hi"), (33, "John"), (5, None)], "id int, `a.b` string")
    laplacian, free = np.array(club.laplacian()), slice(1, 33)
    to_hi = np.linalg.solve(laplacian[free, free], -laplacian[free, 0])

    result = fs.graph.predict_labels(edges, known, "a.b")

    found = by_id(result)
    assert (found[0], found[33], found[40]) == (
        ("Hi", 1, True),
        ("John", 1, True),
        (None, None, False),
    )
    assert [found[vertex][:2] for vertex in range(1, 33)] == [
        ("Hi" if p > 0.5 else "John", pytest.approx(max(p, 1 - p), abs=0.01)) for p in to_hi
    ]
    assert fs.graph.convergence(result).converged


def test_a_program_of_ones_own_finds_the_widest_paths(spark, edge_frame, by_id, caplog):
    rows = [("a", "b", 5.0), ("b", "c", 4.0), ("a", "c", 1.0), ("c", "d", 9.0), ("e", "a", 7.0)]
    start = spark.createDataFrame([("a", 99, 1), ("z", 5, 5)], "id string, `p.q` int, value int")
    widest = fs.graph.VertexProgram(gather=np.minimum, combine="max", apply=np.maximum)

    with Graph(edge_frame(rows, weighted=True), weight="weight") as graph:
        result = fs.graph.run_program(graph, widest, start)
        cut_short = fs.graph.run_program(graph, widest, start.drop("value"), max_iter=1)

    assert result.columns == ["id", "p.q", "value"]
    assert by_id(result) == {"a": (99, 1), "b": (5, 1), "c": (4, 1), "d": (4, 1), "e": (0, 0)}
    assert fs.graph.convergence(result) == (True, 3, 0)
    assert by_id(cut_short) == {"a": 99, "b": 5, "c": 1, "d": 0, "e": 0}
    assert "2 vertices awake after 1 rounds" in caplog.text


@pytest.mark.parametrize("ends_per_shard", [100, 4])
def test_a_program_may_be_lambdas_and_closures(edge_frame, by_id, monkeypatch, ends_per_shard):
    monkeypatch.setattr(neighbourhoods, "MOST_ENDS_PER_SHARD", ends_per_shard)
    step = 10
    depth = fs.graph.VertexProgram(
        gather=lambda neighbour, weight: neighbour + step,
        combine="max",
        apply=lambda own, gathered: np.maximum(own, gathered),
        scatter=lambda old, new: new > old,
    )

    result = fs.graph.run_program(edge_frame(map(tuple, ["ab", "bc", "ac", "cd"])), depth)

    assert by_id(result) == {"a": 0, "b": 10, "c": 20, "d": 30}


def test_pagerank_follows_weights_only_when_asked(edge_frame, by_id):
    rows = [("a", "b", 9.0), ("a", "c", 1.0), ("b", "a", 1.0), ("c", "a", 1.0)]
    edges = edge_frame(rows, weighted=True)

    weighted, plain = fs.graph.pagerank(edges, weight="weight"), fs.graph.pagerank(edges)

    assert by_id(weighted) == pytest.approx({"a": 0.486486, "b": 0.422162, "c": 0.091351}, abs=1e-6)
    assert by_id(plain) == pytest.approx({"a": 0.486486, "b": 0.256757, "c": 0.256757}, abs=1e-6)


def test_a_sink_gives_its_rank_back(edge_frame, by_id):
    ranks = by_id(fs.graph.pagerank(edge_frame([("a", "b"), ("a", "c"), ("b", "c")])))

    assert ranks == pytest.approx({"a": 0.197580, "b": 0.281551, "c": 0.520869}, abs=1e-6)


@pytest.mark.parametrize("partitions", [1, 7])
def test_components_are_labelled_by_their_smallest_id(edge_frame, by_id, partitions):
    edges = edge_frame([(f"b{i}", f"a{i}") for i in range(1000)], partitions=partitions)

    labels = by_id(fs.graph.components(edges))

    assert labels == {f"{end}{i}": f"a{i}" for end in "ab" for i in range(1000)}


def test_a_long_chain_in_scrambled_order_is_one_component(spark):
    ends = F.xxhash64("id").alias("src"), F.xxhash64(F.col("id") + 1).alias("dst")

    labelled = fs.graph.components(spark.range(0, 50_000, 1, 9).select(*ends))

    [(label, size, smallest)] = (
        labelled.groupBy("component").agg(F.count("*"), F.min("id")).collect()
    )
    assert (label, size) == (smallest, 50_001)


def test_triangles_around_a_hub(edge_frame, by_id):
    rows = [(0, leaf) for leaf in range(1, 20_001)] + [(1, 2), (2, 1), (3, 3)]

    found = by_id(fs.graph.triangles(edge_frame(rows, "int")).where("triangles > 0"))

    assert found == {0: (1, 2 / (20_000 * 19_999)), 1: (1, 1.0), 2: (1, 1.0)}
