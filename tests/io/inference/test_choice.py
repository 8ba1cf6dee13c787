import math
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firesteel.errors import DataError
from firesteel.io.inference.choice import Judge
from firesteel.io.inference.evidence import Rules
from firesteel.io.inference.shapes import plan_columns, shape_of
from firesteel.io.options import ReadOptions


def infer(columns, sep=",", **options):
    """Each column's values and the notes. Every text is examined alone, as if in its own split."""
    judge = Judge(ReadOptions(**options), sep)
    shapes = {}
    for name, texts in columns.items():
        rules = Rules.of(judge.options, name)
        shapes[name], *others = (shape_of(pa.array([text], pa.string()), rules) for text in texts)
        for other in others:
            shapes[name].absorb(other)
    plans = plan_columns(shapes, judge)
    built = {name: plans[name].build(pa.array(columns[name], pa.string())) for name in columns}
    return {name: array.to_pylist() for name, array in built.items()}, judge.notes


def values(*texts, **options):
    return infer({"x": texts}, **options)[0]["x"]


@pytest.mark.parametrize(
    "texts",
    [
        ["00420", "1007"],
        ["7D", "9F"],
        ["12E3", "45E1"],
        ["+4930123456", "+15550100"],
        ["555 123 456"],
        ["0x1F", "12"],
        ["1_000"],
        ["08:15:00", "17:45:00"],
        ["10.100.200.250", "192.168.100.200"],
        ["1.2.10", "2.1.11"],
        ["2024-02-30", "2024-02-01"],
        ["13/01/2024", "01/13/2024"],
        ["2024-01-01 10:00:00", "2024-01-01 10:00:00Z"],
        ["2024-01-01 10:00:00.123456789"],
        ["1" * 39],
        ["1.5e999"],
        ["?", "Private", "None", "-"],
        ["NA", "ZA"],
    ],
)
def test_text_that_no_type_would_keep_stays_text(texts):
    assert values(*texts) == texts


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1", "-20", "NA", "?", "", None], [1, -20, None, None, None, None]),
        (["9007199254740993"], [9007199254740993]),
        (["1", "98765432109876543210"], [Decimal(1), Decimal("98765432109876543210")]),
        (["1.5", "9007199254740993"], [Decimal("1.5"), Decimal(9007199254740993)]),
        (["99999999999999.99"], [Decimal("99999999999999.99")]),
        (["1.000000000000000056e-01", "3"], [0.1, 3.0]),
        (["1e-05", "12E3", "+.5", "-Infinity"], [1e-5, 12000.0, 0.5, -math.inf]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1,234.5", "−7"], [1234.5, -7.0]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["12,50", "1.234"], [12.5, 1234.0]),
        (["1 234,5", "2\u00a0000"], [1234.5, 2000.0]),
        (["TRUE", "false"], [True, False]),
        (["2024-3-7", "2024/12/25"], [date(2024, 3, 7), date(2024, 12, 25)]),
        (["01/02/2024", "25.12.1985"], [date(2024, 2, 1), date(1985, 12, 25)]),
        (["7 Sept 2024", "31-JAN-2024"], [date(2024, 9, 7), date(2024, 1, 31)]),
        (["March 7, 2024"], [date(2024, 3, 7)]),
        (
            ["1/31/2024 12:05 AM", "2/1/2024 1:05:09.5 pm", "2/2/2024"],
            [
                datetime(2024, 1, 31, 0, 5),
                datetime(2024, 2, 1, 13, 5, 9, 500_000),
                datetime(2024, 2, 2),
            ],
        ),
        (
            ["2024-03-10T02:30:00+0200", "2024-03-10 00:30 UTC"],
            [datetime(2024, 3, 10, 0, 30, tzinfo=UTC)] * 2,
        ),
    ],
)
def test_spellings(texts, expected):
    found = values(*texts)
    assert found == expected
    assert list(map(type, found)) == list(map(type, expected))


@given(st.lists(st.floats(allow_nan=False) | st.integers(-(10**15), 10**15), min_size=1))
def test_numbers_as_python_prints_them_come_back(numbers):
    assert values(*map(repr, numbers)) == numbers


@given(st.lists(st.from_regex(r"-?[0-9]{1,42}(\.[0-9]{1,3})?", fullmatch=True), min_size=1))
def test_inference_never_changes_a_value(texts):
    for text, value in zip(texts, values(*texts), strict=True):
        assert Decimal(text) in (Decimal(str(value)), round_like(value, text))
        assert value == text or not text.lstrip("-").startswith(("00", "01"))


