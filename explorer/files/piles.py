"""From "this person put this item in this pile" to a row of Answers for each person."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.core import MAX_SORTED_ITEMS, counted
from explorer.data.answers import EMPTY, Answers, QuestionKind
from explorer.data.cells import MISSING_WORDS, listed, quoted
from explorer.data.ids import in_natural_order
from explorer.files.columns import note_lookalikes, plain_spelling
from explorer.files.table import Table, check_cells

# A person may well call a pile "?" or "None".
_NO_VALUE = MISSING_WORDS - {"?", "none"}
_UNSORTED = re.compile(
    r"(?i)\W*(?:un|not )(?:sorted|categori[sz]ed|assigned|grouped|placed)(?: cards| items)?\W*"
)
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９", "0123456789")
_PLACEHOLDER = re.compile(
    r"(?i)[-+]?[\d.,]+|\W*(?:"
    r"(?:g|gr|grp|group|groupe|gruppe|pile|category|cluster)[\W_]*\d+"
    r"|(?:untitled|unnamed|unlabell?ed|no name)(?:[ _](?:group|category|pile))?[\W_]*\d*"
    r"|new (?:group|category)\W*\d*|click to (?:re)?name"
    r")\W*"
)


class Coded(NamedTuple):
    """Many cells with few distinct texts: the cells are `texts[codes]`."""

    codes: np.ndarray
    texts: np.ndarray

    def take(self, rows: np.ndarray) -> "Coded":
        return Coded(self.codes[rows], self.texts)

    def where(self, texts: list[bool]) -> np.ndarray:
        """A mask of the cells, from one of the texts."""
        return np.array(texts, bool)[self.codes]

    def in_order(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """Each cell's position among the texts that occur, and those texts in natural order."""
        codes, used = pd.factorize(self.codes)
        positions, texts = in_natural_order(self.texts[used])
        return positions[codes], texts


def is_blank(cells: Coded) -> np.ndarray:
    return cells.where([text.casefold() in _NO_VALUE for text in cells.texts])


def says_unsorted(cells: Coded) -> np.ndarray:
    """A mask of the pile in which card sorting tools keep what a person did not sort."""
    return cells.where([_UNSORTED.fullmatch(text) is not None for text in cells.texts])


def pile_codes(cells: Coded) -> np.ndarray:
    """Equal numbers for cells that mean one pile, such as 2 and 2.0."""
    plain = [re.sub(r"^(\d+)[.,]0+$", r"\1", text.translate(_WIDE_DIGITS)) for text in cells.texts]
    return pd.factorize(np.array(plain, object))[0][cells.codes]


def given_names(cells: Coded) -> Coded:
    """Numbers and a program's placeholders, such as "Group 2", are not names that a person gave."""
    names = ["" if _PLACEHOLDER.fullmatch(t) or t.casefold() in _NO_VALUE else t for t in cells.texts]
    return Coded(cells.codes, np.array(names, object))


def sorted_items(table: Table, cells: Coded) -> tuple[np.ndarray, tuple[str, ...]]:
    """As `Coded.in_order`, for the items of a sort."""
    positions, items = cells.in_order()
    if len(items) > MAX_SORTED_ITEMS:
        raise table.error(
            f"there are {len(items):,} items, and a sort may have {MAX_SORTED_ITEMS:,}. Leave some out."
        )
    note_lookalikes(table, items, "items")
    return positions, items


def packed(table: Table, row: np.ndarray, columns: list[tuple[np.ndarray, object]]) -> list[np.ndarray]:
    """Each of the (values, padding) as a matrix with a line for each `row`, which is sorted and counts from 0."""
    sizes = np.bincount(row)
    check_cells(table.name, len(sizes), int(sizes.max()))
    slot = np.arange(len(row)) - (np.cumsum(sizes) - sizes)[row]
    matrices = [np.full((len(sizes), sizes.max()), padding, values.dtype) for values, padding in columns]
    for matrix, (values, _) in zip(matrices, columns, strict=True):
        matrix[row, slot] = values
    return matrices


