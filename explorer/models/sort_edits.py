"""What a user has done to a sort, as a project keeps it, and how it applies to the sorts as they are now."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.sorts.names import PileNames
from explorer.analysis.sorts.roster import Selection, details_of, with_people
from explorer.analysis.sorts.segments import members
from explorer.core import InputError
from explorer.crowd.sorts.piles import Piles
from explorer.data import Answers
from explorer.data.cells import listed


@dataclass(frozen=True, eq=False)
class SortEdits:
    """Each field is an entry of the fact `sort_edits`, as docs/projects.md describes it."""

    pile_names: Mapping[str, str] = field(default_factory=dict)
    categories: Mapping[str, bool] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    kept: Mapping[str, str] = field(default_factory=dict)
    rules: Sequence[str] = ()
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    people: pd.DataFrame | None = None
    described: Mapping[str, str] = field(default_factory=dict)
    compare: Sequence[Any] = ()
    report: Mapping[str, Any] = field(default_factory=dict)

    def applied(self, answers: Answers) -> tuple[Answers, Selection]:
        """The answers with the table of people, and who counts. What fits other sorts than these is set aside."""
        if (piles := Piles.of(answers)) is None:
            return answers, Selection()
        now, notes = fingerprints(piles, {*self.left_out, *self.kept, *self.described}), []
        unchanged = [now[who] == sort for who, sort in self.described.items() if who in now]
        if 2 * sum(unchanged) < len(unchanged):
            notes.append(
                "The table of people was given for other sorts. If it fits these too, load it again."
            )
        else:
            with suppress(InputError):
                answers = with_people(answers, self.people)
        left_out, kept = (
            tuple(who for who, sort in decided.items() if now.get(who) == sort)
            for decided in (self.left_out, self.kept)
        )
        if lapsed := [who for who in self.left_out if who not in left_out]:
            notes.append(
                f"These sorts are not those that you chose among, so nobody is left out for: {listed(lapsed)}."
            )
        details = details_of(answers.people, piles.people)
        only = {column: _found(details, column, wanted) for column, wanted in self.only.items()}
        if unfit := [column for column, wanted in only.items() if not wanted]:
            notes.append(f"A filter that fits nothing known about these people is off: {listed(unfit)}.")
        filters = tuple((column, wanted) for column, wanted in only.items() if wanted)
        selection = Selection(left_out, tuple(self.rules), kept, filters)
        return replace(answers, notes=(*notes, *answers.notes)) if notes else answers, selection

    def named(self, names: PileNames) -> PileNames:
        """Marks on spellings that these sorts do not have are set aside."""
        marks = dict.fromkeys(names.categories, True) | dict(self.categories)
        categories = tuple(each for each, is_given in marks.items() if is_given and each in names.name_of)
        return replace(names, merged=self.pile_names, categories=categories)


def fingerprints(piles: Piles, people: Collection[str]) -> dict[str, str]:
    """Of the piles of those of these people who sorted, since the next file may have another p1."""
    items, sorts = np.array(piles.items, object), defaultdict(list)
    for who, own in zip(piles.people, piles.labels, strict=True):
        if who in people:
            sorts[who].append(sorted(sorted(items[own == pile]) for pile in range(own.max() + 1)))
    return {who: hashlib.sha256(repr(sorted(own)).encode()).hexdigest()[:16] for who, own in sorts.items()}


def _found(details: pd.DataFrame, column: str, wanted: Sequence[str]) -> tuple[str, ...]:
    found = []
    for value in wanted:
        with suppress(InputError):
            members(details, column, [value])
            found.append(value)
    return tuple(found)
