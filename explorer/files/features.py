"""Read the items' features: a table of numbers or texts, or an array."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.cells import listed, quoted
from explorer.data.features import Features
from explorer.files.arrays import array_matrix, check_shape, float_type
from explorer.files.columns import (
    data_columns,
    filled_ids,
    holds_text,
    is_number,
    note_unused,
    numbers_or_flags,
    without_remarks,
)
from explorer.files.items import ITEM_NAMES, ITEM_SYNONYMS
from explorer.files.reading import read_table
from explorer.files.sources import Source, Upload, read_bytes
from explorer.files.table import Table

_TEXT = ("texts", "description", "caption", "content", "sentence", "document", "abstract", "body", "review")
_COLUMNS = {"item": ITEM_NAMES, "text": _TEXT}
_ID_NAME = re.compile(r"(?i:index|key|.*[\W_]id)|.*[a-z]I[dD]")


def read_features(source: Source, *, encoding: str | None = None) -> Features:
    """Read what is known of each item: `item` and columns of numbers, or `item,text`.

    Parameters
    ----------
    source : path, Upload or DataFrame
        The table, or an .npy or sparse .npz file, whose rows are then numbered from 0.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    Features
        Items keep the file's order. `notes` says what was left out or assumed.

    Examples
    --------
    >>> read_features(Upload("f.csv", "ID;size\\n007;1,5\\n7;2")).matrix.tolist()
    [[1.5], [2.0]]
    """
    if not isinstance(source, pd.DataFrame):
        name, content = read_bytes(source)
        if (matrix := array_matrix(name, content)) is not None:
            return Features(matrix)
        if not isinstance(source, Upload) and not Path(name).is_file():  # a pipe is read only once
            source = Upload(name, content)
        del content
    table = _with_names(read_table(source, _COLUMNS, others_are_numbers=True, encoding=encoding))
    item = _item_column(table)
    columns = data_columns(table, [item])
    if not columns:
        raise table.error("there are no features. Beside 'item', add columns of numbers or a column 'text'.")
    check_shape(table.name, (len(table), len(columns)))
    ids = np.arange(len(table)).astype(str) if item is None else filled_ids(table, item, "an item")
    if (text := _text_column(table, columns)) is not None:
        return _from_texts(table, ids, text)
    return _from_numbers(table, ids, without_remarks(table, columns))


def _with_names(table: Table) -> Table:
    """A first row of numbers is data, unless it only counts the columns as pandas does."""
    names = table.header[1:] or table.header
    if not table.header_row or not all(map(is_number, names)) or not table.header[0]:
        return table
    counts = [str(at) for at in range(len(table.header))]
    if table.find("item", ITEM_NAMES) is not None or list(table.header) == counts:
        return table
    if not is_number(table.header[0]):
        if list(names) in (counts[:-1], counts[1:]):
            return table
        raise table.missing("item", "item,x1,x2,… or item,text")
    table.notes.append("There is no header, so every column is a feature.")
    return replace(table.without_header(), header=tuple(counts))


def _item_column(table: Table) -> int | None:
    for synonyms in (ITEM_SYNONYMS, ITEM_NAMES):
        if (column := table.find("item", synonyms)) is not None:
            return column
    first, others = table.header[0], table.other_columns([])
    if 0 not in others:
        table.notes.append("There is no column 'item', so the unnamed first column gives the ids.")
        return 0
    if (
        len(others) > 1
        and table.find("text", _TEXT) != 0
        and (_ID_NAME.fullmatch(first) or holds_text(table, 0))
    ):
        table.notes.append(f"There is no column 'item', so {quoted(first)} gives the ids.")
        return 0
    table.notes.append("There is no column 'item', so the rows are numbered from 0.")
    return None


def _text_column(table: Table, columns: list[int]) -> int | None:
    wordy = [column for column in columns if holds_text(table, column)]
    text = table.find("text", _TEXT) if wordy or len(columns) == 1 else None
    if columns == [text] and not any(map(is_number, table.text(columns[0]))):
        return text
    if text not in wordy:
        return columns[0] if len(columns) == len(wordy) == 1 else None
    note_unused(table, [column for column in wordy if column != text])
    if numeric := [table.header[column] for column in columns if column not in wordy]:
        raise table.error(
            f"there are both texts ({quoted(table.header[text])}) and numbers ({listed(numeric)}). "
            "Keep the kind that should decide the groups, and remove the other."
        )
    return text


def _from_texts(table: Table, ids: np.ndarray, column: int) -> Features:
    texts = table.text(column)
    kept = _first_rows(table, ids, texts[:, None], [column])
    if blank := int((texts[kept] == "").sum()):
        table.notes.append(f"Kept {counted(blank, 'item')} without a text.")
    try:
        features = Features.from_texts(texts[kept].tolist(), ids[kept].tolist())
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
    return replace(features, notes=tuple(table.notes))


def _from_numbers(table: Table, ids: np.ndarray, columns: list[int]) -> Features:
    matrix = np.empty((len(table), len(columns)), float_type(len(table) * len(columns)))
    largest = np.finfo(matrix.dtype).max
    for at, column in enumerate(columns):
        values = numbers_or_flags(table, column)
        table.refuse(np.isnan(values), column, "needs a number. Fill it in, or remove the row or the column.")
        table.refuse(np.abs(values) > largest, column, "is too large. Rescale the column.")
        matrix[:, at] = values
    kept = _first_rows(table, ids, matrix, columns)
    check_shape(table.name, (int(kept.sum()), len(columns)))
    names = tuple(table.header[column] for column in columns)
    return Features(matrix if kept.all() else matrix[kept], tuple(ids[kept]), names, notes=tuple(table.notes))


def _first_rows(table: Table, ids: np.ndarray, values: np.ndarray, columns: list[int]) -> np.ndarray:
    """A mask of each item's first row. A later one must say the same."""
    codes = pd.factorize(ids)[0]
    first = np.unique(codes, return_index=True)[1][codes]
    repeated = first != np.arange(len(ids))
    for row in np.flatnonzero(repeated):
        if (differs := values[row] != values[first[row]]).any():
            problem = f"item {quoted(str(ids[row]))} has another value in row {table.rows[first[row]]}."
            raise table.error(f"{problem} Keep one of the rows.", int(row), columns[differs.argmax()])
    table.note_left_out(repeated, "repeating an earlier one")
    return ~repeated
