"""Segments of the people, by what is known about them, and how two sets of people differ."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer.core import InputError, Progress
from explorer.crowd.sorts.camps import groups_of
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.segments import Difference, permutation_test
from explorer.crowd.sorts.similarity import Similarity
from explorer.data.cells import cell_text, listed, quoted
from explorer.data.random_streams import random_stream
from explorer.files.columns import plain_spelling

BLANK, REST = "(blank)", "Everybody else"
SIGNIFICANT = 0.05
_MOST_NUMBERS, _MOST_SEGMENTS = 7, 30
"""A scale of up to seven steps stays as it is."""
_BOUND = re.compile(r"(?P<side>up to|over) (?P<number>-?\d+(?:\.\d+)?)")


@dataclass(frozen=True, eq=False, repr=False)
class SegmentComparison:
    """What `SortAnalysis.compare` finds.

    Parameters
    ----------
    column : str
        The column about people that makes the segments.
    titles : two str
    side : ndarray
        For each person who counts, 0 or 1 for the segment, or -1 for neither.
    similarities, labels : two of each
        Each segment's own matrix and groups.
    difference : Difference
        What the permutations show, for the whole and for each pair of items.
    """

    column: str
    titles: tuple[str, str]
    side: np.ndarray
    similarities: tuple[Similarity, ...]
    labels: tuple[np.ndarray, ...]
    difference: Difference

    @property
    def p_value(self) -> float:
        """The share of random splits of these people that differ at least as much."""
        return self.difference.p_value

    @property
    def verdict(self) -> str:
        one, other = (f"{title} ({(self.side == at).sum():,})" for at, title in enumerate(self.titles))
        who, p = f"By “{self.column}”, {one} and {other}", f"p = {self.p_value:.3f}"
        if self.p_value <= SIGNIFICANT:
            return f"{who} sort differently, by more than chance ({p})."
        return f"{who} differ no more than chance could explain ({p}). A small difference could be missed."

    def __repr__(self) -> str:
        return f"<SegmentComparison: {self.verdict}>"


def segments(values: pd.Series) -> pd.Series:
    """Each person's segment: the value in its usual spelling. Numbers of many values are cut at the median."""
    filled = values[values != ""]
    numbers = _numbers(filled)
    if numbers.nunique() > _MOST_NUMBERS:
        middle = numbers[(numbers <= numbers.median()) & (numbers < numbers.max())].max()
        filled = filled.mask(numbers <= middle, f"up to {middle:.10g}")
        filled = filled.mask(numbers > middle, f"over {middle:.10g}")
    usual = filled.groupby(filled.map(plain_spelling)).transform(lambda own: own.mode().iloc[0])
    return usual.reindex(values.index, fill_value=BLANK).astype(object)


def segment_sizes(people: pd.DataFrame) -> dict[str, dict[str, int]]:
    """For the columns that make segments, unlike names or comments: how many people each has, the largest first."""
    sizes = {str(name): segments(people[name]).value_counts(sort=False) for name in people}
    return {
        name: counts.sort_values(ascending=False, kind="stable").to_dict()  # type: ignore[misc]
        for name, counts in sizes.items()
        if 1 < len(counts) <= _MOST_SEGMENTS and counts.drop(BLANK, errors="ignore").max() > 1
    }


def as_texts(values: object) -> tuple[str, ...]:
    """One value, or several."""
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return tuple(map(cell_text, several))


def members(people: pd.DataFrame, column: str, wanted: Iterable[str]) -> np.ndarray:
    """A mask of the people in any of these segments, or with any of these values. "over 40" is a segment too."""
    if column not in people:
        known = f"There are {listed(list(people.columns), 12)}." if people.size else "There are none."
        raise InputError(f"No column about people is called {quoted(str(column))}. {known}")
    own, found = segments(people[column]), np.zeros(len(people), bool)
    spellings = np.array([each.map(plain_spelling).to_numpy() for each in (own, people[column])])
    for value in wanted:
        has_it = (spellings == plain_spelling(value)).any(axis=0)
        if bound := _BOUND.fullmatch(value):  # it still holds when more people have moved the median
            side = np.less_equal if bound["side"] == "up to" else np.greater
            has_it |= side(_numbers(people[column]).to_numpy(float), float(bound["number"]))
        if not has_it.any():
            raise InputError(
                f"Nobody has {quoted(value)} under {quoted(column)}. There are {listed(list(own.unique()), 12)}."
            )
        found |= has_it
    return found


def _numbers(values: pd.Series) -> pd.Series:
    return pd.to_numeric(values.str.replace(",", "."), errors="coerce")


def compare(
    piles: Piles, column: str, titles: tuple[str, str], masks: np.ndarray, seed: int, progress: Progress
) -> SegmentComparison:
    """`masks` is (2, people)."""
    if masks.all(axis=0).any():
        raise InputError("Some people are in both segments. Choose two that do not overlap.")
    for title, size in zip(titles, masks.sum(axis=1), strict=True):
        if size < 2:
            raise InputError(f"A segment needs two people who count, and {quoted(title)} has {size}.")
    either = masks.any(axis=0)
    difference = permutation_test(
        piles.take(either), masks[1][either], random_stream(seed, "segments"), progress
    )
    side = np.where(either, masks[1] * 1, -1)
    return SegmentComparison(column, titles, side, *groups_of(piles, masks), difference)
