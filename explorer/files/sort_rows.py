"""Sorts with a row for each person and item, as card sorting tools export them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.data.answer_synonyms import (
    ANSWER_COLUMNS,
    ITEM_ID_NAMES,
    ITEM_LABEL_NAMES,
    PERSON_NAMES,
    PILE_ID_NAMES,
    PILE_LABEL_NAMES,
)
from explorer.data.answers import EMPTY, Answers
from explorer.data.cells import quoted
from explorer.data.header import name_key
from explorer.files.answer_columns import ColumnFinder, UnknownColumns, names_a_query
from explorer.files.columns import columns_called, filled_codes, optional_seconds
from explorer.files.people import about_people
from explorer.files.piles import Coded, is_blank, pile_codes, says_unsorted, sort_answers
from explorer.files.stated import Stated
from explorer.files.table import Table

COLUMNS = {
    "item": [*ITEM_LABEL_NAMES, *ITEM_ID_NAMES],
    "group": [*PILE_ID_NAMES, *PILE_LABEL_NAMES],
    "worker": PERSON_NAMES,
}
MAPPABLE = ("item", "group", "group_name")
_PERSON_KEYS = set(map(name_key, [*PERSON_NAMES, "query"]))


class SortColumns(NamedTuple):
    worker: int | None
    item: int | None
    item_id: int | None
    group: int | None
    group_name: int | None
    seconds: int | None


def recognises(table: Table, stated: Stated) -> bool:
    if "group" in stated.columns or "group_name" in stated.columns:
        return True
    if stated.columns.keys() - {"item", "worker", "seconds"} or names_a_query(table):
        return False
    columns = sort_columns(table, stated.columns)
    return columns.item is not None and columns.group is not None


def read(table: Table, stated: Stated) -> Answers:
    columns = sort_columns(table, stated.columns)
    if columns.worker is None or columns.item is None or columns.group is None:
        role = next(role for role in ("item", "group", "worker") if getattr(columns, role) is None)
        raise UnknownColumns(str(table.missing(role, "worker,item,group")), table.header, "sort")
    if "worker" not in stated.columns and name_key(who := table.header[columns.worker]) not in _PERSON_KEYS:
        table.notes.append(f"There is no column 'worker', so {quoted(who)} gives the people.")
    remarks = _empty(table, columns.item) & _empty(table, columns.group)
    table.note_left_out(remarks, "with neither an item nor a pile")
    table = table.take(~remarks)
    if not len(table):
        raise table.error("there are no sorts to read. Give each person and item a row.")

    table, people = _with_people(table, columns.worker)
    others = table.other_columns(columns)
    saved = columns_called(table, others, ["query", "kind"])  # by `write_answers`
    others = [at for at in others if at not in saved or len(saved) < 2]
    details = about_people(table, people.texts[people.codes], others)
    items = _items(table, columns.item, columns.item_id)
    piles, names = _piles(table, people, columns.group, columns.group_name)
    piles[_not_once(table, people, items, piles, columns.item)] = EMPTY
    seconds = optional_seconds(table, columns.seconds)
    return replace(sort_answers(table, people, items, piles, names, seconds), people=details)


def sort_columns(table: Table, mapping: Mapping[str, str]) -> SortColumns:
    find = ColumnFinder(table, mapping)
    worker, item = find("worker", PERSON_NAMES), find("item", [*ITEM_LABEL_NAMES, *ITEM_ID_NAMES])
    item_id = None if "item" in mapping else find("item_id", ITEM_ID_NAMES)
    group, name = find("group", PILE_ID_NAMES), find("group_name", PILE_LABEL_NAMES)
    if group is None:
        group, name = name, None
    if find("kind", ["kind"]) is not None and (query := find("query", ["query"])) is not None:
        worker, name = (
            query if worker is None else worker,
            find("group_name", ["name"]),
        )  # as `write_answers` saves
    # A bare "ID" is whichever of the two has no column of its own.
    if item is None:
        item = find("item", ["id"])
    elif worker is None:
        worker = find("worker", ["id", "identifier"])
    if worker is not None and item is not None and group is None:
        group = find("group", ["label", "class"])
    if worker is None and item is not None and group is not None:
        others = table.other_columns({item, item_id, group, name})
        worker = next((at for at in others if _are_crossed(table, at, item)), None)
    return SortColumns(
        worker, item, item_id, group, name, find("seconds", ["seconds", *ANSWER_COLUMNS["seconds"]])
    )


def _are_crossed(table: Table, one: int, other: int) -> bool:
    """Whether nearly every value of one column meets every value of the other, and once: as people meet items."""
    (rows, these), (columns, those) = table.coded(one), table.coded(other)
    if min(len(these), len(those)) < 2 or set(these) == set(those):
        return False
    return len(table) > 0.8 * len(these) * len(those) and pd.Index(rows * len(those) + columns).is_unique


def _empty(table: Table, column: int) -> np.ndarray:
    codes, texts = table.coded(column)
    return np.asarray((texts == "")[codes])


def _items(table: Table, label_column: int, id_column: int | None) -> Coded:
    """Items go by their labels. Where two ids share a label, the id is added to it."""
    labels = Coded(*filled_codes(table, label_column, "an item"))
    if id_column is None:
        return labels
    ids = Coded(*table.coded(id_column))
    label_of_id = np.zeros(len(ids.texts), int)
    label_of_id[ids.codes] = labels.codes
    # Ids that change from person to person number the rows, not the items.
    if (label_of_id[ids.codes] != labels.codes).any() or len(ids.texts) >= 2 * len(labels.texts):
        return labels
    texts, shared = labels.texts[label_of_id], np.bincount(label_of_id)[label_of_id] > 1
    if shared.any():
        texts[shared] += " (" + ids.texts[shared] + ")"
        table.notes.append(
            f"{counted(int(shared.sum()), 'item')} share a label, so their ids were added, "
            f"as in {quoted(texts[shared][0])}."
        )
    return Coded(ids.codes, texts)


def _with_people(table: Table, column: int) -> tuple[Table, Coded]:
    """The rows that have a person, and who that is."""
    people, blank = Coded(*table.coded(column)), _empty(table, column)
    if blank.any() and not blank[0] and pd.Index(people.codes[~blank]).is_unique:
        table.notes.append("Each person is named once, so the rows below a name were read as that person's.")
        return table, _filled_down(people, blank)
    if blank.mean() > 0.5:
        table.refuse(blank, column, "needs the person who sorted. Fill it in, or remove the row.")
    table.note_left_out(blank, "without a person")
    return table.take(~blank), people.take(~blank)


def _piles(table: Table, people: Coded, column: int, name_column: int | None) -> tuple[np.ndarray, Coded]:
    """Each row's pile, or -1, and its name. The id decides the pile; a row without one goes by the name."""
    ids = Coded(*table.coded(column))
    names = ids if name_column is None else Coded(*table.coded(name_column))
    if name_column is None and _named_once(people, ids):
        table.notes.append("Each pile is named once, so the rows below a name were read as that pile's.")
        ids = names = _filled_down(ids, is_blank(ids))
    piles = np.where(is_blank(ids), len(ids.texts) + pile_codes(names), pile_codes(ids))
    piles[(is_blank(ids) & is_blank(names)) | says_unsorted(ids) | says_unsorted(names)] = EMPTY
    table.note_left_out(piles == EMPTY, "whose pile is blank or called unsorted")
    return piles, names


