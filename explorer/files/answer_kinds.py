"""The columns `kind` and `share`, with which `write_answers` keeps forced choices and similarities."""

import numpy as np

from explorer.data.answers import QuestionKind
from explorer.files.similarity import cell_numbers
from explorer.files.table import Table

_KINDS = {"": QuestionKind.GROUPING} | {kind.name.lower(): kind for kind in QuestionKind}


def kind_column(table: Table) -> int | None:
    """Other people's files have a column `kind` too, so its cells must be ours."""
    if "kind" not in table.header:
        return None
    column = table.header.index("kind")
    texts = set(table.coded(column)[1])
    return column if any(texts) and texts <= _KINDS.keys() else None


def question_kinds(table: Table, column: int) -> np.ndarray:
    codes, texts = table.coded(column)
    return np.array([_KINDS[text] for text in texts])[codes]


def share_column(table: Table) -> int | None:
    """A share is ours if it stands beside a pair's answer, and agrees with it."""
    if not {"share", "answer"} <= set(table.header):
        return None
    column = table.header.index("share")
    codes, texts = table.coded(column)
    shares = cell_numbers(texts)[codes]
    given = ~np.isnan(shares)
    answers = table.text(table.header.index("answer"))[given]
    fits = (answers == np.where(shares[given] > 0.5, "same", "different")) & (
        np.abs(shares[given] - 0.5) <= 0.5
    )
    return column if given.any() and fits.all() else None
