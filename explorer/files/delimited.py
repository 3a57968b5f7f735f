"""CSV and TSV text to a Table.

The csv module finds the table's shape, since it takes rows of any length. pandas then loads the cells, since it
needs no string for each of them.
"""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd

from explorer.core import MAX_FILE_BYTES, InputError
from explorer.data.cells import cell_text, unguarded
from explorer.data.header import ROWS_SEARCHED, Columns, find_header, known_names, name_key
from explorer.files.decimals import EITHER_MARK, decimal_marks
from explorer.files.table import Table, check_cells, no_table, table_below

_SEPARATOR_LINE = re.compile(r'"?sep=([\t !#-~])"?[,;\t ]*(?=\n)', re.IGNORECASE)
_CLOSING_QUOTE = re.compile(' *"')
csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))


def delimited_table(name: str, text: str, columns: Columns, others_are_numbers: bool) -> Table:
    separators = "\t;,|"
    if declared := _SEPARATOR_LINE.match(text):
        separators, text = declared[1], text[declared.end() :]
    text = text if text.endswith("\n") else text + "\n"
    data = text.encode(errors="replace")
    separator = max(separators, key=lambda each: _fit(_first_rows(data, each), columns))
    first = _first_rows(data, separator)
    if (header := find_header(first, columns)) is None:
        raise no_table(name)
    names, *body = first[header.position :]
    widest, spans_lines = _shape(data, separator)
    notes = _check_quotes(name, text, data, separator, len(names)) if spans_lines else []
    check_cells(name, text.count("\n"), widest)

    known = known_names(columns)
    others = [at for at, own in enumerate(names) if at and own and name_key(own) not in known]
    texts = {row[at] for row in body for at in others if at < len(row)}
    marks = decimal_marks(texts)
    if marks:
        clear = len(marks) == 1 and separator not in marks
    else:
        clear = not any(map(EITHER_MARK.fullmatch, texts)) and (separator == "," or "," not in text)
    numeric = others if others_are_numbers and clear else []
    list(islice(_rows(below := io.BytesIO(data), separator), header.position + 1))
    cells = _cells(below.read(), separator, widest, numeric, min(marks, default="."))
    if not others_are_numbers:
        marks -= {separator}  # "3,7" may be a list
    elif not clear and not marks:
        marks = decimal_marks(cell_text(value) for at in others for value in cells[at].unique())

    table = table_below(name, first[: header.position + 1], cells, separator)
    table.notes.extend(notes)
    for column in range(len(names), widest):
        advice = f"Put a value that contains {separator!r} in double quotes, or name the column."
        table.refuse(table.text(column) != "", column, f"lies beyond the header's last column. {advice}")
    return replace(table, header=tuple(names), cells=cells.iloc[:, : len(names)], decimal_marks=marks)


def _rows(file: io.BytesIO, separator: str) -> Iterator[list[str]]:
    return csv.reader(map(bytes.decode, file), delimiter=separator, skipinitialspace=True)


def _first_rows(data: bytes, separator: str) -> list[list[str]]:
    searched = ROWS_SEARCHED + len(data) - len(data.lstrip(b"\n"))
    return [
        [unguarded(cell_text(cell)) for cell in row]
        for row in islice(_rows(io.BytesIO(data), separator), searched)
    ]


def _fit(rows: list[list[str]], columns: Columns) -> tuple[int, float]:
    """How many known columns the header names, and the share of rows that are as wide as it."""
    if (header := find_header(rows, columns)) is None:
        return 1, 0  # nothing but separators, which under another separator would pass for a name
    widths = [len(row) for row in rows[header.position :] if any(row)]
    return header.known, widths.count(widths[0]) / len(widths) if widths[0] > 1 else 0


def _shape(data: bytes, separator: str) -> tuple[int, bool]:
    """The most cells in a row, and whether a cell runs past the end of its line."""
    if b'"' not in data:
        mark = separator.encode()
        return 1 + max(line.count(mark) for line in io.BytesIO(data)), False
    widths = Counter(map(len, _rows(io.BytesIO(data + b"\n"), separator)))
    return max(widths), widths.total() <= data.count(b"\n")


def _check_quotes(name: str, text: str, data: bytes, separator: str, width: int) -> list[str]:
    """An error or a note where a stray quote has swallowed rows, which both libraries allow."""
    position, notes = 0, []
    for number, row in enumerate(_rows(io.BytesIO(data), separator), 1):
        for cell in [cell for cell in row if "\n" in cell]:
            written = '"' + cell.rstrip(" ").replace('"', '""')
            position = text.find(written, position)
            if position < 0 or not _CLOSING_QUOTE.match(text, position := position + len(written)):
                raise InputError(
                    f'{name}, row {number}: a " is opened and not closed in its cell. Close it or remove it.'
                )
            if all(line.count(separator) == width - 1 for line in cell.split("\n")[1:]):
                notes.append(f'A cell in row {number} holds lines that look like rows. Is its " a stray one?')
    return notes[:1]


def _cells(data: bytes, separator: str, width: int, numeric: list[int], mark: str) -> pd.DataFrame:
    # A first row of full width stops pandas from judging the width by a short or blank one.
    padding = separator.join(["0"] * width).encode() + b"\n"
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            io.BytesIO(padding + data),
            sep=separator,
            names=range(width),
            dtype=dict.fromkeys(set(range(width)) - set(numeric), object),
            decimal=mark if numeric else ".",
            na_filter=bool(numeric),
            na_values={at: [""] for at in numeric},  # type: ignore[misc]
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).iloc[1:]
