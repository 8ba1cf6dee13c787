import json

import igraph
import numpy as np
import pandas as pd
import pytest
from graphframes import GraphFrame

import firesteel as fs
from firesteel.analyses.graph import analyse_graph
from firesteel.analyses.graphs.naming import graph_of
from firesteel.errors import DataError, UsageError

SNAP = {
    "Wiki-Vote.txt.gz": {
        "vertices": 7115,
        "edges": 103_689,
        "components": 24,
        "largest_component": 7066,
        "strong_components": 5816,
        "largest_strong_component": 1300,
        "triangles": 608_389,
        "mean_clustering": 0.1409,
    },
    "facebook_combined.txt": {
        "vertices": 4039,
        "edges": 88_234,
        "components": 1,
        "largest_component": 4039,
        "triangles": 1_612_010,
        "mean_clustering": 0.6055,
    },
}
SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    ("file", "layout"),
    [
        ("Wiki-Vote.txt.gz", "SNAP"),
        ("facebook_combined.txt", "as it is"),
        pytest.param("Wiki-Vote.txt.gz", "as it is", marks=SLOW),
        pytest.param("facebook_combined.txt", "SNAP", marks=SLOW),
    ],
)
def test_snap_published_figures(spark, real_data, tmp_path, file, layout):
    path, expected = real_data / "graphs" / "snap" / file, SNAP[file]
    if layout == "SNAP":
        comments = f"Graph: {file}\nNodes: {expected['vertices']} Edges: many\nFromNodeId\tToNodeId"
        np.savetxt(tmp_path / "edges.txt", np.loadtxt(path, int), "%d", "\t", header=comments)
        path = tmp_path / "edges.txt"

    result = analyse_graph(fs.read(str(path)), add=["strong-components"])

    assert {name: result.metrics[name] for name in expected} == pytest.approx(expected, abs=5e-5)
    assert sum(band["vertices"] for band in result.details["degrees"]) == expected["vertices"]
    assert len(result.details["top_vertices"]) == 20


def test_facebook_against_igraph(spark, real_data):
    path = real_data / "graphs" / "snap" / "facebook_combined.txt"
    reference = igraph.Graph(np.loadtxt(path, int).tolist())

    with fs.graph.Graph(spark.read.csv(str(path), "src int, dst int", sep=" ")) as graph:
        modularity = fs.graph.modularity(graph, fs.graph.louvain(graph))
        exact, sampled = (fs.graph.effective_diameter(graph, samples=n) for n in (None, 256))
        law = fs.graph.degree_distribution(graph).power_law

    assert modularity > reference.community_multilevel().modularity - 0.003
    assert exact.pairs == [2 * pairs for _, _, pairs in reference.path_length_hist().bins()]
    assert sampled.effective == pytest.approx(exact.effective, abs=0.2)
    theirs = igraph.power_law_fit(reference.degree(), xmin=law.x_min, p_precision=0.5)
    assert law.alpha == pytest.approx(theirs.alpha, abs=1e-3)


