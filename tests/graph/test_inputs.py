"""What the algorithms take, what they refuse, and what they leave behind."""

from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pytest

import firesteel as fs
from firesteel.engine.workspace import Workspace
from firesteel.errors import DataError, UsageError
from firesteel.graph import Graph, VertexProgram

ASCENDING_IDS = {
    "long": [-(2**63), 2**53, 2**53 + 1],
    "string": ["", "Z", "é"],
    "double": [float("-inf"), 0.1, 2.0],
    "decimal(30, 2)": [Decimal("-1.50"), Decimal("2.00"), Decimal("10.25")],
    "date": [date(1900, 1, 1), date(1999, 12, 31), date(2024, 2, 29)],
    "timestamp": [datetime(2024, 1, 1, 0, 0, 0, micro) for micro in range(3)],
    "struct<kind: string, n: int>": [("a", 9), ("a", 10), ("b", None)],
}


@pytest.fixture(scope="module")
def cycle(edge_frame):
    return edge_frame([(1, 2), (2, 1), (2, 3), (3, 2)], "int")


@pytest.mark.parametrize("id_type", ASCENDING_IDS)
def test_ids_of_any_type_come_back_unchanged(edge_frame, by_id, id_type):
    low, middle, high = ASCENDING_IDS[id_type]

    with Graph(edge_frame([(high, middle), (low, low)], id_type)) as graph:
        labels = fs.graph.components(graph)
        ranks = fs.graph.pagerank(graph, personalize=[low])

    assert by_id(labels) == {low: low, middle: middle, high: middle}
    assert by_id(ranks) == {low: 1, middle: 0, high: 0}


@pytest.mark.parametrize("id_type", ["timestamp", "struct<kind: string, n: int>"])
def test_ids_of_any_type_can_label_communities(edge_frame, by_id, id_type):
    low, middle, high = ASCENDING_IDS[id_type]

    with Graph(edge_frame([(high, middle), (low, low)], id_type)) as graph:
        profile = fs.graph.community_profile(graph, fs.graph.louvain(graph))

    assert by_id(profile.select("community", "size")) == {low: 1, middle: 2}


def test_a_table_that_misses_or_contradicts_vertices_is_refused(cycle):
    with Graph(cycle) as graph:
        with pytest.raises(DataError, match="Vertex 2 has rows with different values"):
            fs.graph.predict_labels(graph, cycle.toDF("id", "label"))
        with pytest.raises(DataError, match="No vertex of the graph has a 'label'"):
            fs.graph.predict_labels(graph, cycle.selectExpr("-src id", "dst label"))
        with pytest.raises(DataError, match="1 of the graph's 3 vertices are in no community"):
            fs.graph.modularity(graph, cycle.where("src != 2").toDF("id", "side"))


def test_nan_is_no_id_and_the_two_zeros_are_one(edge_frame, by_id):
    edges = edge_frame([(0.0, 1.0), (-0.0, 2.0), (float("nan"), 3.0)], "float")

    assert by_id(fs.graph.components(edges)) == {0: 0, 1: 0, 2: 0, 3: 3}


def test_odd_column_names_and_ids_of_two_widths(spark, by_id):
    edges = spark.createDataFrame([(1, 2**40, 3)], "`a.b` int, `c ``d` long, src short")

    ranks = fs.graph.pagerank(Graph(edges, "a.b", "c `d", weight="src"), damping=0)

    assert by_id(ranks) == {1: 0.5, 2**40: 0.5}


def test_a_prepared_graph_is_read_once_and_then_released(spark, cycle, by_id, monkeypatch):
    packed, pack = [], Workspace.pack

    def spy(workspace, *arguments, **options):
        packed.append(workspace)
        return pack(workspace, *arguments, **options)

    monkeypatch.setattr(Workspace, "pack", spy)
    cached = set(spark.sparkContext._jsc.getPersistentRDDs())

    with Graph(cycle) as graph:
        labels, _ = fs.graph.components(graph), fs.graph.triangles(graph)

    [workspace] = packed
    assert workspace.folder.number not in workspace.census().in_use
    assert set(spark.sparkContext._jsc.getPersistentRDDs()) <= cached
    assert by_id(labels) == {1: 1, 2: 1, 3: 1}