def sort_answers(
    table: Table,
    people: Coded,
    items: Coded,
    piles: np.ndarray,
    names: Coded,
    seconds: np.ndarray | None = None,
) -> Answers:
    """The arguments have one entry for each person and item. A pile of -1 means that the item was left out."""
    person, person_ids = people.in_order()
    item, item_ids = sorted_items(table, items)
    placed = piles != EMPTY
    too_few = np.bincount(person[placed], minlength=len(person_ids)) < 2
    if too_few.all():
        raise table.error(
            "nobody sorted two or more items. Give each person's items a pile's name or number."
        )
    if too_few.any():
        who = [person_ids[at] for at in np.flatnonzero(too_few)]
        table.notes.append(
            f"Left out {counted(len(who), 'participant')} who sorted fewer than two items: {listed(who)}."
        )
    kept = np.flatnonzero(placed & ~too_few[person])
    kept = kept[np.argsort(person[kept] * len(item_ids) + item[kept])]
    row = (np.cumsum(~too_few) - 1)[person[kept]]
    _note_unsorted(table, len(item_ids) - np.bincount(row))
    _note_split_piles(table, people.take(kept), piles[kept], names.take(kept))
    queries, groups, pile_names = packed(
        table,
        row,
        [(item[kept], EMPTY), (piles[kept], EMPTY), (given_names(names).texts[names.codes[kept]], "")],
    )
    return Answers(
        item_ids,
        queries,
        groups,
        np.arange(len(queries)),
        tuple(name for name, dropped in zip(person_ids, too_few, strict=True) if not dropped),
        None if seconds is None else pd.Series(seconds[kept]).groupby(row).max().to_numpy(),
        tuple(table.notes),
        kinds=np.full(len(queries), QuestionKind.SORT),
        pile_names=pile_names,
    )


def listed_sorts(
    table: Table, people: np.ndarray, items: pd.Series, piles: np.ndarray, names: np.ndarray
) -> Answers:
    """`people` has an entry for each row. `items` is indexed by row, and `piles` and `names` go with it."""
    if items.empty:
        raise table.error("no cell lists a pile's items. Part them with commas.")
    row = items.index.to_numpy(int)
    who, what, called = (
        Coded(*pd.factorize(np.asarray(each, object))) for each in (people[row], items, names)
    )
    if (again := pd.MultiIndex.from_arrays([who.codes, what.codes]).duplicated()).any():
        item = quoted(items.iloc[again.argmax()])
        raise table.error(f"this person has {item} a second time. Keep it in one pile.", row[again.argmax()])
    table.note_left_out(~np.isin(np.arange(len(table)), row), "without any item")
    return sort_answers(table, who, what, np.where(says_unsorted(called), EMPTY, piles), called)


def _note_split_piles(table: Table, people: Coded, piles: np.ndarray, names: Coded) -> None:
    """A slip of the shift key makes two piles of one."""
    plain, distinct = pd.factorize(np.array([plain_spelling(text) for text in names.texts], object))
    if len(distinct) == len(plain):
        return
    own = pd.DataFrame({"person": people.codes, "pile": piles, "name": names.codes})
    own = own.drop_duplicates(["person", "pile"]).drop_duplicates(["person", "name"])
    if (again := own.assign(name=plain[own["name"]]).duplicated(["person", "name"])).any():
        person = own["person"][again].iloc[0]
        spelled = names.texts[own["name"][own["person"] == person]]
        note_lookalikes(table, spelled, f"piles of {quoted(people.texts[person])}")


def _note_unsorted(table: Table, missing: np.ndarray) -> None:
    if missing.any():
        table.notes.append(
            f"{counted(int(np.count_nonzero(missing)), 'participant')} left items unsorted, "
            f"{missing.sum():,} in all. Such an item counts as neither with nor apart from the others."
        )
