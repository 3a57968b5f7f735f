"""An xlsx workbook to a Table."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from explorer.core import InputError
from explorer.data.cells import cell_text, listed, quoted
from explorer.data.header import ROWS_SEARCHED, Columns, Header, find_header
from explorer.files.cell_formats import shown_value
from explorer.files.sources import check_size
from explorer.files.table import Table, check_cells, no_table, padded_cells, table_below

_NOTES = re.compile(r"(?i)notes?|read ?me|about|info|instructions|legend|code ?book|meta ?data")
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def workbook_table(name: str, content: bytes, columns: Columns) -> Table:
    """The sheet that looks most like the table that `columns` describes."""
    from openpyxl.reader.excel import ExcelReader  # slow to import, and most files are CSV

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            check_size(name, sum(member.file_size for member in archive.infolist()), " once unzipped")
            reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
            reader.read()
            sheet, first, others = _best_sheet(name, reader.wb.worksheets, columns)
            # Row by row, openpyxl does not report merged cells, and whole it needs many times the memory.
            (path,) = (link.target for each, link in reader.parser.find_sheets() if each.name == sheet.title)
            body = _body(name, sheet, len(first), _MERGED.findall(archive.read(path)))
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise InputError(f"{name} is a damaged workbook. Save it again as xlsx or CSV.") from error
    table = table_below(name, first, padded_cells(name, body, len(first[-1])))
    if others:
        table.notes.insert(0, f"Read the sheet {quoted(sheet.title)} and left out {listed(others)}.")
    return table


def _best_sheet(name: str, sheets: list[Any], columns: Columns) -> tuple[Any, list[list[str]], list[str]]:
    """The sheet, its rows down to the header, and the titles of the other sheets that are not empty."""
    found: dict[Any, tuple[list[list[str]], Header]] = {}
    for sheet in sheets:
        first = [list(map(cell_text, row)) for row in islice(_rows(sheet), ROWS_SEARCHED)]
        if header := find_header(first, columns):
            found[sheet] = first[: header.position + 1], header
    if not found:
        raise no_table(name)

    def rank(sheet: Any) -> tuple[int, ...]:
        known, width = found[sheet][1].known, sum(map(bool, found[sheet][0][-1]))
        is_data = (known > 0 or width > 1) and not _NOTES.fullmatch(sheet.title)
        return sheet.sheet_state == "visible", is_data, known, 0 if known else min(width, 3)

    best = max(found, key=rank)
    return best, found[best][0], [sheet.title for sheet in found if sheet is not best]


def _body(name: str, sheet: Any, header_row: int, merged: list[bytes]) -> list[list[object]]:
    """The rows below the header. A merged cell fills its rows, in its first column."""
    from openpyxl.utils import range_boundaries

    rows, width = [], 0
    for row in _rows(sheet):
        rows.append(row)
        check_cells(name, len(rows), width := max(width, len(row)))
    for left, top, _, bottom in (range_boundaries(area.decode()) for area in merged):
        for row in rows[top:bottom] if top > header_row else []:
            if any(map(cell_text, row)) and len(rows[top - 1]) >= left:
                row.extend([None] * (left - len(row)))
                row[left - 1] = rows[top - 1][left - 1]
    return rows[header_row:]


def _rows(sheet: Any) -> Iterator[list[object]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    return ([shown_value(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows())
