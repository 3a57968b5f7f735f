"""Sorts with a row for each pile, as people note them at the table.

The pile's items are listed in one cell, or each in a cell of its own, or ticked in a column for each item.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.data.answer_synonyms import ITEM_LABEL_NAMES, PERSON_NAMES, PILE_ID_NAMES, PILE_LABEL_NAMES
from explorer.data.answers import Answers
from explorer.data.cells import quoted
from explorer.data.header import name_key
from explorer.files.answer_columns import ColumnFinder, names_a_query
from explorer.files.columns import filled_ids
from explorer.files.people import about_people
from explorer.files.piles import listed_sorts
from explorer.files.stated import Stated
from explorer.files.table import Table

_SEPARATORS = "\n|;,"
_TICKS = {"1", "x", "X"}
_NUMBERED_ITEM = re.compile(rf"(?:{'|'.join(map(name_key, ITEM_LABEL_NAMES))})\d+")


class _Piles(NamedTuple):
    """`items` has an entry for each item in a pile, under the position of the pile's row."""

    worker: int
    name: int | None
    columns: list[int]
    items: pd.Series
    how: str


def recognises(table: Table, stated: Stated) -> bool:
    return _piles(table, stated.columns) is not None


def read(table: Table, stated: Stated) -> Answers:
    found = _piles(table, stated.columns)
    assert found, "the table was recognised"
    table.refuse_errors(found.columns)
    people = filled_ids(table, found.worker, "the person who sorted")
    details = about_people(table, people, table.other_columns({found.worker, found.name, *found.columns}))
    row = found.items.index.to_numpy()
    names = np.full(len(row), "", object) if found.name is None else table.ids(found.name)[row]
    table.notes.append(
        f"Read a row for each pile, with its items {found.how}: "
        f"{counted(found.items.nunique(), 'item')}, such as {quoted(found.items.iloc[0])}."
    )
    return replace(listed_sorts(table, people, found.items, row, names), people=details)


def _piles(table: Table, mapping: Mapping[str, str]) -> _Piles | None:
    if mapping.keys() - {"worker", "item", "group"} or names_a_query(table):
        return None
    find = ColumnFinder(table, mapping)
    worker, number = find("worker", PERSON_NAMES), find("group", PILE_ID_NAMES)
    name = find("group_name", PILE_LABEL_NAMES)
    name, own = number if name is None else name, name if number is None else number
    if worker is None or pd.Index(people := table.coded(worker)[0]).is_unique:
        return None
    if own is not None:
        codes, texts = table.coded(own)
        piles = pd.Index((people * len(texts) + codes)[(texts != "")[codes]])
        if piles.duplicated().sum() > 0.1 * len(piles):
            return None  # a pile takes several rows
    if (item := find("item", ITEM_LABEL_NAMES)) is not None:
        columns, found = [item], _listed(table, item)
    elif own is not None:
        columns, found = _spread(table, table.other_columns({worker, number, name}))
    else:
        return None
    if found is None or not len(found[0]):
        return None
    placed = pd.DataFrame({"person": people[found[0].index], "item": found[0].to_numpy()})
    is_sort = len(placed) > len(table) and placed.duplicated().mean() < 0.1
    return _Piles(worker, name, columns, *found) if is_sort else None


def _listed(table: Table, column: int) -> tuple[pd.Series, str] | None:
    cells = pd.Series(table.text(column))
    for mark in _SEPARATORS:
        if cells.str.contains(mark, regex=False).mean() > 1 / 3:
            items = cells.str.split(mark, regex=False).explode().str.strip()
            return items[items != ""], f"parted by {mark!r}"
    return None


def _spread(table: Table, others: list[int]) -> tuple[list[int], tuple[pd.Series, str] | None]:
    def cells(columns: list[int]) -> pd.DataFrame:
        return pd.DataFrame({table.header[at]: table.text(at) for at in columns}).melt(ignore_index=False)

    if len(ticked := [at for at in others if set(table.text(at)) <= {"", "0", *_TICKS}]) > 2:
        marks = cells(ticked)
        return ticked, (marks["variable"][marks["value"].isin(_TICKS)], "ticked")
    if len(numbered := [at for at in others if _NUMBERED_ITEM.fullmatch(name_key(table.header[at]))]) > 2:
        items = cells(numbered)["value"]
        return numbered, (items[items != ""], "side by side")
    return [], None
