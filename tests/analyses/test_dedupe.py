from collections import Counter

import pytest

import firesteel as fs
from firesteel.errors import UsageError


def pair_f1(truth, found):
    def pairs(labels):
        return sum(count * (count - 1) for count in Counter(labels).values())

    return 2 * pairs(zip(truth, found, strict=True)) / (pairs(truth) + pairs(found))


def test_spellings_join_and_near_misses_do_not(spark):
    rows = """
        (1, 'Zoë Müller-Smith', '12 Harbour Road', 9007199254740993),
        (1, 'zoe muller smith', '12 Harbor Rd', null),
        (3, 'Tom &amp; Sons', '7 Mill Lane', 0), (3, 'TOM & SONS', '7 Mill Lane', 0),
        (5, 'Jonathan Pryce', '4 Elm Street', 0), (5, 'Pryce, Jonahtan', '4 Elmstreet', 0),
        (7, 'Karen Pryce', '90 Elm Street', 0), (8, null, null, 0), (9, ' ', null, 0),
        (10, 'Depot 123', 'Dock Road', 0), (11, 'Depot 124', 'Dock Road', 0)"""
    df = spark.sql(f"SELECT * FROM VALUES {rows}").toDF("row", "full.name", "a`b", "large")
    result = fs.dedupe(df, ["full.name", "a`b"])
    assert result.data.collect() == [(*row, row[0]) for row in df.collect()]
    assert (result.metrics["rows"], result.metrics["entities"]) == (11, 8)
    assert result.details["sizes"] == [{"rows": 1, "entities": 5}, {"rows": 2, "entities": 3}]


@pytest.mark.parametrize(
    ("one_to_one", "expected"),
    [
        (False, [1, 1, 3, 4, 1, 4, 7]),
        pytest.param(True, [1, 2, 3, 4, 1, 4, 7], marks=pytest.mark.slow),
    ],
)
def test_rows_link_to_their_best_match_in_another_table(spark, one_to_one, expected):
    def named(rows):
        return spark.sql(f"SELECT * FROM VALUES {rows} AS t(id, name)")

    ours = named(
        "(1, 'Northwind Traders'), (2, 'Nortwind Traders'), (3, 'Fabrikam'), (4, 'Contosso')"
    )
    master = named("('a', 'NORTHWIND TRADERS'), ('b', 'Contoso'), ('c', 'Northwind Tradres')")
    rows = fs.dedupe(ours, "name", against=master, one_to_one=one_to_one).data.collect()
    assert [row.entity for row in rows] == expected
    assert [(row.id, row.source) for row in rows[3:5]] == [("4", "input"), ("a", "against")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"match": "nme"}, "Did you mean 'name'"),
        ({"match": []}, "names 0 columns"),
        ({"match": "name", "threshold": 80}, "up to 1"),
        ({"match": "name", "one_to_one": True}, "Give `against`"),
        ({"match": "name"}, "already has a column 'entity'"),
    ],
)
def test_mistakes(spark, options, message):
    with pytest.raises(UsageError, match=message):
        fs.dedupe(spark.sql("SELECT 'a' AS name, 1 AS Entity"), **options)


@pytest.mark.slow
@pytest.mark.parametrize("rows", ["('one')", "(string(null)), ('')"])
def test_rows_with_nothing_to_compare_stand_alone(spark, rows):
    found = fs.dedupe(spark.sql(f"SELECT * FROM VALUES {rows} AS t(name)"), "name")
    assert found.metrics["entities"] == found.metrics["rows"] == found.data.count()


@pytest.mark.slow
def test_a_word_that_every_row_has_costs_no_more_than_a_rare_one(spark):
    rows = spark.range(20_000).selectExpr(
        "concat('Acme branch ', id % 10000) AS name", "'Leeds' AS town"
    )
    metrics = fs.dedupe(rows, ["name", "town"]).metrics
    assert metrics["entities"] == 10_000
    assert metrics["pairs_compared"] <= 6 * 10_000


@pytest.mark.slow
def test_febrl(spark, real_data):
    people = fs.read(real_data / "entity-resolution" / "febrl" / "dataset3.csv")
    rows = fs.dedupe(people, people.columns[1:]).data.collect()
    f1 = pair_f1([row.rec_id.split("-")[1] for row in rows], [row.entity for row in rows])
    assert f1 >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("step", [1, -1], ids=["dblp to acm", "acm to dblp"])
def test_dblp_acm(spark, real_data, step):
    folder = real_data / "entity-resolution" / "dblp-acm"
    tables = [fs.read(folder / "DBLP2.csv", encoding="latin-1"), fs.read(folder / "ACM.csv")]
    same = {a: str(b) for a, b in fs.read(folder / "DBLP-ACM_perfectMapping.csv").collect()}
    one, other = tables[::step]
    rows = fs.dedupe(one, ["title", "authors", "venue", "year"], against=other).data.collect()
    f1 = pair_f1([same.get(row.id, row.id) for row in rows], [row.entity for row in rows])
    assert f1 >= 0.95
