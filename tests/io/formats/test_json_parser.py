import json
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firesteel.io.formats.json_parser import JsonParser, is_json_lines
from firesteel.io.inference.choice import Judge
from firesteel.io.inference.evidence import Rules
from firesteel.io.inference.shapes import plan_columns, shape_of
from firesteel.io.inference.values import TooManyFields
from firesteel.io.options import ReadOptions


def column(text):
    parsed = JsonParser(is_json_lines(text.encode())).parse(text.encode())
    assert not parsed.faults
    values = parsed.columns["x"]
    plans = plan_columns({"x": shape_of(values, Rules())}, Judge(ReadOptions()))
    return plans["x"].build(values).to_pylist()


nested = st.none() | st.fixed_dictionaries(
    {
        "n": st.none() | st.integers(-(2**63), 2**63 - 1),
        "words": st.none() | st.lists(st.none() | st.text()),
        "grid": st.lists(st.lists(st.floats(allow_nan=False))),
    }
)


@given(st.lists(nested, min_size=1), st.sampled_from(["lines", "array", "indented", "stream"]))
def test_every_layout_gives_the_values_that_were_written(values, layout):
    records = [{"x": value} for value in values]
    text = {
        "lines": "\n".join(map(json.dumps, records)),
        "array": json.dumps(records),
        "indented": json.dumps(records, indent=2),
        "stream": "\n".join(json.dumps(record, indent=2) for record in records),
    }[layout]
    assert column(text) == values


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (['"00420"', '"12"'], ["00420", "12"]),
        (["1.5", '"n/a"', '"2"', "1E3"], [1.5, None, 2.0, 1000.0]),
        (["1.50", '"x"', "true"], ["1.50", "x", "true"]),
        (["98765432109876543210"], [Decimal("98765432109876543210")]),
        (['"2024-03-07"', '""'], [date(2024, 3, 7), None]),
        (['{"a": [1.0]}', "2"], ['{"a":[1.0]}', "2"]),
        (["{}"], ["{}"]),
        (['{"a": 1, "A": 2}'], [{"a": 1, "A_2": 2}]),
    ],
)
def test_mixed_values_lose_nothing(written, expected):
    assert column("\n".join(f'{{"x": {value}}}' for value in written)) == expected


@pytest.mark.parametrize("by_line", [True, False])
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"x": 1,}', "not JSON"),
        ("7", "must be an object"),
        ('{"x": 1, "x": 2}', "same key twice"),
        ('{"x": "\\ud83d"}', "half a character"),
        ('{"x":' + "[" * 32 + "]" * 32 + "}", "nested more than 32"),
        ('{"x":' + "[" * 100_000, "nested more than 32"),
    ],
    ids=range(6),
)
def test_a_bad_record_has_its_line(bad, cause, by_line):
    text = f'{{"x": 1}}\n\n{bad}\n' if by_line else f'[\n{{"x": 1}},\n{bad}\n]'
    (fault,) = JsonParser(by_line).parse(text.encode()).faults
    assert fault.line == 2
    assert cause in fault.cause


@pytest.mark.parametrize("text", ['[{"x": 1}', '[{"x": 1},', '[{"x": 1} {"x": 2}]', "["])
def test_an_array_that_is_cut_short_is_refused(text):
    assert JsonParser(by_line=False).parse(text.encode()).faults


def test_ids_as_keys_are_refused_before_they_fill_memory():
    text = "".join(f'{{"k{i % 9000}": 1}}\n' for i in range(9000))
    with pytest.raises(TooManyFields):
        JsonParser(by_line=True).parse(text.encode())


def test_records_under_a_path_have_their_lines():
    text = b'{"n": 2, "pages": [{"items": [\n{"x": 1},\n{"x": 2}]}, {"items": {"x": 3}}]}'
    parsed = JsonParser(False, ("pages", "items")).parse(text)
    assert (parsed.columns, parsed.line_of(1)) == ({"x": ["1", "2", "3"]}, 2)
    (fault,) = JsonParser(False, ("page",)).parse(text).faults
    assert "Did you mean 'pages'" in fault.cause


def test_a_wrapped_list_is_pointed_out_and_can_be_flattened(make, load):
    path = make("t.json", '{"data": {"items": [{"at": {"x.y": 1, "z": [2]}}, {"at": null}]}}')
    assert "set `records` to data.items" in load(path).notes[0]
    data = load(path, records="data.items", flatten=True).data
    assert (data.columns, data.collect()) == (["at.x.y", "at.z"], [(1, [2]), (None, None)])
