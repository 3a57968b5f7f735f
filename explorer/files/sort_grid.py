"""Sorts as a grid of items × people, or people × items, with a pile's number or name in each cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.data.answer_synonyms import ITEM_ID_NAMES, ITEM_LABEL_NAMES, PERSON_NAMES
from explorer.data.answers import EMPTY, Answers
from explorer.data.cells import quoted
from explorer.data.header import name_key
from explorer.files.answer_columns import ColumnFinder, names_a_query
from explorer.files.columns import data_columns, filled_ids, holds_text, note_unused
from explorer.files.people import about_people
from explorer.files.piles import Coded, is_blank, pile_codes, says_unsorted, sort_answers
from explorer.files.similarity import cell_numbers
from explorer.files.stated import Stated
from explorer.files.table import Table

_LABEL_KEYS, _ID_KEYS = set(map(name_key, ITEM_LABEL_NAMES)), set(map(name_key, ITEM_ID_NAMES))
_PERSON_KEYS = set(map(name_key, PERSON_NAMES))
_NUMBERED_PERSON = re.compile(rf"(?:[jprsuw]|subj|resp|juge|{'|'.join(sorted(_PERSON_KEYS))})\d+")
_DETAIL = re.compile(
    r"age|gender|sex|e?mail\w*|\w*time(stamp)?|\w*date|duration|comments?|remarks?|description|notes|status|department|role"
    r"|country|language"
)
_LINES_JUDGED, _FEWEST_LINES = 200, 5


class _Side(NamedTuple):
    """The column that names the rows."""

    column: int
    holds_items: bool


def recognises(table: Table, stated: Stated) -> bool:
    if names_a_query(table) or (side := _side(table, stated.columns)) is None:
        return False
    if len(set(table.text(side.column))) < 0.9 * len(table):
        return False
    if stated.columns:
        return True
    if len(table) < 2 or len(columns := _sort_columns(table, side)) < 2:
        return False
    cells = _cells(table, columns[:_LINES_JUDGED], slice(_LINES_JUDGED))
    sorts = _piles(cells).T if side.holds_items else _piles(cells)
    numbers = cell_numbers(cells.texts)[cells.codes]
    numbers, items = numbers[np.isfinite(numbers)], len(table) if side.holds_items else len(columns)
    # Nobody makes more piles than there are items, but a tool may number all people's piles through.
    has_people = not side.holds_items or all(is_numbered_person(table.header[at]) for at in columns)
    most = np.inf if has_people and _are_numbered_through(sorts) else items
    if ((numbers % 1 != 0) | (numbers < 0) | (numbers > most)).sum() > 0.1 * cells.codes.size:
        return _are_counts(cells)  # `read` explains counts
    return _have_piles(sorts)


def read(table: Table, stated: Stated) -> Answers:
    side = _side(table, stated.columns)
    assert side, "the table was recognised"
    data_columns(table, [side.column])  # refuses one without a name
    columns = _sort_columns(table, side)
    if not columns or not len(table):
        raise table.error("there are no sorts to read. Give each item a row, and each person a column.")
    down, across = filled_ids(table, side.column, "a name"), np.array(table.header, object)[columns]
    twice = pd.Index(down).duplicated()
    table.refuse(twice, side.column, "has a second row. Keep one, or name them differently.")
    if (twice := pd.Index(across).duplicated()).any():
        problem = "two columns have this name. Name them differently."
        raise table.error(problem, column=columns[twice.argmax()])

    others, details = table.other_columns({side.column, *columns}), None
    if side.holds_items:
        note_unused(table, others)
    else:
        details = about_people(table, down, others)
    table.refuse_errors(columns)
    cells = _cells(table, columns)
    if not stated.columns and _are_counts(cells):
        raise table.error(
            "every row adds up to the same number, so this seems to count how often each item went to each "
            "category. That does not say who sorted how. Export the raw data, with a row for each person and item."
        )
    row, column = (index.ravel() for index in np.indices(cells.codes.shape))
    rows, headings = Coded(row, down), Coded(column, across)
    items, people = (rows, headings) if side.holds_items else (headings, rows)
    table.notes.append(
        f"Read sorts with a row for each {'item' if side.holds_items else 'person'}: "
        f"{counted(len(items.texts), 'item')}, such as {quoted(items.texts[0])}, and "
        f"{counted(len(people.texts), 'participant')}, such as {quoted(people.texts[0])}."
    )
    names = Coded(cells.codes.ravel(), cells.texts)
    return replace(sort_answers(table, people, items, _piles(cells).ravel(), names), people=details)


def is_numbered_person(text: str) -> bool:
    return _NUMBERED_PERSON.fullmatch(name_key(text)) is not None


def _side(table: Table, mapping: Mapping[str, str]) -> _Side | None:
    """Shown by the column's name, or by people's ids such as J1, J2 along one side."""
    if mapping:
        if mapping.keys() not in ({"item"}, {"worker"}):
            return None
        return _Side(ColumnFinder(table, mapping)(next(iter(mapping))) or 0, "item" in mapping)
    keys = list(map(name_key, table.header))
    # A card may be called "User" or "Image" too, so only the ends of the header count.
    for at in (0, 1, len(keys) - 1) if len(keys) > 2 else ():
        if keys[at] in _ID_KEYS and keys[1] in _LABEL_KEYS | {"name", "label"}:
            return _Side(1, True)
        if keys[at] in _LABEL_KEYS | _ID_KEYS | _PERSON_KEYS and (at == 0 or _is_unique(table, at)):
            return _Side(at, keys[at] not in _PERSON_KEYS)
    people = [at for at, name in enumerate(table.header) if is_numbered_person(name)]
    across, down = (
        len(people) > len(keys) / 2 - 1 and len(people) > 1,
        all(map(is_numbered_person, table.text(0))),
    )
    if across == down or len(people) == len(keys):
        return None
    return _Side(people[0] - 1 if people[0] else people[-1] + 1, True) if across else _Side(0, False)


def _is_unique(table: Table, column: int) -> bool:
    return bool(pd.Index(table.text(column)).is_unique)


def _sort_columns(table: Table, side: _Side) -> list[int]:
    """Those after the side, unless it is the last. What stands before it is an index or a form's own."""
    columns = table.other_columns([side.column])
    columns = _without_details(table, columns, side) if columns and len(table) else columns
    return [at for at in columns if at > side.column] or columns


