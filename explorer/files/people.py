"""Columns about the people who sorted: beside their sorts, or in a file of their own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.data.answer_synonyms import PERSON_NAMES
from explorer.data.cells import listed
from explorer.files.answer_columns import ColumnFinder
from explorer.files.columns import filled_ids, first_of_each, note_unused, plain_spelling
from explorer.files.items import NO_LABEL
from explorer.files.reading import read_table
from explorer.files.sources import Source
from explorer.files.table import Table

_ID_NAMES = [*PERSON_NAMES, "ResponseId", "id"]


def read_people(source: Source, *, encoding: str | None = None) -> pd.DataFrame:
    """Read what is known about the people who sorted: `worker`, and any other columns.

    Parameters
    ----------
    source : path, Upload or DataFrame
        A row for each person. The ids are in a column such as `worker` or `participant`.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    DataFrame
        Text, with the ids as its index.
    """
    table = read_table(source, {"worker": _ID_NAMES}, encoding=encoding)
    if (column := ColumnFinder(table, {})("worker", _ID_NAMES)) is None:
        raise table.missing("worker", "worker, and a column for each thing that you know about people")
    if not (others := table.other_columns([column])) or not len(table):
        raise table.error("there is nothing about people. Give each a row, and each fact a column.")
    ids, cells = filled_ids(table, column, "the person's id"), _cells(table, others)
    first = first_of_each(table, ids, cells.to_numpy(), others, "person")
    return cells.set_axis(pd.Index(ids, name="person"))[first]


def about_people(table: Table, people: np.ndarray, columns: Sequence[int]) -> pd.DataFrame | None:
    """Those of the `columns` that have one value for each person. `people` has an id for each row."""
    cells = _cells(table, columns)
    is_fact = np.array([_has_one_value_each(cells[name], people) for name in cells], bool)
    note_unused(table, [at for at, kept in zip(columns, is_fact, strict=True) if not kept])
    if not (names := cells.columns[is_fact].tolist()):
        return None
    table.notes.append(f"Kept {counted(len(names), 'column')} about people: {listed(names)}.")
    return cells[names].where(cells[names] != "").groupby(people, sort=False).first()


def _has_one_value_each(cells: pd.Series, people: np.ndarray) -> bool:
    codes, texts = pd.factorize(cells)
    values = pd.Series(
        pd.factorize(np.array([plain_spelling(text) or None for text in texts], object))[0][codes]
    )
    return bool(values.where(values >= 0).groupby(people).nunique().max() == 1)


def _cells(table: Table, columns: Sequence[int]) -> pd.DataFrame:
    """A name that an earlier column has too gets the column's number."""
    header = table.header
    cells = {
        header[at] if header.index(header[at]) == at else f"{header[at]} ({at + 1})": table.text(at)
        for at in columns
    }
    frame = pd.DataFrame(cells, range(len(table)), dtype=object)
    return frame.mask(frame.isin(NO_LABEL), "")
