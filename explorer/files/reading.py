"""The one tolerant table reader, under every other reader."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core import InputError
from explorer.data.cells import cell_text
from explorer.data.header import Columns, known_names, name_key
from explorer.files.archive import unzipped
from explorer.files.delimited import delimited_table
from explorer.files.other_kinds import refuse_other_kinds
from explorer.files.records import frame_table, is_json, json_table
from explorer.files.sources import Source, Upload, decode, read_bytes
from explorer.files.table import Table
from explorer.files.workbook import workbook_table

_TOTAL = re.compile(r"(?:Grand [Tt]otal|Totals?|TOTALS?|Sum|SUM):?")
_NUMBER = re.compile(r"[-+]?[\d.,]+")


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
    total = _total_row(table)
    table.note_left_out(total, "of totals")
    return table.take(~total)


def _total_row(table: Table) -> np.ndarray:
    """A mask of the last row, if it is a word such as "Total" that occurs nowhere else, then numbers."""
    mask = np.zeros(len(table), dtype=bool)
    last = [cell_text(value) for value in table.cells.iloc[-1]] if len(table) > 1 else []
    word, *others = [text for text in last if text] or [""]
    if _TOTAL.fullmatch(word) and others and all(map(_NUMBER.fullmatch, others)):
        mask[-1] = word not in table.header and (table.cells == word).sum().sum() <= 1
    return mask


def _parsed(source: Source, columns: Columns, quick: bool, encoding: str | None) -> Table:
    if isinstance(source, pd.DataFrame):
        return frame_table(source)
    name, content = read_bytes(source)
    refuse_other_kinds(name, content)
    name, content = unzipped(name, content)
    if content.startswith(b"PK\x03\x04"):
        return workbook_table(name, content, columns)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or password-protected Excel file. Save it as plain xlsx or CSV.")
    is_text = isinstance(source, Upload) and isinstance(source.content, str)
    text, notes = decode(name, content, "utf-8" if is_text else encoding)
    del content
    if text.startswith("```"):  # copied from Markdown
        text = re.sub("^.*", "", text, count=1).rstrip().removesuffix("```")
    table = json_table(name, text) if is_json(name, text) else delimited_table(name, text, columns, quick)
    table.notes[:0] = notes
    return table
