"""A truth with a row for each pair of items: `item_a,item_b[,match]`."""

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.data.answer_synonyms import ANSWER_COLUMNS, ITEM_SYNONYMS, SIDED_IDS
from explorer.data.cells import quoted
from explorer.data.groupings import AnswerTexts, Spelling
from explorer.data.header import name_key
from explorer.data.two_tables import SIDES, record_ids
from explorer.files.columns import note_lookalikes, note_unused
from explorer.files.table import Table
from explorer.files.two_tables import named_tables, source_columns

_ENDS = {name: ITEM_SYNONYMS[name] for name in ("item_a", "item_b")}
_MATCH = (
    "answer", *ANSWER_COLUMNS["answer"], "is match", "matches", "duplicate", "is duplicate", "truth",
    "ground truth", "true label", "gold", "gold label", "class", "clerical match score",
)  # fmt: skip
PAIR_COLUMNS = _ENDS | {"match": _MATCH}


def has_pairs(table: Table) -> bool:
    return all(table.find(name, synonyms) is not None for name, synonyms in _ENDS.items())


def holds_marks(table: Table, column: int) -> bool:
    """Whether a column says only "same" and "different", in any spelling."""
    sizes = (marks := AnswerTexts(*table.coded(column))).sizes()
    marked = (sizes == 2) & ~marks.are(Spelling.ODD_LETTERS)
    return bool(marked.any() and (marked | marks.are(Spelling.SKIPPED)).all())


def true_pairs(table: Table) -> pd.Series:
    """Whether each pair matches, indexed by `item_a` and `item_b`; or by `left` and `right`, see `truth_about`."""
    ends = [table.require(name, synonyms, layout="item_a,item_b,match") for name, synonyms in _ENDS.items()]
    if table.find("item_c", ITEM_SYNONYMS["item_c"]) is not None:
        raise table.error("a truth has two items a row, not three. Give item,label or item_a,item_b,match.")
    column = _match_column(table, ends)
    note_unused(table, table.other_columns([*ends, *source_columns(table), column]))
    match, kept = _marks(table, column)
    ids = np.column_stack([table.ids(end) for end in ends])
    for side, end in enumerate(ends):
        table.refuse(kept & (ids[:, side] == ""), end, "needs an item. Fill it in, or remove the row.")
    tables = named_tables(table)
    ids = ids if tables is None else record_ids(tables, ids)
    # Only the answers will show whether 5 on the left is 5 on the right, so until then it is not.
    is_sided = tables is None and name_key(table.header[ends[0]]) in map(name_key, SIDED_IDS)
    records = record_ids(np.array(SIDES, object), ids) if is_sided else ids
    itself = kept & (records[:, 0] == records[:, 1])
    table.note_left_out(itself, "showing the same item twice")
    kept &= ~itself
    if not kept.any():
        raise table.error(" ".join(["there are no pairs to read.", *table.notes]))
    table, ids, match = table.take(kept), ids[kept], match[kept]
    note_lookalikes(table, pd.unique(ids.ravel()), "items")

    new = _first_mentions(table, records[kept], match)
    if match.all():
        table.notes.append(
            f"Read {counted(int(new.sum()), 'pair')} as the list of all matches. "
            "Items that a chain of them links match too, and no others do."
        )
    truth = pd.Series(
        match[new],
        pd.MultiIndex.from_arrays(list(ids[new].T), names=list(SIDES if is_sided else _ENDS)),
        name="match",
    )
    truth.attrs["notes"] = tuple(table.notes)
    return truth


def _match_column(table: Table, ends: list[int]) -> int | None:
    if (named := table.find("match", _MATCH)) is not None:
        return named
    # To ignore such a column would turn the pairs that do not match into matches.
    for column in table.other_columns(ends):
        if holds_marks(table, column) and AnswerTexts(*table.coded(column)).groups(2).any():
            raise table.error(
                "this may say which pairs match. If so, call it 'match'. If not, remove it.", column=column
            )
    return None


def _marks(table: Table, column: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows that match, and of those that say either way."""
    if column is None:
        return np.ones(len(table), bool), np.ones(len(table), bool)
    marks = AnswerTexts(*table.coded(column))
    blank = marks.are(Spelling.SKIPPED) | (marks.not_asked() & ~np.bool_(marks.zero_is_unclear))
    table.refuse(
        ~blank & ((marks.sizes() != 2) | marks.are(Spelling.ODD_LETTERS)),
        column,
        "does not say whether the pair matches. Write 1 or 0, or same or different.",
    )
    table.note_left_out(blank, "not marked as a match or as none")
    return marks.groups(2)[:, 1] == 0, ~blank


def _first_mentions(table: Table, ids: np.ndarray, match: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(ids.ravel())
    pair = pd.factorize(np.sort(codes.reshape(ids.shape), axis=1) @ [len(distinct), 1])[0]
    first = np.unique(pair, return_index=True)[1][pair]
    if (conflicts := np.flatnonzero(match != match[first])).size:
        row = conflicts[0]
        raise table.error(
            f"the pair {quoted(ids[row, 0])}, {quoted(ids[row, 1])} is marked otherwise in row "
            f"{table.rows[first[row]]}. Keep one of the rows.",
            row,
        )
    new: np.ndarray = first == np.arange(len(ids))
    table.note_left_out(~new, "repeating an earlier one")
    return new
