"""Everybody who sorted, and who of them counts."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.sorts.segments import members, segment_sizes
from explorer.analysis.sorts.times import time_in
from explorer.core import InputError, check_choice
from explorer.crowd.sorts.people import agreement_with_nearest, sample_people
from explorer.crowd.sorts.piles import Piles
from explorer.data import Answers, QuestionKind
from explorer.data.cells import listed
from explorer.data.people import combined
from explorer.data.random_streams import random_stream

RULES = {
    "unfinished": "sorted under 90% of the items that the most thorough person did",
    "too fast": "took under a third of the median time for an item",
    "one pile": "put all items in one pile, or each in its own",
    "far from everyone": "agrees with the most similar person under a third as well as the median person does",
}
BY_HAND, FILTERED = "by hand", "outside the filter"


@dataclass(frozen=True)
class Selection:
    """Whom to leave out by id, and by the RULES unless they are in `keep`. `only` has (column, segments)."""

    leave_out: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    only: tuple[tuple[str, tuple[str, ...]], ...] = ()


class Roster:
    """Its arrays and tables have a row for each sort in `everybody`.

    The rules judge each person against everybody, so that to leave one out never changes what they say of another.
    """

    def __init__(self, answers: Answers, everybody: Piles, selection: Selection, seed: int) -> None:
        self._answers, self.everybody, self.selection = answers, everybody, selection
        self.details = details_of(answers.people, everybody.people)
        self.items_sorted: np.ndarray = everybody.sorted_items.sum(axis=1).astype(int)
        self.nearest = agreement_with_nearest(
            everybody, sample_people(everybody, random_stream(seed, "people"))
        )
        if unknown := sorted({*selection.leave_out, *selection.keep} - {*everybody.people}):
            raise InputError(
                f"Nobody is called {listed(unknown)}. The people are {listed([*everybody.people])}."
            )
        ids, self.reasons = pd.Index(everybody.people), np.full(len(everybody), "", object)
        for rule in reversed(selection.rules):
            breaks_it = self.flags[check_choice("A rule", rule, RULES)]
            self.reasons[breaks_it & ~ids.isin(selection.keep)] = rule
        self.reasons[ids.isin(selection.leave_out)] = BY_HAND
        for column, wanted in selection.only:
            self.reasons[~members(self.details, column, wanted)] = FILTERED
        self.counts: np.ndarray = self.reasons == ""
        if not self.counts.any():
            raise InputError(f"Nobody is left to count. {self.summary}")

    @property
    def left_out(self) -> int:
        return int((~self.counts).sum())

    @property
    def summary(self) -> str:
        """Who was left out and why, without ids. Empty if everybody counts."""
        if not self.left_out:
            return ""
        reasons = Counter(self.reasons[~self.counts])
        words = ", ".join(f"{count:,} {'with ' * (why == 'one pile')}{why}" for why, count in reasons.items())
        kept = "; ".join(f"{column}: {' or '.join(wanted)}" for column, wanted in self.selection.only)
        text = f"Left out {self.left_out:,} of {len(self.counts):,} people: {words}."
        return f"{text} The filter keeps {kept}." if kept else text

    def title(self, rule: str) -> str:
        """With how many break it."""
        is_blind = rule == "too fast" and np.isnan(self.time_taken).all()
        return f"{rule.capitalize()} ({'no times known' if is_blind else f'{self.flags[rule].sum():,}'})"

    @cached_property
    def segments(self) -> dict[str, dict[str, int]]:
        return segment_sizes(self.details)

    @cached_property
    def time_taken(self) -> np.ndarray:
        """For an item, as a multiple of the median. NaN if it is not known."""
        answers = self._answers
        timed = answers.seconds is not None and answers.is_kind(QuestionKind.SORT).all()
        each = pd.Series(answers.seconds if timed else time_in(self.details), dtype=float) / self.items_sorted
        each = each.where(each >= 0)
        return (each / each.dropna().median()).to_numpy()

    @cached_property
    def flags(self) -> dict[str, np.ndarray]:
        """For each of the RULES, a mask of those who break it."""
        items, piles = self.items_sorted, self.everybody.pile_counts
        return {
            "unfinished": items < 0.9 * items.max(),
            "too fast": self.time_taken < 1 / 3,
            "one pile": (piles == 1) | (piles == items),
            "far from everyone": self.nearest < pd.Series(self.nearest).dropna().median() / 3,
        }


def with_people(answers: Answers, people: pd.DataFrame | None) -> Answers:
    """With the columns of a file about people too."""
    if people is None:
        return answers
    if not people.index.isin(answers.worker_ids).any():
        raise InputError(
            f"The table of people has none of those who sorted. It has {listed([*people.index], 3)}, "
            f"and the sorts have {listed([*answers.worker_ids], 3) or 'no ids'}."
        )
    notes = list(answers.notes)
    if missing := [who for who in answers.worker_ids if who not in people.index]:
        notes.append(f"The table of people lacks {len(missing):,} of those who sorted: {listed(missing)}.")
        if spare := people.index.difference([*answers.worker_ids]).tolist():
            notes.append(f"It has {len(spare):,} who did not sort: {listed(spare)}.")
    return replace(answers, people=combined([answers.people, people]), notes=tuple(notes))


def details_of(people: pd.DataFrame | None, ids: tuple[str, ...]) -> pd.DataFrame:
    """A row for each id, numbered from 0."""
    known = pd.DataFrame() if people is None else people
    return known.reindex(ids, fill_value="").reset_index(drop=True)
