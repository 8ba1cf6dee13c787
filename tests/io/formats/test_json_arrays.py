import json

from hypothesis import given
from hypothesis import strategies as st

from firesteel.io.formats.json_arrays import JsonArrayParser
from firesteel.io.inference.values import as_texts
from firesteel.io.parsing import LARGEST_RECORD


@given(st.lists(st.text('é,]}"\\[', max_size=5), min_size=1), st.integers(1, 60))
def test_where_an_array_is_cut_makes_no_difference(texts, size):
    items = (json.dumps({"x": text, "y": [1, 2]}, ensure_ascii=False) for text in texts)
    text = ("[\n" + ",\n".join(items) + "]").encode()
    chunks = (text[start : start + size] for start in range(0, len(text), size))
    found = [
        (parsed.line_of(row), value)
        for parsed in JsonArrayParser().stream(chunks)
        for row, value in enumerate(as_texts(parsed.columns["x"]).to_pylist())
    ]
    assert found == list(enumerate(texts, 1))


def test_an_array_that_is_cut_short_is_refused():
    *_, last = JsonArrayParser().stream([b'[{"x": 1},\n{"x": 2},'])
    assert [(fault.line, fault.stops) for fault in last.faults] == [(1, True)]


def test_an_item_that_never_ends_is_given_up_at_the_limit():
    def endless():
        yield b'[{"x": 1},\n{"x": "'
        while True:
            yield b"y" * (LARGEST_RECORD // 2)

    *_, last = JsonArrayParser().stream(endless())
    assert [(fault.line, "16 MiB" in fault.cause) for fault in last.faults] == [(1, True)]