def test_every_addition_on_two_cliques_and_a_bridge(spark):
    rows = [(a + shift, b + shift, 1.0) for shift in (0, 4) for a in range(4) for b in range(a)]
    edges = spark.createDataFrame([*rows, (4, 3, 0.5)], "a int, b int, w double")
    people = spark.createDataFrame([(0, "x"), (7, "y"), (9, None)], "person int, team string")
    add = ["cores", "communities", "label-propagation", "betweenness", "diameter"]

    result = analyse_graph(
        edges, weight="w", vertices=people, directed=False, add=add, sources=["0"], label="team"
    )

    table = pd.DataFrame(result.data.orderBy("id").collect(), columns=result.data.columns)
    assert list(table.community) == [0, 0, 0, 0, 4, 4, 4, 4, 9]
    assert list(table.core) == [3] * 8 + [0]
    assert list(table.betweenness) == [0, 0, 0, 12, 12, 0, 0, 0, 0]
    assert list(table.hops[:8]) == [0, 1, 1, 1, 2, 3, 3, 3]
    assert list(table.distance[:8]) == [0, 1, 1, 1, 1.5, 2.5, 2.5, 2.5]
    assert "".join(table.label[:8]) == "xxxxyyyy"
    assert result.metrics["modularity"] == pytest.approx(12 / 12.5 - 0.5)
    assert result.metrics["propagated_modularity"] == result.metrics["modularity"]
    assert result.metrics["effective_diameter"] == pytest.approx(2 + (0.9 * 28 - 19) / 9)
    assert result.metrics["density"] == pytest.approx(13 / 36)
    details = json.loads(json.dumps(result.details, allow_nan=False))
    assert details["communities"]["profile"] == [[4, 4, 0.5 / 12.5]]
    assert details["counts"]["unknown_vertices"] == 6
    assert details["labels"] == [{"label": each, "known": 1, "predicted": 3} for each in "xy"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"add": ["core"]}, "Did you mean 'cores'"),
        ({"add": ["diameter"], "engine": "graphframes"}, "GraphFrames cannot give diameter"),
        ({"add": ["strong-components"], "directed": False}, "Without direction"),
        ({"resolution": 2}, "add communities"),
        ({"samples": 9}, "for betweenness and diameter"),
        ({"label": "team"}, "Give vertices"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(spark, options, message):
    with pytest.raises(UsageError, match=message):
        analyse_graph(spark.range(3).selectExpr("id", "id + 1"), **options)


def test_details_and_findings_of_an_untidy_graph(spark):
    rows = [(leaf, "hub") for leaf in "abcdefghijklmnop"]
    rows += [("a", "b"), ("a", "hub"), ("x", "x"), (None, "y")]
    edges = spark.createDataFrame(rows, "`fan.id` string, idol string").selectExpr("*", "1 Weight")

    result = analyse_graph(edges)

    details = json.loads(json.dumps(result.details))
    assert [tuple(band.values()) for band in details["degrees"]] == [
        (0, 0, 1),
        (1, 1, 14),
        (2, 2, 2),
        (3, 3, 1),
        (16, 19, 1),
    ]
    assert [tuple(each.values()) for each in details["components"]] == [
        ("a", 17),
        ("x", 1),
        ("y", 1),
    ]
    assert details["top_vertices"][0].items() >= {"id": "hub", "in_degree": 17}.items()
    assert result.findings[1] == "The largest of 3 components holds 17 of the 19 vertices."
    assert sum(finding.endswith(": 1.") for finding in result.findings) == 4
    assert "Name 'Weight' as the weight" in result.findings[-1]
    assert set(result.engine.values()) == {"native"}
    assert result.data.count() == 19


def test_the_ends_default_to_the_columns_without_another_role(spark):
    edges = spark.createDataFrame([(9, "b", 7), (1, "c", 7)], "w int, target string, by int")

    top = analyse_graph(edges, src="by", weight="w").details["top_vertices"]

    assert [vertex["id"] for vertex in top] == ["b", "c", "7"]
    assert top[0]["pagerank"] > 1.5 * top[1]["pagerank"]


@pytest.mark.parametrize(
    "names", [("id", "dst", "src"), ("Id", "Target", "Source"), ("n", "to", "from")]
)
def test_ends_and_ids_are_found_by_their_usual_names(spark, names):
    edges = spark.sql("SELECT 9, 2, 1").toDF(*names)

    graph = graph_of(edges, None, None, None, spark.sql("SELECT 'cy' name, 3 ID"))

    assert {row.id for row in graph.source.ids().collect()} == {1, 2, 3}
    assert (graph.src, graph.dst) == (names[2], names[1])


def test_a_graphframe_brings_its_vertices(spark):
    frame = GraphFrame(spark.range(4), spark.sql("SELECT 'likes' kind, 1 src, 2 dst"))

    assert graph_of(frame, None, None, None, None).source.ids().count() == 4


def test_data_that_is_no_graph_is_refused(spark):
    with pytest.raises(UsageError, match="has only 'id'"):
        analyse_graph(spark.range(3))
    with pytest.raises(UsageError, match="both 'id'"):
        analyse_graph(spark.range(3), "id", "id")
    with pytest.raises(DataError, match="no edges"):
        analyse_graph(spark.range(3).selectExpr("id", "bigint(NULL) other"))