def _without_details(table: Table, columns: list[int], side: _Side) -> list[int]:
    """A card may be called "Email" too. Unlike a detail, it is in the same pile as other cards."""
    piles = _piles(_cells(table, columns, slice(_LINES_JUDGED)))

    def is_detail(slot: int) -> bool:
        own = piles[:, slot]
        # Names and remarks differ in every row, and occur in no other column.
        is_unique = len(set(own)) == len(own) >= _FEWEST_LINES and holds_text(table, columns[slot])
        if _DETAIL.fullmatch(name_key(table.header[columns[slot]])):
            return bool((((piles == own[:, None]).sum(axis=1) > 1) & (own != EMPTY)).mean() < 0.25)
        return is_unique and np.isin(piles, own).sum() == len(own)

    kept = [slot for slot in range(len(columns)) if not is_detail(slot)]
    if not side.holds_items:
        kept = _without_background(_without_background(kept, piles)[::-1], piles)[::-1]
    return [columns[slot] for slot in kept]


def _without_background(slots: list[int], piles: np.ndarray) -> list[int]:
    """Without the last columns, if they tell people apart by values that nobody gave to any earlier column."""
    if len(piles) < _FEWEST_LINES:
        return slots
    start = len(slots)
    for at in range(len(slots) - 1, max(len(slots) // 2, _FEWEST_LINES) - 1, -1):
        values = [set(piles[:, slot]) - {EMPTY} for slot in slots[at:]]
        if min(map(len, values)) > 1 and not np.isin(piles[:, slots[:at]], list(set().union(*values))).any():
            start = at if _is_never_joined(piles[:, slots[at:]]) else start
    return slots[:start]


def _is_never_joined(piles: np.ndarray) -> bool:
    """Cards of one category may stand last too, but most people put those together."""
    return piles.shape[1] == 1 or not _have_piles(piles)


def _are_counts(cells: Coded) -> bool:
    numbers = np.nan_to_num(cell_numbers(cells.texts), posinf=np.inf)[cells.codes]
    if len(numbers) < _FEWEST_LINES or np.isinf(numbers).any() or numbers.max() < 3:
        return False
    sums = numbers.sum(axis=1)
    return bool((numbers == 0).mean() > 1 / 3 and np.median(sums) >= 0.98 * sums.max())


def _cells(table: Table, columns: Sequence[int], rows: slice = slice(None)) -> Coded:
    """The codes are (rows, columns)."""
    block = table.cells.iloc[rows, list(columns)].to_numpy()
    codes, texts = replace(table, cells=pd.DataFrame(block.ravel(), dtype=block.dtype)).coded(0, slice(None))
    return Coded(codes.reshape(block.shape), texts)


def _piles(cells: Coded) -> np.ndarray:
    return np.where(is_blank(cells) | says_unsorted(cells), EMPTY, pile_codes(cells))


def _are_numbered_through(sorts: np.ndarray) -> bool:
    """Whether most piles are one person's alone, and hold several items."""
    own = pd.Series([pile for sort in sorts for pile in set(sort) - {EMPTY}])
    return bool(own.duplicated(keep=False).mean() < 0.5 and 1.5 * len(own) <= (sorts != EMPTY).sum())


def _have_piles(sorts: np.ndarray) -> bool:
    """Whether most people put some items together."""
    filled = [sort[sort != EMPTY] for sort in sorts if (sort != EMPTY).any()]
    return sum(len(set(sort)) < len(sort) for sort in filled) > len(filled) / 2