def round_like(value, text):
    return Decimal(f"{Decimal(value):.{len(text.partition('.')[2])}f}")


@pytest.mark.parametrize(
    ("text", "sep", "option", "choices"),
    [
        ("01/02/2024", ",", "date_order", {"dmy": date(2024, 2, 1), "mdy": date(2024, 1, 2)}),
        ("1.234", ";", "decimal", {".": 1.234, ",": 1234}),
        ("1,234", ",", "decimal", {".": 1234, ",": 1.234}),
    ],
)
def test_an_ambiguous_value_needs_an_option(text, sep, option, choices):
    with pytest.raises(DataError, match=f"'x', '{text}'.*`{option}`"):
        values(text, sep=sep)
    for choice, expected in choices.items():
        assert values(text, sep=sep, **{option: choice}) == [expected]


def test_other_columns_settle_what_one_leaves_open():
    columns = {"a": ["1.234"], "b": ["2,5"], "c": ["01/02/2024"], "d": ["30/01/2024"]}
    found, _ = infer(columns, sep=";")
    assert (found["a"], found["c"]) == ([1234], [date(2024, 2, 1)])


def test_a_comma_beside_decimal_points_is_a_list():
    assert infer({"ids": ["1,2"], "price": ["2.5"]})[0]["ids"] == ["1,2"]


def test_na_in_text_is_missing_where_numbers_use_it_unless_it_is_a_code():
    columns = {"delay": ["1", "NA"], "tail": ["N14228", "NA"], "country": ["ZA", "NA"]}
    found, notes = infer(columns)
    assert (found["tail"], found["country"]) == (["N14228", None], ["ZA", "NA"])
    assert len(notes) == 2


def test_nulls_replace_the_usual_markers_in_every_column():
    found, _ = infer({"n": ["1", "-999"], "job": ["?", "NA"]}, nulls=["?", "-999"])
    assert found == {"n": [1, None], "job": [None, "NA"]}


@pytest.mark.parametrize(
    "texts",
    [["1", "2", "about 3"], ["$1.50", "$2"], ["(30)", "(1,200.50)", "7"], ["3-", "4.5-"], ["１２"]],
)
def test_numbers_that_stay_text_are_noted(texts):
    (note,) = infer({"x": texts})[1]
    assert "'x' is text" in note


@pytest.mark.parametrize(
    ("type", "text", "expected"),
    [
        ("int", "00420", 420),
        ("string", "12", "12"),
        ("double", "12E3", 12000.0),
        ("decimal(9,2)", "12,50", Decimal("12.50")),
        ("double", "($1,200.50)", -1200.5),
        ("decimal(9,2)", "-12,50 €", Decimal("-12.50")),
        ("int", "£-7", -7),
        ("double", "3.75-", -3.75),
        ("date", "45358", date(2024, 3, 7)),
        ("timestamp_ntz", "45358.75", datetime(2024, 3, 7, 18)),
        ("date", "25/12/85", date(1985, 12, 25)),
        ("timestamp", "2024-03-10 02:30", datetime(2024, 3, 10, 2, 30, tzinfo=UTC)),
    ],
)
def test_declared_types(type, text, expected):
    assert values(text, types={"x": type}) == [expected]


def test_amounts_in_two_currencies_are_never_one_number():
    with pytest.raises(DataError, match="several ways"):
        values("$1", "€1", types={"x": "double"})


def test_a_spreadsheets_serial_dates_are_pointed_out():
    found, (note,) = infer({"Order Date": ["45358"], "salary": ["45358"]})
    assert found["Order Date"] == [45358]
    assert "'Order Date'" in note
    assert "the type date" in note


@pytest.mark.parametrize(
    ("odd", "type"),
    [
        ("7", pa.int64()),
        ("007", pa.string()),
        ("9223372036854775808", pa.decimal128(38, 0)),
        ("0.5", pa.float64()),
        ("0.12345678901234567", pa.decimal128(38, 18)),
    ],
)
def test_one_odd_value_among_thousands_decides(odd, type):
    texts = pa.array([str(n * 7919) for n in range(5000)] + [odd])
    plans = plan_columns({"x": shape_of(texts, Rules())}, Judge(ReadOptions()))
    assert plans["x"].type == type
