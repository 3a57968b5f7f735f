"""An xlsx workbook to a Table.

openpyxl reads the cells, because calamine does not give the formats that make an id of 007. calamine finds the merged
ones, because openpyxl does so only with the whole workbook in memory.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook

from explorer.core import InputError
from explorer.data.cells import cell_text, listed, quoted
from explorer.data.header import ROWS_SEARCHED, Columns, Header, find_header
from explorer.files.decimals import TypedNumber
from explorer.files.sources import check_size
from explorer.files.table import Table, check_cells, no_table, padded_cells, table_below

_NOTES = re.compile(r"(?i)notes?|read ?me|about|info|instructions|legend|code ?book|meta ?data")
_PADDED = re.compile(r'(?:"[^"0{}]*"|\\[^0{}]|[0-])*00')


def workbook_table(name: str, content: bytes, columns: Columns) -> Table:
    """The sheet that looks most like the table that `columns` describes."""
    from openpyxl import load_workbook  # slow to import, and most files are CSV

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            check_size(name, sum(member.file_size for member in archive.infolist()), " once unzipped")
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheet, first, others = _best_sheet(name, book.worksheets, columns)
            body = _body(name, content, sheet, len(first))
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


def _body(name: str, content: bytes, sheet: Any, header_row: int) -> list[list[object]]:
    """The rows below the header. A merged cell fills its rows, in its first column."""
    rows, width = [], 0
    for row in _rows(sheet):
        rows.append(row)
        check_cells(name, len(rows), width := max(width, len(row)))
    merged = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name(sheet.title)
    for (top, left), (bottom, _) in merged.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1] if top >= header_row else []:
            if any(map(cell_text, row)) and len(rows[top]) > left:
                row.extend([None] * (left + 1 - len(row)))
                row[left] = rows[top][left]
    return rows[header_row:]


def _rows(sheet: Any) -> Iterator[list[object]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    return ([_shown(cell.value, cell.number_format or "") for cell in row] for row in sheet.iter_rows())


def _shown(value: object, code: str) -> object:
    """The value, with the leading and trailing zeros of its format, on which an id may depend."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if type(value) is int and value >= 0 and _PADDED.fullmatch(code):
        digits = str(value).zfill(code.count("0"))
        spare = len(digits) - code.count("0") + 1
        return re.sub(r'["\\]', "", code).replace("0", "{}").format(digits[:spare], *digits[spare:])
    if type(value) in (int, float) and re.fullmatch(r"0\.0+", code):
        text = f"{value:.{len(code) - 2}f}"
        return TypedNumber(text) if float(text) == value else value
    return value
