import hashlib
import json
from datetime import date

import pytest

import firesteel as fs
from firesteel.errors import UsageError


def reasons(result):
    return {row.id: row.reasons for row in result.failed.collect()}


@pytest.fixture(scope="module")
def orders(spark):
    return spark.sql("""SELECT * FROM VALUES
        (1, '2', 'A-1', 'NO', 7, date'2024-01-01', 1.10), (2, 'two', 'A-2', 'SE', 7, null, 2.20),
        (3, '11', 'A-3x', 'no', 8, date'2023-12-31', null), (4, ' ', null, null, null, null, 0.05),
        (5, '9', 'A-1', 'NO', 9, date'2024-05-05', 3.00), (6, '7.5', 'A-6', 'SE', 7, null, 0.00)
        AS t(id, copies, code, land, buyer, day, price)""")


def test_every_kind_of_row_rule_gives_its_reason(orders, spark):
    buyers = spark.sql("SELECT * FROM VALUES (7L), (7L), (9L), (null) AS t(number)")
    rules = [
        fs.Rule(column="copies", required=True, type="int", min=1, max=10),
        fs.Rule(column="code", pattern=r"A-\d", unique=True),
        {"column": "land", "allowed": ["NO", "SE", None]},
        {"column": "buyer", "references": "buyers", "to": "number"},
        {"column": "day", "min": date(2024, 1, 1)},
        {"condition": "copies * price < 20 -- it's a lot", "name": "too 'dear'"},
        {"condition": "id NOT IN (2, null)"},
    ]
    result = fs.validate(orders, rules, tables={"buyers": buyers})
    assert reasons(result) == {
        1: ["code is not unique"],
        2: ["copies is not int", "not true: id NOT IN (2, null)"],
        3: [
            "copies is not from 1 to 10",
            r"code does not match A-\d",
            "land is not one of NO, SE",
            "buyer is not in buyers",
            "day is below 2024-01-01",
        ],
        4: ["copies is missing"],
        5: ["code is not unique", "too 'dear'"],
        6: ["copies is not int"],
    }
    assert result.metrics == {"rows": 0, "rejected": 6}


def test_passing_rows_get_their_type_and_failing_ones_stay_as_they_came(orders):
    result = fs.validate(orders, [{"column": "copies", "type": "int"}])
    assert [row.copies for row in result.data.collect()] == [2, 11, None, 9]
    assert result.data.columns == orders.columns
    first = result.rejects.first()
    assert (first.file, first.line, first.reason) == (None, None, "copies is not int")
    assert json.loads(first.raw).items() >= {"copies": "two", "day": None}.items()


@pytest.mark.parametrize("side_by_side", [100, 0], ids=["few checks", "many"])
def test_nan_and_null_are_missing_and_neither_pass_nor_fail(spark, monkeypatch, side_by_side):
    monkeypatch.setattr("firesteel.tables.rules.counting._MOST_SIDE_BY_SIDE", side_by_side)
    df = spark.sql("SELECT * FROM VALUES (5D), (-1D), (double('nan')), (null) AS t(x)")
    result = fs.validate(df, [{"column": "x", "min": 0}, {"condition": "x >= 0"}])
    for check in result.details["checks"]:
        assert (check["passed"], check["failed"], check["missing"]) == (1, 1, 2)
    assert result.details["checks"][0].items() >= {"max": 5, "mean": 2}.items()
    assert [str(row.x) for row in result.data.collect()] == ["5.0", "nan", "None"]
    assert fs.validate(df, [{"column": "x", "required": True}]).metrics["rejected"] == 2


def test_a_type_that_most_rows_fail_points_to_the_reader(spark):
    df = spark.sql("SELECT * FROM VALUES ('10,6'), ('n.a.') AS t(x)")
    assert "`types`" in fs.validate(df, [{"column": "x", "type": "double"}]).findings[-1]


def test_a_range_on_text_compares_numbers(orders):
    assert set(reasons(fs.validate(orders, [{"column": "copies", "max": 9}]))) == {2, 3}


def test_limits_stop_the_job_only_when_passed(orders):
    rule = {"column": "id", "max": 3}
    assert fs.validate(orders, [rule | {"max_failed": 3}], max_rejected="50%").metrics["rows"] == 3
    assert fs.validate(orders, [rule | {"action": "warn"}], max_rejected=0).data.count() == 6
    with pytest.raises(fs.RulesBroken) as raised:
        fs.validate(orders, [rule | {"max_failed": 2}], max_rejected="50%", unreadable=1)
    assert "id is above 3 in 3 of 6 rows (50.00%), and max_failed is 2." in str(raised.value)
    assert "4 of 7 rows (57.14%) would be set aside" in str(raised.value)
    assert raised.value.result.failed.count() == 3


def test_rules_for_the_whole_table(orders):
    lines = [json.dumps([str(r.id), r.code], separators=(",", ":")) for r in orders.collect()]
    total = sum(int(hashlib.sha256(line.encode()).hexdigest()[:15], 16) for line in lines)
    checksum = f"{total % 16**15:015x}"
    assert fs.checksum(orders.repartition(3), ["id", "code"]) == checksum
    rules = [
        {"min_rows": 6, "max_rows": 6},
        {"column": "price", "total": "6.35"},
        {"column": ["id", "code"], "checksum": checksum},
    ]
    assert fs.validate(orders, rules).findings == ["All 6 rows pass every rule."]
    with pytest.raises(fs.RulesBroken, match=r"(?s)5 rows, and min_rows.*5.25, not 6.35.*checksum"):
        fs.validate(orders.where("id > 1"), rules)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"column": "copis", "required": True}, "Did you mean 'copies'"),
        ({"column": "id", "min": "low"}, "'low' is not a value for the column 'id'"),
        ({"column": "id", "type": "numbr"}, "not a plain type"),
        ({"column": "code", "pattern": "("}, "not a regular expression"),
        ({"column": "code", "total": 1}, "needs numbers"),
        ({"condition": "idd > 1"}, "`idd` cannot be resolved"),
        ({"condition": "id + 1"}, "BOOLEAN"),
        ({"condition": "id >"}, "Syntax error"),
    ],
)
def test_a_mistake_names_its_rule(orders, rule, message):
    with pytest.raises(UsageError, match=f"^Rule 2: .*{message}") as raised:
        fs.validate(orders, [{"min_rows": 1}, rule])
    assert "\n" not in str(raised.value)


def test_a_reference_of_another_type_is_refused(orders):
    with pytest.raises(UsageError, match="unequal keys could match"):
        fs.validate(orders, [{"column": "copies", "references": orders, "to": "id"}])


def test_rows_in_equal_rows_out_even_if_the_input_changes_each_time(spark):
    df = spark.range(200).selectExpr("id", "double(reflect('java.lang.Math', 'random')) AS x")
    result = fs.validate(df, [{"column": "x", "max": 0.5}])
    assert sorted(r.id for part in (result.data, result.failed) for r in part.collect()) == [
        *range(200)
    ]


def test_no_rows_pass_every_row_rule(orders):
    result = fs.validate(orders.limit(0), [{"column": "id", "min": 1}], max_rejected="1%")
    assert result.metrics == {"rows": 0, "rejected": 0}
