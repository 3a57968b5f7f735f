"""The known answers to control questions, in a table with one row for each answer."""

import numpy as np

from explorer.core import counted
from explorer.data.answers import EMPTY
from explorer.data.cells import quoted
from explorer.data.groupings import AnswerTexts, Spelling, meaning
from explorer.data.header import name_key
from explorer.files.table import Table

GOLD_NAMES = ("gold answer", "golden answer", "control answer")


def gold_groups(table: Table, column: int, queries: np.ndarray) -> np.ndarray | None:
    """`Answers.gold` for the rows' `queries`. A column that may hold something else is left out, with a note."""
    gold, name = AnswerTexts(*table.coded(column)), quoted(table.header[column])
    known = ~gold.are(Spelling.SKIPPED) & ~gold.not_asked()
    if not known.any():
        return None
    misfits = known & ((gold.sizes() != (queries != EMPTY).sum(axis=1)) | gold.are(Spelling.ODD_LETTERS))
    groups = np.where(known[:, None], gold.groups(queries.shape[1]), EMPTY)
    if misfits.any():
        row = misfits.argmax()
        table.notes.append(
            f"Did not use {name} as gold answers: {quoted(table.text(column)[row])} in row {table.rows[row]} "
            "is not an answer about that row's items."
        )
        return None
    if name_key(table.header[column]) == "gold" and _may_be_flags(table.text(column)[known], known, groups):
        table.notes.append(
            f"Did not use {name}, which may only mark the control questions. "
            "If it holds their right answers, call it 'gold_answer'."
        )
        return None
    table.notes.append(
        f"Read {counted(int(known.sum()), 'gold answer')}. The likelihood method rates the workers by them."
    )
    return groups


def _may_be_flags(texts: np.ndarray, known: np.ndarray, groups: np.ndarray) -> bool:
    """Yes or no in every row, or yes and blanks, is also how people mark which questions are gold."""
    says_same = any(
        meaning(text).spelling is Spelling.LETTERS or text.casefold().startswith(("same", "diff", "match"))
        for text in set(texts)
    )
    return not says_same and bool(known.all() or not groups[known].any())
