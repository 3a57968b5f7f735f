"""Sorts as a grid of items × people, or people × items, with a pile's number or name in each cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.data.answer_synonyms import ITEM_ID_NAMES, ITEM_LABEL_NAMES, PERSON_NAMES
from explorer.data.answers import EMPTY, Answers
from explorer.data.cells import listed, quoted
from explorer.data.header import name_key
from explorer.files.answer_columns import ColumnFinder, UnknownColumns, names_a_query
from explorer.files.columns import data_columns, filled_ids, holds_text, note_unused
from explorer.files.piles import Coded, is_blank, pile_codes, says_unsorted, sort_answers
from explorer.files.positions import starts_with_data
from explorer.files.similarity import cell_numbers
from explorer.files.stated import Stated
from explorer.files.table import Table

_ITEM_KEYS = set(map(name_key, [*ITEM_LABEL_NAMES, *ITEM_ID_NAMES]))
_PERSON_KEYS = set(map(name_key, PERSON_NAMES))
_NUMBERED_PERSON = re.compile(rf"(?:[jprsuw]|subj|resp|juge|{'|'.join(sorted(_PERSON_KEYS))})\d+")
_DETAIL = re.compile(
    r"age|gender|sex|e?mail\w*|\w*time(stamp)?|\w*date|duration|comments?|remarks?|description|notes|status|department|role"
    r"|country|language"
)
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*")
_LINES_JUDGED, _FEWEST_LINES = 200, 5
_ITEMS_DOWN, _PEOPLE_DOWN = "a row for each item", "a row for each person"


def recognises(table: Table, stated: Stated) -> bool:
    if (
        len(table.header) < 2
        or stated.columns.keys() not in (set(), {"item"}, {"worker"})
        or names_a_query(table)
    ):
        return False
    side = _side_column(table, stated.columns)
    if stated.columns:
        return "item" in stated.columns or pd.Index(table.text(side)).is_unique
    if len(table) < 2 or len(table.header) - side < 3 or starts_with_data(table):
        return False
    ids = table.text(side)
    if len(set(ids)) < 0.9 * len(ids):
        return False
    cells = _cells(table, range(side + 1, len(table.header))[:_LINES_JUDGED], slice(_LINES_JUDGED))
    if cells.where([bool(_FRACTION.fullmatch(text)) for text in cells.texts]).mean() > 0.1:
        return False  # measurements
    piles = _piles(cells)
    return _have_piles(piles.T) or (len(piles[0]) > 2 and _have_piles(piles))


def read(table: Table, stated: Stated) -> Answers:
    side = _side_column(table, stated.columns)
    columns = [at for at in data_columns(table, [side]) if at > side or stated.columns]
    columns = _without_details(table, columns) if columns and len(table) else columns
    note_unused(table, table.other_columns({side, *columns}))
    if not columns or not len(table):
        raise table.error("there are no sorts to read. Give each item a row, and each person a column.")
    down, across = filled_ids(table, side, "a name"), np.array([table.header[at] for at in columns], object)
    table.refuse(pd.Index(down).duplicated(), side, "has a second row. Keep one, or name them differently.")
    if (twice := pd.Index(across).duplicated()).any():
        raise table.error(
            "two columns have this name. Name them differently.", column=columns[twice.argmax()]
        )

    cells = _cells(table, columns)
    if not stated.columns and _are_counts(cells):
        raise table.error(
            "every row adds up to the same number, so this seems to count how often each item went to each "
            "category. That does not say who sorted how. Export the raw data, with a row for each person and item."
        )
    items_down = (
        "item" in stated.columns if stated.columns else _items_run_down(table, side, down, across, cells)
    )
    row, column = (index.ravel() for index in np.indices(cells.codes.shape))
    items, people = (Coded(row, down), Coded(column, across))[:: 1 if items_down else -1]
    table.notes.append(
        f"Read sorts with {_ITEMS_DOWN if items_down else _PEOPLE_DOWN}: "
        f"{counted(len(items.texts), 'item')}, such as {quoted(items.texts[0])}, and "
        f"{counted(len(people.texts), 'participant')}, such as {quoted(people.texts[0])}."
    )
    return sort_answers(table, people, items, _piles(cells).ravel(), Coded(cells.codes.ravel(), cells.texts))


def _side_column(table: Table, mapping: Mapping[str, str]) -> int:
    """The column that names the rows: the first, unless that holds an index or ids beside the names."""
    if mapping:
        return ColumnFinder(table, mapping)(next(iter(mapping))) or 0
    first, second = map(name_key, table.header[:2])
    if _numbers_named_rows(table):
        return 1
    if first in ("", "id", "unnamed0", *map(name_key, ITEM_ID_NAMES)):
        named = second in _ITEM_KEYS | _PERSON_KEYS | {"name", "label"}
        counts = table.text(0).tolist() == list(map(str, range(len(table))))
        return int((named or (counts and second in ("", "unnamed0"))) and pd.Index(table.text(1)).is_unique)
    return 0


def _numbers_named_rows(table: Table) -> bool:
    """Whether the first column counts 1, 2, 3…, and the second has a different word in each row."""
    counts = len(table) >= _FEWEST_LINES and table.text(0).tolist() == [
        str(at + 1) for at in range(len(table))
    ]
    return counts and holds_text(table, 1) and pd.Index(table.text(1)).is_unique


def _without_details(table: Table, columns: list[int]) -> list[int]:
    """A card may be called "Email" too. Unlike a detail, it is in the same pile as other cards."""
    piles = _piles(_cells(table, columns, slice(_LINES_JUDGED)))

    def is_detail(slot: int) -> bool:
        own = piles[:, slot]
        # Names and remarks differ in every row, and occur in no other column.
        is_unique = len(set(own)) == len(own) >= _FEWEST_LINES and holds_text(table, columns[slot])
        if _DETAIL.fullmatch(name_key(table.header[columns[slot]])):
            return bool((((piles == own[:, None]).sum(axis=1) > 1) & (own != EMPTY)).mean() < 0.25)
        return is_unique and np.isin(piles, own).sum() == len(own)

    return [column for slot, column in enumerate(columns) if not is_detail(slot)]


def _are_counts(cells: Coded) -> bool:
    numbers = np.nan_to_num(cell_numbers(cells.texts), posinf=np.inf)[cells.codes]
    if len(numbers) < _FEWEST_LINES or np.isinf(numbers).any() or numbers.max() < 3:
        return False
    sums = numbers.sum(axis=1)
    return bool((numbers == 0).mean() > 1 / 3 and np.median(sums) >= 0.98 * sums.max())


def _cells(table: Table, columns: Sequence[int], rows: slice = slice(None)) -> Coded:
    """The codes are (rows, columns)."""
    block = table.cells.iloc[rows, list(columns)].to_numpy()
    codes, texts = replace(table, cells=pd.DataFrame(block.ravel(), dtype=block.dtype)).coded(0)
    return Coded(codes.reshape(block.shape), texts)


def _piles(cells: Coded) -> np.ndarray:
    return np.where(is_blank(cells) | says_unsorted(cells), EMPTY, pile_codes(cells))


def _have_piles(lines: np.ndarray) -> bool:
    """Whether most lines that are filled in put some items together."""
    filled = [line[line != EMPTY] for line in lines if (line != EMPTY).any()]
    return sum(len(set(line)) < len(line) for line in filled) > len(filled) / 2


def _items_run_down(table: Table, side: int, down: np.ndarray, across: np.ndarray, cells: Coded) -> bool:
    """Told by the corner's name, or else by the cells, or else by people's ids such as J1, J2."""
    corner = name_key(table.header[side])
    if corner in _ITEM_KEYS | _PERSON_KEYS:
        return corner in _ITEM_KEYS
    piles = _piles(cells)
    numbers = pd.to_numeric(pd.Series(cells.texts), errors="coerce").to_numpy(float)[cells.codes]
    for by_column, by_row in (
        (_numbered_without_gaps(numbers.T), _numbered_without_gaps(numbers)),
        (_own_names(piles.T), _own_names(piles)),
        (_are_people(across), _are_people(down)),
    ):
        if by_column != by_row:
            return by_column
    raise UnknownColumns(
        f"{table.name}: these sorts may have {_ITEMS_DOWN} ({listed(list(down), 2)}) and a column for each "
        f"person ({listed(list(across), 2)}), or {_PEOPLE_DOWN} and a column for each item. "
        f"Write 'item' or 'worker' above column {side + 1} to say what it holds.",
        table.header,
        "grid",
    )


def _numbered_without_gaps(lines: np.ndarray) -> bool:
    """A person numbers the piles 1, 2, 3…, whereas an item may be in everybody's pile 2 or 5."""
    used = [np.unique(line[~np.isnan(line)]) for line in lines[:_LINES_JUDGED]]
    whole = [len(each) > 1 and each[0] <= 1 and (np.diff(each) == 1).all() for each in used if len(each)]
    return bool(whole) and bool(np.mean(whole) >= 0.9)


def _own_names(lines: np.ndarray) -> bool:
    """Whether many of the names that recur do so in one line only, as a person's own words do."""
    frame = pd.DataFrame({"pile": lines.ravel(), "line": np.repeat(np.arange(len(lines)), lines.shape[1])})
    spread = frame[frame["pile"] != EMPTY].groupby("pile")["line"].agg(["min", "max", "size"])
    recurring = spread[spread["size"] > 1]
    own = int((recurring["min"] == recurring["max"]).sum())
    return own >= max(3, len(recurring) / 3)


def _are_people(ids: np.ndarray) -> bool:
    return all(_NUMBERED_PERSON.fullmatch(name_key(text)) for text in ids)
