import io
from contextlib import suppress
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firesteel.errors import DataError
from firesteel.io.formats import workbook_parser
from firesteel.io.formats.workbook_parser import WorkbookParser
from firesteel.io.options import ReadOptions


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if isinstance(cell.value, float)):
            cell.number_format = "0.0"
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.fixture(scope="module")
def sheet(typed):
    def sheet(content, **options):
        content = content if isinstance(content, bytes) else workbook(only=content)
        table, notes = typed(WorkbookParser(ReadOptions.of(**options)), content, **options)
        return table.to_pydict(), notes

    return sheet


def test_stored_values_are_read_and_the_other_sheet_is_named(make, load, rows):
    sheets = {"Main": [["e", "id"], [2.71828, 987654321098]], "Other": [["n"], [1]]}
    path = make("in/1.xlsx", workbook(**sheets))
    assert rows(f"{path}#other") == [(1,)]
    make("in/2.xlsx", workbook(Main=[["ID", "E"], [1, 0.5]]))
    make("in/~$1.xlsx", "a lock")
    source = load(path.parent)
    assert source.data.collect() == [(2.71828, 987654321098), (0.5, 1)]
    assert "Read the sheet 'Main', and not 'Other'" in source.notes[0]


def test_a_cover_sheet_is_passed_over(sheet):
    table, notes = sheet(workbook(Cover=[["Exported today"]], Data=[["n"], [1]]))
    assert (table, "and not 'Cover'" in notes[0]) == ({"n": [1]}, True)


def test_titles_margins_and_empty_rows_are_skipped(sheet):
    rows = [[], [None, "Sales, 2024"], [], [None, "item\nname", "n"], [None, "tea", 1], []]
    table, notes = sheet([*rows, [None, "two\nlines", 2]])
    assert table == {"item name": ["tea", "two\nlines"], "n": [1, 2]}
    assert notes == ["Skipped 3 rows above the table, from 'Sales, 2024' on."]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["00420", 7], {}, ["00420", "7"]),
        ([1, "#N/A", "2"], {}, [1, None, 2]),
        ([1, "#DIV/0!"], {}, ["1", "#DIV/0!"]),
        ([True, False], {}, [True, False]),
        ([1e22, 1e-7], {}, [1e22, 1e-7]),
        ([date(2024, 3, 7)], {}, [date(2024, 3, 7)]),
        ([datetime(2024, 3, 10, 2, 30), datetime(2024, 3, 11)], {}, None),
        ([time(8, 15), timedelta(hours=30)], {}, ["08:15:00", "30:00:00"]),
        ([1.234, "12,50"], {}, ["1.2340", "12,50"]),
        ([1.234, "12,50"], {"decimal": ","}, [1.234, 12.5]),
    ],
)
def test_cells_keep_their_values(sheet, cells, options, expected):
    assert sheet([["c"], *zip(cells)], **options)[0] == {"c": expected or cells}


def test_totals_misfits_and_uncomputed_formulas_are_told(sheet):
    rows = [["item", "n"], ["tea", 1], ["jam", "few"], ["Total", 3]]
    with pytest.raises(DataError, match=r"(?s)line 4: the last row holds totals.*`footer`"):
        sheet(rows)
    with pytest.raises(DataError, match=r"(?s)line 3: 'few' in the column 'n'.*jam,few"):
        sheet(rows, footer=1, types={"n": "int"})
    assert "no saved result" in sheet([["a", "b"], [1, "=A2*2"]])[1][0]
    with pytest.raises(DataError, match=r"no sheet 'onyl'. Did you mean 'only'"):
        sheet(rows, sheet="onyl")


def test_an_archive_that_unpacks_to_too_much_is_refused(sheet, monkeypatch):
    monkeypatch.setattr(workbook_parser, "LARGEST_UNPACKED", 1000)
    with pytest.raises(DataError, match="unpacks to over"):
        sheet([["n"], [1]])


SOUND = workbook(only=[["k", "n"], ["a", 1]])


@given(st.integers(0, len(SOUND) - 1), st.binary(max_size=2))
def test_a_damaged_workbook_is_refused_or_read_right(sheet, at, new):
    with suppress(DataError):
        assert sheet(SOUND[:at] + new + SOUND[at + 1 :])[0] == {"k": ["a"], "n": [1]}
