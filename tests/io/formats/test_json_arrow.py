"""Arrow's parse of respelled JSON, against Python's own parser."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firesteel.io.formats.json_parser import JsonParser
from firesteel.io.inference.choice import Judge
from firesteel.io.inference.evidence import Rules
from firesteel.io.inference.shapes import plan_columns, shape_of
from firesteel.io.options import ReadOptions


def table(parsed):
    shapes = {name: shape_of(values, Rules()) for name, values in parsed.columns.items()}
    plans = plan_columns(shapes, Judge(ReadOptions()))
    return [(name, plan.build(parsed.columns[name])) for name, plan in plans.items()]


def agrees(parser, text):
    """Whether Arrow took the text. If it did, it must give what Python does."""
    at_once = parser.parse_at_once(text.encode())
    if at_once:
        exact = parser.parse_by_record(text.encode())
        assert (at_once.rows, table(at_once), []) == (exact.rows, table(exact), exact.faults)
    return at_once is not None


scalars = st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()
scalars |= st.none() | st.text(max_size=3) | st.sampled_from(["2024-03-07", "NA", "12"])
keys = st.sampled_from(["a", "b", "", 'é"'])
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=6
)


@settings(max_examples=150)
@given(st.lists(st.dictionaries(keys, values), min_size=1, max_size=3))
def test_any_records_get_the_same_types_and_values(records):
    agrees(JsonParser(by_line=True), "".join(f"{json.dumps(record)}\n" for record in records))
    agrees(JsonParser(by_line=False), json.dumps(records, indent=1))
    agrees(JsonParser(False, ("a", "b")), json.dumps({"a": [{"b": records}, {"b": []}]}))


GOOD = '{"a":[1.50,-2e+3],"b":{"c":true,"d":null,"e":"x\\"\\u00e9"}}\n{"a":[0]}\n'
PIECES = [*'{}[],:"\\\n\t01-.e ', "", "null", '"a":1,', '"\\udc00"', '"\\ud800"', "NaN"]


@settings(max_examples=600)
@given(st.integers(0, len(GOOD)), st.integers(0, 3), st.sampled_from(PIECES), st.booleans())
def test_damaged_text_is_never_taken_for_good(at, removed, piece, by_line):
    damaged = GOOD[:at] + piece + GOOD[at + removed :]
    agrees(JsonParser(by_line), damaged)
    agrees(JsonParser(by_line=False), "[" + damaged.replace("\n", ",", 1) + "]")


@pytest.mark.parametrize(
    ("parser", "text"),
    [
        (JsonParser(True), GOOD),
        (JsonParser(True), '{"n": 98765432109876543210, "t": "2024-03-07"}\r\n\r\n{"n": "x"}\n'),
        (JsonParser(False), '[{"a": 1},\n{"a": 2}]'),
        (JsonParser(False, ("data", "items")), '{"n": 1, "data": {"items": [{"a": 1}]}}'),
    ],
)
def test_ordinary_text_is_parsed_by_arrow(parser, text):
    assert agrees(parser, text)


@pytest.mark.parametrize(
    "text", ['{"a":' + "[" * 100_000, '{"\\udc00":1}', "{1:2}", '{"a":1}{"a":2}']
)
def test_doubtful_text_is_left_to_python(text):
    assert not agrees(JsonParser(True), text)


@pytest.mark.parametrize("keys", [(), ("items",)])
def test_a_document_of_several_megabytes_is_parsed_by_arrow(keys):
    items = [{"x": "y" * 1000}] * 3000
    assert JsonParser(False, keys).parse_at_once(
        json.dumps({"items": items} if keys else items).encode()
    )
