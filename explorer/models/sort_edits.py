"""What a user has done to a sort, as a project keeps it, and how it applies to the sorts as they are now."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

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
    categories: Sequence[str] | None = None
    left_out: Mapping[str, str] = field(default_factory=dict)
    kept: Mapping[str, str] = field(default_factory=dict)
    rules: Sequence[str] = ()
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    people: pd.DataFrame | None = None
    compare: Sequence[Any] = ()
    report: Mapping[str, Any] = field(default_factory=dict)

    def applied(self, answers: Answers) -> tuple[Answers, Selection]:
        """The answers with the table of people, and who counts. What fits other sorts than these is set aside."""
        if (piles := Piles.of(answers)) is None:
            return answers, Selection()
        with suppress(InputError):
            answers = with_people(answers, self.people)
        details = details_of(answers.people, piles.people)
        only = {column: _found(details, column, wanted) for column, wanted in self.only.items()}
        left_out, kept = (
            tuple(who for who, sort in decided.items() if fingerprint(piles, who) == sort)
            for decided in (self.left_out, self.kept)
        )
        lapsed = [*(who for who in self.left_out if who not in left_out), *(c for c in only if not only[c])]
        if lapsed:
            note = f"These sorts are not those that you chose among, so nobody is left out for: {listed(lapsed)}."
            answers = replace(answers, notes=(note, *answers.notes))
        filters = tuple((column, wanted) for column, wanted in only.items() if wanted)
        return answers, Selection(left_out, tuple(self.rules), kept, filters)

    def named(self, names: PileNames) -> PileNames:
        categories = names.categories if self.categories is None else tuple(self.categories)
        return replace(names, merged=self.pile_names, categories=categories)


def fingerprint(piles: Piles, person: str) -> str:
    """Of this person's piles, since the next file may have another p1. Empty if there is no such person."""
    sorts = [
        sorted(
            sorted(map(piles.items.__getitem__, (own == pile).nonzero()[0])) for pile in range(own.max() + 1)
        )
        for who, own in zip(piles.people, piles.labels, strict=True)
        if who == person
    ]
    return hashlib.sha256(repr(sorted(sorts)).encode()).hexdigest()[:16] if sorts else ""


def _found(details: pd.DataFrame, column: str, wanted: Sequence[str]) -> tuple[str, ...]:
    found = []
    for value in wanted:
        with suppress(InputError):
            members(details, column, [value])
            found.append(value)
    return tuple(found)