def test_pagerank_says_whether_it_converged(cycle, caplog):
    with Graph(cycle) as graph:
        settled = fs.graph.convergence(fs.graph.pagerank(graph))
        fixed = fs.graph.convergence(fs.graph.pagerank(graph, max_iter=5, tol=0))
        assert not caplog.records
        cut_short = fs.graph.convergence(fs.graph.pagerank(graph, max_iter=5))

    assert settled.converged
    assert 5 < settled.rounds < 200
    assert fixed == cut_short == (False, 5, pytest.approx(2 / 3 * 0.85**5))
    assert "after 5 rounds" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"damping": 1}, "damping must be"),
        ({"max_iter": 0}, "max_iter must be"),
        ({"tol": float("nan")}, "tol must be"),
        ({"weight": "wieght"}, "weight column 'wieght' is not in the data"),
        ({"personalize": "1"}, r"list of ids, such as \['1'\]"),
        ({"personalize": []}, "at least one id"),
        ({"personalize": {1: 2, 2: -1}}, "not negative"),
        ({"personalize": ["a"]}, "ids of type int"),
        ({"engine": "graphframe"}, "Did you mean 'graphframes'"),
    ],
)
def test_a_wrong_option_is_named(cycle, options, message):
    with pytest.raises(UsageError, match=message):
        fs.graph.pagerank(cycle, **options)


def test_weights_too_small_to_divide_by_are_refused(cycle):
    with pytest.raises(DataError, match="Rescale"):
        fs.graph.pagerank(cycle.selectExpr("*", "exp(-720) w"), weight="w")


def test_personalizing_on_a_stranger_is_refused(cycle):
    with pytest.raises(DataError, match="names 9, which is not a vertex"):
        fs.graph.pagerank(cycle, personalize=[1, 9])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda df: Graph(df.toDF("from", "to")), "source column 'src'"),
        (lambda df: Graph(df.selectExpr("src", "string(dst)")), "'src' is int, 'dst' is string"),
        (lambda df: Graph(df, vertices=df), "vertex column 'id'"),
        (lambda df: Graph(df.selectExpr("*", "'1' w"), weight="w"), "'w' is string"),
        (lambda df: Graph(pd.DataFrame()), "not a pandas"),
        (lambda df: fs.graph.pagerank(Graph(df), weight="src"), "made with weight=None"),
        (lambda df: fs.graph.degrees(df.selectExpr("map(1, 1) src", "map(1, 2) dst")), "compared"),
        (lambda df: Graph(df, vertices=pd.DataFrame({"id": [1]})), "vertices takes a Spark"),
        (lambda df: fs.graph.predict_labels(df, {1: "a"}), "known takes a Spark"),
        (lambda df: fs.graph.hops(df, df), "not a DataFrame"),
        (lambda df: fs.graph.run_program(df, max), "takes a VertexProgram"),
        (
            lambda df: fs.graph.run_program(df, VertexProgram(combine="sum", apply=df.join)),
            "apply cannot be sent",
        ),
        (fs.graph.convergence, "needs the pagerank column"),
        (lambda df: fs.graph.hops(df, 1), r"list of ids, such as \[1\]"),
        (lambda df: fs.graph.shortest_paths(df, [1]), "use hops"),
        (lambda df: fs.graph.betweenness(df, samples=0), "samples must be"),
        (lambda df: fs.graph.louvain(df, resolution=-1), "resolution must be"),
        (lambda df: fs.graph.degree_distribution(df, "indegree"), "Did you mean 'in_degree'"),
        (lambda df: fs.graph.frame(Graph(df.selectExpr("*", "1 a"), "a")), "name 'src'"),
    ],
)
def test_unfit_input_is_refused(cycle, call, message):
    with pytest.raises(UsageError, match=message):
        call(cycle)
