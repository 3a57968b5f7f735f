"""CSV and TSV text to a Table. The csv module splits the first rows, and pandas the rest."""

import csv
import io
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from explorer.core import InputError
from explorer.data.cells import cell_text, unguarded
from explorer.data.header import ROWS_SEARCHED, Columns, Header, find_header, known_names, name_key
from explorer.files.decimals import EITHER_MARK, decimal_marks
from explorer.files.table import Table, check_cells, no_table, table_below

_SEPARATORS = "\t;,|"
_SEPARATOR_LINE = re.compile(r'"?sep=([\t !#-~])"?[,;\t ]*\n', re.IGNORECASE)
_SAMPLE_BYTES = 2_000_000


class _Sample(NamedTuple):
    """The first rows under one separator, and the offset at which the header ends."""

    separator: str
    rows: list[list[str]]
    header: Header
    offset: int

    def fit(self) -> tuple[int, float]:
        """How many known columns the header names, and the share of rows that are as wide as it."""
        names, *body = (row for row in self.rows[self.header.position :] if any(row))
        fitting = (1 + sum(len(row) == len(names) for row in body)) / (1 + len(body))
        return self.header.known, fitting if len(names) > 1 else 0


def delimited_table(name: str, text: str, columns: Columns, others_are_numbers: bool) -> Table:
    separators = _SEPARATORS
    text = text if not text.startswith("\n" * ROWS_SEARCHED) else text.lstrip("\n")
    if declared := _SEPARATOR_LINE.match(text):
        separators, text = declared[1], "\n" + text[declared.end() :]
    data = text.encode(errors="replace")
    samples = [sample for separator in separators if (sample := _sample(data, separator, columns))]
    if not samples or not re.search(r"[^\s;,|]", text):
        raise no_table(name)
    sample = max(samples, key=_Sample.fit)
    numeric, marks, clear = _numeric_columns(data, sample, columns)
    parsed = numeric if others_are_numbers and clear else []
    cells = _parse(name, data[sample.offset :], sample, parsed, min(marks, default="."))
    if others_are_numbers and not clear and not marks:
        marks = decimal_marks(cell_text(value) for at in numeric for value in cells[at].unique())
    if not others_are_numbers:
        marks -= {sample.separator}  # "3,7" may be a list
    table = table_below(name, sample.rows[: sample.header.position + 1], cells, sample.separator)
    width = len(sample.rows[sample.header.position])
    if b'"' in data and data.count(b"\n", 0, -1) >= table.header_row + len(table):
        _check_quotes(table, text, width)
    for column in range(width, len(table.header)):
        advice = f"Put a value that contains {sample.separator!r} in double quotes, or name the column."
        table.refuse(table.text(column) != "", column, f"lies beyond the header's last column. {advice}")
    return replace(table, header=table.header[:width], cells=cells.iloc[:, :width], decimal_marks=marks)


def _sample(data: bytes, separator: str, columns: Columns) -> _Sample | None:
    stream, rows, ends = io.BytesIO(data), [], list[int]()
    with suppress(csv.Error):  # a cell too long for the csv module ends the sample; pandas reads it
        for row in csv.reader(map(bytes.decode, stream), delimiter=separator, skipinitialspace=True):
            rows.append([unguarded(cell_text(cell)) for cell in row])
            ends.append(stream.tell())
            if len(rows) == ROWS_SEARCHED or ends[-1] - ends[0] > _SAMPLE_BYTES:
                break
    header = find_header(rows, columns)
    return None if header is None else _Sample(separator, rows, header, ends[header.position])


def _numeric_columns(data: bytes, sample: _Sample, columns: Columns) -> tuple[list[int], set[str], bool]:
    """The columns of unknown names, the decimal marks in their first rows, and whether pandas may parse them."""
    names, *body = sample.rows[sample.header.position :]
    known = known_names(columns)
    numeric = [at for at, own in enumerate(names) if at and own and name_key(own) not in known]
    texts = {row[at] for row in body for at in numeric if at < len(row)}
    marks = decimal_marks(texts)
    if marks:
        clear = len(marks) == 1 and sample.separator not in marks
    else:
        clear = not any(map(EITHER_MARK.fullmatch, texts)) and (sample.separator == "," or b"," not in data)
    return numeric, marks, clear


def _parse(name: str, body: bytes, sample: _Sample, numeric: list[int], decimal: str) -> pd.DataFrame:
    width = max(map(len, sample.rows[sample.header.position :]))
    while True:
        check_cells(name, body.count(b"\n"), width)
        # A first row of full width stops pandas from judging the width by a short or blank one.
        padding = sample.separator.join(["0"] * width).encode() + b"\n"
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    io.BytesIO(padding + body),
                    sep=sample.separator,
                    names=range(width),
                    dtype=dict.fromkeys(set(range(width)) - set(numeric), object),
                    decimal=decimal if numeric else ".",
                    na_filter=bool(numeric),
                    na_values={at: [""] for at in numeric},  # type: ignore[misc]
                    keep_default_na=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                ).iloc[1:]
        except pd.errors.ParserError as error:
            if unclosed := re.search(r"string starting at row (\d+)", str(error)):
                raise _stray_quote(name, sample.header.position + 1 + int(unclosed[1])) from error
            if not (longer := re.search(r"saw (\d+)", str(error))):
                raise InputError(f"{name} is not a well-formed table. Save it again as CSV.") from error
            width = max(int(longer[1]), 2 * width)


def _check_quotes(table: Table, text: str, width: int) -> None:
    """pandas lets a stray quote swallow every row up to the next quote."""
    mark = re.escape(table.separator)
    row, position, doubtful = 1, 0, []
    for cell in re.finditer(rf'(?<![^{mark}\n]) *"((?:[^"]++|"")*+)"( *[^ {mark}\n])?', text):
        row, position = row + text.count("\n", position, cell.start()), cell.end()
        lines = cell[1].split("\n")[1:]
        if lines and cell[2]:
            raise _stray_quote(table.name, row)
        if lines and all(line.count(table.separator) == width - 1 for line in lines):
            doubtful.append(row)
    if doubtful:
        table.notes.append(
            f'A cell in row {doubtful[0]} holds lines that look like rows. Is its " a stray one?'
        )


def _stray_quote(name: str, row: int) -> InputError:
    return InputError(f'{name}, row {row}: a " is opened and not closed in its cell. Close it or remove it.')
