"""Both engines give the same answer in the same form. These need the jars, and never skip."""

import numpy as np
import pytest
from chispa import assert_approx_df_equality
from graphframes import GraphFrame
from pyspark.sql import functions as F

import firesteel as fs
from firesteel.errors import DataError, NotNative, SetupError, UsageError
from firesteel.graph import Counts, Graph, stock
from firesteel.graph.source import checkpoint, release

ENGINES = ["native", "graphframes"]


def assert_engines_agree(algorithm, graph, precision=1e-12, **options):
    results = [algorithm(graph, engine=engine, **options) for engine in ENGINES]
    assert results[0].dtypes == results[1].dtypes
    # Metadata holds the rounds of PageRank, which may differ.
    ordered = (result.withMetadata(result.columns[1], {}).orderBy("id") for result in results)
    assert_approx_df_equality(*ordered, precision, ignore_nullable=True)
    return results


def cached_tables(spark):
    return spark._jsparkSession.sharedState().cacheManager().numCachedEntries()


@pytest.fixture(scope="module")
def untidy(random_graph):
    """Text ids, with repeats, loops, sinks, null ends, and isolated and unknown vertices."""
    edges, vertices, _ = random_graph(1, 60, 120)
    edges = edges.select(F.expr("string(nullif(src, 7)) AS src"), F.expr("string(dst) AS dst"))
    vertices = vertices.select(F.expr("string(nullif(id % 50, 3)) AS id"))
    with Graph(edges.coalesce(1), vertices=vertices.coalesce(1)) as graph:
        yield graph


@pytest.mark.parametrize("algorithm", [fs.graph.components, fs.graph.triangles, fs.graph.degrees])
def test_exact_algorithms_agree(spark, untidy, algorithm):
    settings, before = spark.sql("SET").collect(), cached_tables(spark)

    assert_engines_agree(algorithm, untidy)

    assert untidy.engines[algorithm.__name__] == "graphframes"
    assert spark.sql("SET").collect() == settings
    assert cached_tables(spark) == before


@pytest.fixture(scope="module")
def shallow(edge_frame):
    """Few rounds of Pregel: two cycles, a tail, a repeat, a loop, and a vertex without an edge."""
    pairs = ["ab", "ba", "bc", "cd", "dc", "ac", "ac", "de", "ff", ("g", None)]
    rows = [(*pair, 1.0 + 4 * (pair == "ac")) for pair in pairs]
    with Graph(edge_frame(rows, weighted=True, partitions=1)) as graph:
        yield graph


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (fs.graph.strong_components, {}),
        (fs.graph.k_cores, {}),
        (fs.graph.label_propagation, {"max_iter": 2}),
        (fs.graph.hops, {"sources": ["a", "e"], "directed": False}),
        pytest.param(
            fs.graph.pagerank,
            {"damping": 0.2, "tol": 1e-7, "directed": False},
            marks=pytest.mark.slow,
        ),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_iterative_algorithms_agree(spark, shallow, algorithm, options):
    settings, before = spark.sql("SET").collect(), cached_tables(spark)

    assert_engines_agree(algorithm, shallow, 1e-7, **options)

    assert spark.sql("SET").collect() == settings
    assert cached_tables(spark) == before


def test_weighted_paths_agree(shallow, by_id):
    edges = shallow.edges.selectExpr("ascii(src) src", "ascii(dst) dst", "weight")

    _, found = assert_engines_agree(fs.graph.shortest_paths, edges, sources=[97], weight="weight")

    assert by_id(found) == {97: 0, 98: 1, 99: 2, 100: 3, 101: 4, 102: None, 103: None}


@pytest.mark.slow
@pytest.mark.parametrize(
    "algorithm", [fs.graph.strong_components, fs.graph.k_cores, fs.graph.label_propagation]
)
def test_iterative_algorithms_agree_on_a_random_graph(untidy, algorithm):
    assert_engines_agree(algorithm, untidy)


@pytest.mark.parametrize("figure", [fs.graph.density, fs.graph.clustering])
def test_figures_of_the_whole_graph_agree(untidy, figure):
    native, graphframes = (figure(untidy, engine=engine) for engine in ENGINES)

    assert native == pytest.approx(graphframes)
    assert np.all(native)


def test_what_graphframes_lacks_is_not_handed_over(edge_frame, set_budget):
    set_budget(200)

    with pytest.raises(NotNative, match=r"louvain cannot run .* spark\.firesteel\.memory"):
        fs.graph.louvain(edge_frame([(2, 1), (3, 4)], "int"))


def test_a_frame_is_tidy_and_keeps_its_columns(spark):
    rows = [("a", "b", 1), ("b", "z", 2), (None, "a", 3)]
    edges = spark.createDataFrame(rows, "`from.id` string, to string, n int")
    people = spark.createDataFrame([("a", 30), ("a", 30), ("c", 50)], "id string, age int")

    frame = fs.graph.frame(Graph(edges, "from.id", "to", vertices=people))

    assert isinstance(frame, GraphFrame)
    assert sorted(frame.vertices.collect()) == [("a", 30), ("b", None), ("c", 50), ("z", None)]
    chains = frame.find("(x)-[e]->(y); (y)-[]->(z)").select("x.age", "e.n", "z.id")
    assert chains.collect() == [(30, 1, "z")]


def test_counts_agree(untidy):
    native, graphframes = (fs.graph.counts(untidy, engine=engine) for engine in ENGINES)

    assert native == graphframes
    assert all(native), "the graph should meet every rule"


def test_a_released_checkpoint_leaves_the_executors(spark):
    kept = spark.sparkContext._jsc.getPersistentRDDs
    before, table = set(kept()), checkpoint(spark.range(3))
    assert set(kept()) - before

    release(table)

    assert not set(kept()) - before


