"""The one tolerant table reader, under every other reader."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core import InputError
from explorer.data.cells import cell_text
from explorer.data.header import Columns, known_names, name_key
from explorer.files.archive import ZIP_START, unzipped
from explorer.files.decimals import readings
from explorer.files.delimited import delimited_table
from explorer.files.other_kinds import refuse_other_kinds
from explorer.files.records import frame_table, is_json, json_table
from explorer.files.sources import Source, Upload, decode, read_bytes
from explorer.files.table import Table
from explorer.files.workbook import workbook_table

_TOTAL = re.compile(r"(?i)(?:(?:grand )?totals?|sum|summe|gesamt|totale|somme|suma|soma|итого|合計|合计):?")


def read_table(
    source: Source,
    columns: Columns | None = None,
    *,
    others_are_numbers: bool = False,
    encoding: str | None = None,
) -> Table:
    """Read CSV, TSV, xlsx, JSON, JSON Lines or a DataFrame, without its blank rows.

    Parameters
    ----------
    source : a path, an `Upload` or a DataFrame. The format is told from the content.
    columns : the names that the caller knows, each with its synonyms. They help to find the
        separator, the sheet and the header among title rows. None of them has to be there.
    others_are_numbers : parse all other columns but the first as numbers straight away, which is
        several times quicker for wide files. Their `text` then loses its spelling (`007` is `7`).
    encoding : the text's encoding, such as "cp1251". Unicode and Windows-1252 need none.

    Returns
    -------
    Table

    Examples
    --------
    >>> from explorer.files import Upload
    >>> table = read_table(Upload("t.csv", "My study\\nID;size\\n007;1,5"), {"item": ["id"]})
    >>> table.text(table.find("item", ["id"])).tolist(), table.numbers(1).tolist()
    (['007'], [1.5])
    """
    table = _parsed(source, columns or {}, others_are_numbers, encoding)
    table = table.take(~table.rows_equal_to([""] * len(table.header)))
    # In a matrix without a header, a row that equals the first is data.
    if known_names(columns or {}).keys() & set(map(name_key, table.header)):
        repeated = table.rows_equal_to(table.header)
        table.note_left_out(repeated, "repeating the header")
        table = replace(table.take(~repeated), later_headers=tuple(table.rows[repeated]))
    return _without_totals(table)


def _without_totals(table: Table) -> Table:
    """A last row is one of totals if it has a word such as "Total", and then the sums of its columns."""
    last = [cell_text(value) for value in table.cells.iloc[-1]] if len(table) > 1 else []
    filled = [at for at, text in enumerate(last) if text]
    if len(filled) < 2 or not _TOTAL.fullmatch(last[filled[0]]):
        return table
    is_last = np.arange(len(table)) == len(table) - 1
    if all(_is_total(replace(table, notes=[]), at, last[at]) for at in filled[1:]):
        table.note_left_out(is_last, "of totals")
        return table.take(~is_last)
    if all(readings(last[at]) for at in filled[1:]):
        table.notes.append(
            f"Kept row {table.rows[-1]}, {last[filled[0]]!r}, as its numbers are not the sums of their columns. "
            "If it holds totals, remove it."
        )
    return table


def _is_total(table: Table, column: int, text: str) -> bool:
    """Whether the last cell is the sum of the numbers above it, or the count of the words."""
    with suppress(InputError):
        numbers = np.nan_to_num(table.numbers(column))
        # A spreadsheet adds the numbers before it rounds them for a CSV file.
        digits = next((digits for digits in range(9) if (numbers.round(digits) == numbers).all()), 9)
        rounding = np.sqrt(len(table)) / 10**digits if digits else 0
        return bool(abs(numbers[:-1].sum() - numbers[-1]) <= rounding + 1e-9 * abs(numbers[-1]))
    return text == str(np.count_nonzero(table.text(column)[:-1] != ""))


def _parsed(source: Source, columns: Columns, quick: bool, encoding: str | None) -> Table:
    if isinstance(source, pd.DataFrame):
        return frame_table(source)
    name, content = read_bytes(source)
    refuse_other_kinds(name, content)
    notes: list[str] = []
    name, content = unzipped(name, content, encoding, notes)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or password-protected Excel file. Save it as plain xlsx or CSV.")
    if content.startswith(ZIP_START):
        table = workbook_table(name, content, columns)
    else:
        is_text = isinstance(source, Upload) and isinstance(source.content, str)
        text, on_text = decode(name, content, "utf-8" if is_text else encoding)
        notes += on_text
        del content
        if text.startswith("```"):  # copied from Markdown
            text = re.sub("^.*", "", text, count=1).rstrip().removesuffix("```")
        table = json_table(name, text) if is_json(name, text) else delimited_table(name, text, columns, quick)
    table.notes[:0] = notes
    return table
