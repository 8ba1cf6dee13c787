import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firesteel.io.formats.delimited_parser import DelimitedParser
from firesteel.io.formats.dialect import Dialect

NAMES = ("a", "b")
cells = st.text('xé,"\r\n \0', max_size=4)


def rows_of(parsed):
    return list(zip(*(column.to_pylist() for column in parsed.columns.values()), strict=True))


@given(st.lists(st.tuples(cells, cells)), st.sampled_from(["\n", "\r\n", "\r"]))
def test_reads_what_pythons_csv_module_writes(table, line_end):
    text = io.StringIO(newline="")
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator=line_end).writerows(table)
    parser = DelimitedParser(Dialect(","), NAMES)
    assert rows_of(parser.parse(text.getvalue().encode())) == table
    assert rows_of(parser.parse_by_line(text.getvalue().encode(), with_arrow=False)) == table


@settings(max_examples=800)
@given(
    st.lists(
        st.sampled_from(
            ["x", "é", ",", ",", '"', '""', "\n", "\r", " ", "\0", "\\", "x,y\n", '"x,",y\r\n']
        ),
        max_size=10,
    ),
    st.builds(Dialect, st.sampled_from(", "), st.sampled_from(['"', None]), escapes=st.booleans())
    | st.just(Dialect(",", trim=False)),
    st.sampled_from([NAMES, NAMES[:1]]),
)
def test_arrow_and_the_record_parser_agree(pieces, dialect, names):
    text = "".join([*pieces, "\n"]).encode()
    parser = DelimitedParser(dialect, names, keeps_empty_rows=not dialect.trim)
    chosen, exact = parser.parse(text), parser.parse_by_line(text, with_arrow=False)
    assert rows_of(chosen) == rows_of(exact)
    assert (list(chosen.faults), chosen.tail) == (exact.faults, exact.tail)
    for row in range(exact.rows):
        assert (chosen.line_of(row), chosen.text_of(row)) == (
            exact.line_of(row),
            exact.text_of(row),
        )


def test_spaces_are_padding_outside_quotes_only():
    parsed = DelimitedParser(Dialect(","), NAMES).parse(b' x , " y, z "\n  \n,\n"",\n')
    assert rows_of(parsed) == [("x", " y, z "), ("", None)]
    assert parsed.empty_rows == 1


@pytest.mark.parametrize(
    ("bad", "cause"), [(b"1,2,3", "3 fields"), (b"1", "1 field,"), (b'"1"x,2', "closing quote")]
)
def test_a_fault_has_its_line_and_spoils_no_other_record(bad, cause):
    parsed = DelimitedParser(Dialect(","), NAMES).parse(b'"x\ny",1\r\n\n' + bad + b"\nz,2\n")
    (fault,) = parsed.faults
    assert (fault.line, parsed.rows) == (3, 2)
    assert cause in fault.cause