def test_converged_pagerank_agrees(spark, untidy):
    before = cached_tables(spark)

    results = assert_engines_agree(fs.graph.pagerank, untidy, damping=0.3, tol=1e-3)

    assert all(fs.graph.convergence(ranks).converged for ranks in results)
    assert cached_tables(spark) == before


@pytest.mark.slow
def test_default_pagerank_converges_on_graphframes_even_when_it_oscillates(edge_frame):
    rows = [(1, 2), (2, 1), (2, 3), (3, 2), (4, 5), (4, 6)]

    _, ranks = assert_engines_agree(fs.graph.pagerank, edge_frame(rows, "int", partitions=1), 1e-7)

    assert fs.graph.convergence(ranks).converged


@pytest.mark.parametrize("options", [{}, {"directed": False, "personalize": {1: 3, 5: 1}}])
def test_every_round_of_pagerank_agrees_with_weights_and_sinks(edge_frame, options):
    rows = [(1, 2, 9.0), (1, 3, 1.0), (2, 2, 1.0), (2, 4, 2.0), (3, 1, 0.0), (5, None, 1.0)]

    with Graph(edge_frame(rows, "int", weighted=True, partitions=1), weight="weight") as graph:
        results = assert_engines_agree(fs.graph.pagerank, graph, max_iter=3, tol=0, **options)

    native, graphframes = map(fs.graph.convergence, results)
    assert graphframes == (False, 3, pytest.approx(native.change))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_graphframe_with_repeated_unknown_and_null_vertices(spark, edge_frame, by_id, engine):
    vertices = spark.createDataFrame([("a",), ("a",), ("b",)], "id string")
    edges = edge_frame([("a", "b"), ("b", "z"), (None, "a")])

    with Graph(GraphFrame(vertices, edges)) as graph:
        counts = fs.graph.counts(graph, engine=engine)
        degrees = by_id(fs.graph.degrees(graph, engine=engine))

    assert counts == Counts(3, 2, 0, 0, 1, 0, unknown_vertices=1, repeated_vertices=1)
    assert degrees == {"a": (0, 1, 1), "b": (1, 1, 2), "z": (1, 0, 1)}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rows", [[], [(None, None)], [("a", None)]], ids=str)
def test_graphs_without_edges(edge_frame, by_id, rows, engine):
    ids = [src for src, _ in rows if src]

    with Graph(edge_frame(rows)) as graph:
        ranks = fs.graph.pagerank(graph, max_iter=2, engine=engine)
        assert by_id(ranks) == dict.fromkeys(ids, 1.0)
        assert by_id(fs.graph.components(graph, engine=engine)) == dict.fromkeys(ids, "a")
        assert by_id(fs.graph.triangles(graph, engine=engine)) == dict.fromkeys(ids, (0, 0.0))
        assert fs.graph.counts(graph, engine=engine) == Counts(
            len(ids), 0, 0, 0, len(rows), len(ids)
        )


@pytest.mark.parametrize("rows", [[], [("a", None)]], ids=str)
def test_neighbourhood_algorithms_without_edges(edge_frame, by_id, rows):
    ids = [src for src, _ in rows]

    with Graph(edge_frame(rows)) as graph:
        for algorithm in (fs.graph.strong_components, fs.graph.label_propagation, fs.graph.louvain):
            assert by_id(algorithm(graph)) == dict.fromkeys(ids, "a")
        for algorithm in (fs.graph.k_cores, fs.graph.betweenness):
            assert by_id(algorithm(graph)) == dict.fromkeys(ids, 0)
        assert fs.graph.density(graph) == 0
        assert fs.graph.degree_distribution(graph) == ({0: 1} if ids else {}, None)
        with pytest.raises(DataError, match="No path"):
            fs.graph.effective_diameter(graph)


def test_a_graph_over_the_budget_is_handed_over(edge_frame, by_id, set_budget, caplog):
    graph = Graph(edge_frame([(2, 1), (3, 4)], "int"))
    set_budget(200)

    with pytest.raises(NotNative, match=r"vertices would take .* spark\.firesteel\.memory"):
        fs.graph.components(graph, engine="native")
    assert by_id(fs.graph.components(graph)) == {1: 1, 2: 1, 3: 3, 4: 3}
    assert graph.engines == {"components": "graphframes"}
    assert "hands over to graphframes" in caplog.text


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [(fs.graph.label_propagation, {"weight": "weight"}), (fs.graph.triangles, {"directed": True})],
)
def test_what_graphframes_cannot_do_names_the_setting(edge_frame, algorithm, options):
    edges = edge_frame([(1, 2, 1.0)], "int", weighted=True)

    with pytest.raises(UsageError, match=r"Leave .*spark\.firesteel\.memory"):
        algorithm(edges, engine="graphframes", **options)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("weight", [None, float("nan")])
def test_a_missing_weight_is_refused(edge_frame, engine, weight):
    graph = Graph(edge_frame([(1, 2, weight)], "int", weighted=True), weight="weight")

    with pytest.raises(DataError, match="weight is missing"):
        fs.graph.degrees(graph, engine=engine)


def test_only_graphframes_needs_the_jar(spark, edge_frame, by_id, monkeypatch):
    has_class = stock._has_class
    monkeypatch.setattr(stock, "_has_class", lambda spark, name: has_class(spark, f"no.{name}"))
    edges = edge_frame([("a", "b")])

    assert by_id(fs.graph.components(edges)) == {"a": "a", "b": "a"}
    with pytest.raises(SetupError, match=r"--packages io\.graphframes:graphframes-spark"):
        fs.graph.components(edges, engine="graphframes")
