"""A sheet of a workbook as columns of strings, which are then typed as those of CSV are.

calamine gives each cell's stored value, whatever its format shows.
"""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from firesteel.errors import DataError, UsageError, suggest
from firesteel.io.formats.delimited import column_names
from firesteel.io.formats.delimited_parser import TOTALS_ADVICE, ends_in_totals
from firesteel.io.formats.dialect import Cells
from firesteel.io.formats.layout import Layout, sniff
from firesteel.io.options import ReadOptions
from firesteel.io.parsing import Fault, Parsed, count_lines

LARGEST_UNPACKED = 1 << 30

_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_HEAD_ROWS = 200
_UNCOMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


@dataclass(frozen=True)
class WorkbookParser:
    """`spellings` gives the columns of several files the same letter case."""

    options: ReadOptions
    spellings: Mapping[str, str] = field(default_factory=dict)

    def stream(self, chunks: Iterable[bytes]) -> Iterator[Parsed]:
        content = b"".join(chunks)
        try:
            notes = list(_inspected(content))
            cells, unread = _sheet(content, self.options.sheet)
        except DataError:
            raise
        except (CalamineError, *_DAMAGED_ARCHIVE) as error:
            raise DataError(f"it is no workbook, or is damaged or locked ({error}).") from None
        columns = [_texts(column, self.options.decimal) for column in zip(*cells, strict=True)]
        rows = [list(row) for row in zip(*filter(any, columns), strict=True)]
        top = _as_csv(rows[: (self.options.skip or 0) + _HEAD_ROWS])
        plain = self.options.model_copy(update={"sep": ",", "quote": '"', "escape": "none"})
        if layout := sniff(top, "csv", plain):
            parsed = self._table(rows, layout, count_lines(top[: layout.data_start]))
            yield parsed._replace(notes=[*unread, *notes, *self._notes(top, layout)])

    def _table(self, rows: list[Cells], layout: Layout, first: int) -> Parsed:
        try:
            names = column_names("the sheet", layout, self.options)
        except UsageError as error:
            raise DataError(str(error)) from None
        filled = [line for line in range(first, len(rows)) if any(rows[line])]
        lines = filled[: max(0, len(filled) - (self.options.footer or 0))]
        columns = {
            self.spellings.get(name.casefold(), name): pa.array(
                [rows[line][index] for line in lines], pa.string()
            )
            for index, name in enumerate(names)
        }
        parsed = Parsed(
            len(lines),
            columns,
            lines.__getitem__,
            empty_rows=lines[-1] + 1 - first - len(lines) if lines else 0,
            text_of=lambda row: _as_csv([rows[lines[row]]], keeps_breaks=True),
        )
        if self.options.footer is None and ends_in_totals(parsed):
            totals = _as_csv([rows[lines[-1]]])
            fault = Fault(lines[-1], "the last row holds totals.", totals, TOTALS_ADVICE)
            return parsed._replace(closing=fault)
        return parsed

    def _notes(self, top: bytes, layout: Layout) -> Iterator[str]:
        above = top[: layout.table_start]
        if (title := above.strip(b',"\n')) and self.options.skip is None:
            count, first = count_lines(above), title.splitlines()[0].decode().rstrip(',"')
            yield f"Skipped {count} row{'s' * (count > 1)} above the table, from {first[:60]!r} on."
        if self.options.header is None and not (layout.header and layout.header_is_certain):
            taken = "a header" if layout.header else "data"
            yield f"The first row is taken for {taken}. The option `header` changes that."


def _inspected(content: bytes) -> Iterator[str]:
    """Refuse an archive that is too large, and tell of formulas that calamine takes for blanks."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.filelist) > LARGEST_UNPACKED:
            raise DataError("it unpacks to over 1 GiB, the most that can be read. Save it as CSV.")
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        if any(b"</f>" in xml and _UNCOMPUTED.search(xml) for xml in map(archive.read, sheets)):
            yield "Formulas with no saved result are missing values. Save it from a spreadsheet."


def _sheet(content: bytes, wanted: str | None) -> tuple[list[list[Any]], list[str]]:
    """The cells of the sheet `wanted`, or else of the first with several rows, and a note."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        choices = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    elif not (choices := [name for name in names if name.casefold() == wanted.casefold()]):
        raise DataError(f"it has no sheet {wanted!r}. {suggest(wanted, names)}")
    for name in choices:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1 or len(choices) == 1:  # one row alone is a cover sheet's
            others = ", ".join(repr(other) for other in names if other != name)
            note = f"Read the sheet {name!r}, and not {others}. The option `sheet` changes that."
            cells = sheet.to_python(False, preserve_errors=True, empty_as_none=True)
            return cells, [note] if others and wanted is None else []
    raise DataError(f"no visible sheet has several rows. Set `sheet`. {suggest('', names)}")


def _texts(cells: tuple[Any, ...], decimal: str | None) -> Cells:
    texts = list(map(_text, cells))
    has_commas = any(isinstance(cell, str) and "," in cell for cell in cells)
    for index, cell in enumerate(cells) if decimal == "," or has_commas else ():
        if isinstance(cell, float) and (text := texts[index]):
            # Beside texts such as 12,50 a true 1.234 must not pass for a thousand and more.
            unmistakable = text + "0" * bool(_LIKE_THOUSANDS.fullmatch(text))
            texts[index] = text.replace(".", ",") if decimal == "," else unmistakable
    return texts


def _text(cell: Any) -> str | None:
    if isinstance(cell, str):
        return cell.strip(" ") or None
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        days, clock = divmod(abs(cell), timedelta(days=1))
        hours, rest = str(clock).split(":", 1)
        return f"{'-' * (cell < timedelta())}{24 * days + int(hours):02}:{rest}"
    return cell.value if isinstance(cell, CellError) else cell if cell is None else str(cell)


def _as_csv(rows: list[Cells], keeps_breaks: bool = False) -> bytes:
    """One line for each row, unless it `keeps_breaks`."""
    if not keeps_breaks:
        rows = [[cell and re.sub(r"\s*[\r\n]\s*", " ", cell) for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
