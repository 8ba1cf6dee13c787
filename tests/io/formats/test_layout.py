import pytest

from firesteel.errors import DataError
from firesteel.io.formats.layout import sniff
from firesteel.io.options import ReadOptions

ID_NAME = ["id", "name"]


@pytest.mark.parametrize(
    ("text", "sep", "header", "data"),
    [
        ("id,name\n1,Ann\n", ",", ID_NAME, "1,Ann"),
        ("id ; name\r\n1,5;Ann\r\n", ";", ID_NAME, "1,5;Ann"),
        ("1,5;2,5\n3,5;4,25\n", ";", None, "1,5;2,5"),
        ("id|name\n1|Lee, Ann\n", "|", ID_NAME, "1|Lee"),
        ("sep=;\nid;name\n1;Ann\n", ";", ID_NAME, "1;Ann"),
        ("Sales, 2024\n\nid;name\n1;Ann\n2;Bo\n", ";", ID_NAME, "1;Ann"),
        ("Sales,\n,\nid,name\n1,Ann\n", ",", ID_NAME, "1,Ann"),
        ("Staff\nid,name\nx,Ann\ny,Bo\n", ",", ID_NAME, "x,Ann"),
        ("id,name\n1,Ann,\n2,Bo,\n", ",", [*ID_NAME, None], "1,Ann"),
        ("id,name,\n1,Ann\n2,Bo\n", ",", ID_NAME, "1,Ann"),
        (",name\n0,Ann\n1,Bo\n", ",", [None, "name"], "0,Ann"),
        ("id,name\n1,Ann,x\n2,Bo,y\n", ",", ID_NAME, "1,Ann"),
        ("# Directed graph\n# Nodes: 3, Edges: 2\n# From\tTo\n1\t2\n2\t3\n", "\t", None, "1\t2"),
        ("# a graph\n1  2\n2 3\n", " ", None, "1  2"),
        ("#id,name\n1,Ann\n", ",", ["#id", "name"], "1,Ann"),
        ("#f00,1\n#0f0,2\nnone,3\n", ",", None, "#f00"),
        ("land,2022,2023\nPeru,5,6\n", ",", ["land", "2022", "2023"], "Peru"),
        ("39, State-gov, ?\n50, Private, 3\n", ",", None, "39"),
        ("ham\tHi, you\nspam\tWin\nham\tOk\n", "\t", None, "ham"),
        ("C01 C07\nC02 C09\nC03 C01\n", " ", None, "C01"),
        ("name\nAnn Lee\nBo\n", "\t", ["name"], "Ann Lee"),
    ],
)
def test_layouts(text, sep, header, data):
    layout = sniff(text.encode(), "txt", ReadOptions())
    assert (layout.dialect.sep, layout.header) == (sep, header)
    assert text[layout.data_start :].startswith(data)


@pytest.mark.parametrize(
    ("text", "options", "header", "data"),
    [
        ("1,2\n3,4\n", {"header": True}, ["1", "2"], "3,4"),
        ("a,\nb,c\nd,e\n", {"header": False}, None, "a,"),
        ("a,b\nc,d\n", {"columns": ID_NAME}, None, "a,b"),
        ("x,y\nid,name\n1,Ann\n", {"skip": 1}, ID_NAME, "1,Ann"),
        ("id:name\n1:a,b\n", {"sep": ":"}, ID_NAME, "1:a"),
        ("'id','name'\n1,a\n", {"quote": "'"}, ID_NAME, "1,a"),
    ],
)
def test_options_overrule_the_guess(text, options, header, data):
    layout = sniff(text.encode(), "csv", ReadOptions(**options))
    assert layout.header == header
    assert text[layout.data_start :].startswith(data)


def test_an_edge_list_of_names_keeps_its_first_row(make, rows):
    edges = rows(make("edges.csv", "alice,bob\ncarol,dave\nbob,erin\n"))

    assert edges[0] == ("alice", "bob")


def test_a_header_above_nothing_but_text_is_said_to_be_a_guess(make, load):
    source = load(make("pairs.csv", "alice,bob\ncarol,dave\n"))

    assert "taken for a header" in source.notes[0]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('n,note\n1,"say \\"hi\\""\n2,"D:\\x\\\\"\n', ['say "hi"', "D:\\x\\"]),
        ("n,note\n1,a\\, b\n2,c\n", ["a, b", "c"]),
        ('n,note\n1,"D:\\"\n2,c\n', ["D:\\", "c"]),
    ],
)
def test_a_backslash_escapes_only_if_the_table_needs_that(text, cells):
    dialect = sniff(text.encode(), "csv", ReadOptions()).dialect
    assert [record.cells[1] for record in dialect.records(text.encode())] == ["note", *cells]


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("Trial 7\n\nmass,time\nkg,s\n1,2\n3,4\n", ["mass kg", "time s"]),
        ("left,,right,\nx,y,x,y\n1,2,3,4\n", ["left x", "y", "right x", "y"]),
    ],
)
def test_header_rows_are_joined(text, header):
    layout = sniff(text.encode(), "csv", ReadOptions(header_rows=2))
    assert (layout.header, text[layout.data_start]) == (header, "1")


def test_a_row_of_units_is_not_taken_for_data(make, load):
    with pytest.raises(DataError, match="Set `header_rows` to 2"):
        load(make("t.csv", "item,mass\n,(kg)\ntea,1\nrum,2\n"))