def _named_once(people: Coded, piles: Coded) -> bool:
    """Whether each person's rows start with a pile, and no pile has a second item unless the blank rows are its."""
    blank, starts = is_blank(piles), np.diff(people.codes, prepend=-1) != 0
    if blank.mean() < 1 / 3 or blank[starts].any():
        return False
    return pd.MultiIndex.from_arrays([people.codes[~blank], piles.codes[~blank]]).is_unique


def _filled_down(cells: Coded, blank: np.ndarray) -> Coded:
    return cells.take(np.flatnonzero(~blank)[np.cumsum(~blank) - 1])


def _not_once(table: Table, people: Coded, items: Coded, piles: np.ndarray, column: int) -> np.ndarray:
    """A mask of the rows that repeat another, or that put one person's item in a second pile."""
    placing = people.codes.astype(np.int64) * len(items.texts) + items.codes
    again = np.flatnonzero(pd.Index(placing).duplicated(keep=False) & (piles != EMPTY))
    frame = pd.DataFrame({"placing": placing[again], "pile": piles[again]})
    repeated, torn = np.zeros((2, len(table)), bool)
    repeated[again] = frame.duplicated()
    torn[again] = frame.groupby("placing")["pile"].transform("nunique") > 1
    if torn.sum() > len(table) / 2:
        table.refuse(
            torn,
            column,
            "is in several piles of one person. If people sorted twice, give each sort its own id.",
        )
    table.note_left_out(repeated & ~torn, "repeating an earlier one")
    table.note_left_out(torn, "where one person put one item in several piles")
    return np.asarray(repeated | torn)
