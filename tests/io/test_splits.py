from hypothesis import given, settings
from hypothesis import strategies as st

from firesteel.io.formats.delimited_parser import DelimitedParser
from firesteel.io.formats.dialect import Dialect
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import LARGEST_RECORD, TextFile
from firesteel.io.splits import Carry, Split

PARSER = DelimitedParser(Dialect(","), ("a", "b"))


def outcome(chunks, skip=0, footer=0, **options):
    """The fault, or else the rows and the rejects, each as its line and text."""
    split = Split(Carry(skip), ends_file=True)
    file = TextFile("t.csv", 0, PARSER, "utf-8", b"\n", skip, footer, {})
    values, rejects = [], []
    for parsed in split.parse(file, chunks, ReadOptions(**options)):
        values += parsed.columns["b"].to_pylist() if parsed.rows else []
        rejects += [(fault.line, fault.text) for fault in parsed.faults]
    return split.fault or (values, rejects, split.carry, split.lines)


lines = st.sampled_from(
    [b"1,x\n", b'2,"y\n', b'z"\n', b"\n", b'3,"q""",\n', b"4,w\r\n", b'"5,"v\n']
)


@settings(max_examples=300)
@given(
    st.lists(lines, min_size=1, max_size=8),
    st.integers(0, 2),
    st.integers(0, 2),
    st.sampled_from(["fail", "reject"]),
)
def test_where_a_file_is_cut_makes_no_difference(lines, skipped, footer, on_bad_rows):
    skip = sum(map(len, lines[:skipped]))
    in_one = outcome([b"".join(lines)], skip, footer, on_bad_rows=on_bad_rows)
    assert outcome(lines, skip, footer, on_bad_rows=on_bad_rows) == in_one


@given(
    st.lists(st.sampled_from([b"1,x\n", b'2,"y"\n', b"3\n", b"a,z\n", b'4,"open\n']), min_size=1)
)
def test_each_line_is_a_row_or_a_reject(lines):
    values, rejects, *_ = outcome([b"".join(lines)], on_bad_rows="reject", types={"a": "int"})
    is_good = [line.startswith((b"1", b"2")) for line in lines]
    assert values == [chr(line.strip(b'"\n')[-1]) for line in lines if line[:1] in (b"1", b"2")]
    assert rejects == [(at, line) for at, line in enumerate(lines) if not is_good[at]]


def test_a_quote_that_stays_open_is_given_up_at_the_limit():
    def endless():
        yield b'1,x\n2,"open\n'
        while True:
            yield b"x" * (LARGEST_RECORD // 2) + b"\n"

    fault = outcome(endless())
    assert (fault.line, fault.cause) == (1, "a quote is not closed within 16 MiB.")


def test_a_record_past_the_limit_is_refused_and_never_set_aside():
    fault = outcome([b"1,x\n2," + b"x" * LARGEST_RECORD + b"\n"], on_bad_rows="reject")
    assert fault.line == 1
    assert "longer than 16 MiB" in fault.cause
