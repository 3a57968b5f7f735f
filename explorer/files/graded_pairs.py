"""A column of ratings, similarities, distances or match probabilities, as shares from 0 to 1."""

import numpy as np

from explorer.data import grades
from explorer.data.cells import quoted
from explorer.data.groupings import AnswerTexts, Spelling
from explorer.data.header import name_key
from explorer.files.similarity import cell_numbers
from explorer.files.table import Table

_HIGHER_BY_NAME = {name_key(name): higher for name, higher in grades.GRADE_NAMES.items()}


def grade_column(table: Table) -> int | None:
    return next((at for name in grades.GRADE_NAMES if (at := table.find(name)) is not None), None)


def grades_in(table: Table, column: int, name: str, higher: str | None) -> np.ndarray | None:
    """Each row's number, NaN if it was skipped; or None if the column, once called `name`, holds plain answers."""
    codes, texts = table.coded(column)
    numbers = cell_numbers(texts)
    numbers[AnswerTexts(np.arange(len(texts)), texts).are(Spelling.SKIPPED)] = np.nan
    others = np.sum(np.isfinite(numbers) & ~np.isin(numbers, (-1, 0, 1)))
    # Unless grades were announced, one other number among 1 and 0 is a slip, or a code for "no answer".
    needed = 1 if higher or name_key(name) in _HIGHER_BY_NAME else 2
    if others < needed and _HIGHER_BY_NAME.get(name_key(name)) != grades.APART:
        return None
    if np.isinf(numbers)[codes].mean() > 0.5:
        return None
    table.refuse(np.isinf(numbers)[codes], column, "is not a number, as the other grades are. Correct it.")
    return np.asarray(numbers[codes])


def as_shares(
    table: Table, name: str, pairs: np.ndarray, values: np.ndarray, higher: str | None
) -> np.ndarray:
    higher, why = higher or _HIGHER_BY_NAME.get(name_key(name)), ""
    if higher is None:
        if abs(lead := grades.transitivity(pairs, values)) < grades.BEYOND_DOUBT:
            raise grades.which_way(f"{table.name}: the numbers in column {quoted(name)}")
        higher, why = grades.ALIKE if lead > 0 else grades.APART, " Only that way do they form groups."
    low, high = grades.scale_ends(values)
    if name_key(name) in map(name_key, grades.PROBABILITY_NAMES) and low >= 0:
        low, high = 0, 1 if values.max() <= 1 else max(high, 100)
    unlike, alike = (low, high) if higher == grades.ALIKE else (high, low)
    table.notes.append(
        f"Read {quoted(name)} as grades from {unlike:g} (least alike) to {alike:g} (most alike).{why}"
    )
    return np.asarray(((values - unlike) / (alike - unlike)).round(9).clip(0, 1))
