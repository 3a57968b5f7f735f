"""The names that people gave their piles, as the user has merged them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.analysis.cluster_names import MAX_NAME_LENGTH
from explorer.analysis.sorts.similar_names import similar_names
from explorer.core import InputError
from explorer.crowd.sorts.piles import Piles
from explorer.data.cells import listed
from explorer.files.columns import plain_spelling

_LEAST_OVERLAP = 0.25
"""A pile lends its name to the group that it overlaps most, if their Jaccard index is at least this."""


@dataclass(frozen=True, eq=False)
class PileNames:
    """`written` has a row for each name on a pile: `pile`, `person` and the `spelling` used.

    `merged` is the name that the user gave to a spelling. `categories` are the names that the study offered.
    """

    piles: Piles
    written: pd.DataFrame
    categories: tuple[str, ...] = ()
    merged: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, piles: Piles, categories: Sequence[str] = ()) -> "PileNames":
        filled = np.flatnonzero(np.diff(piles.members.indptr))
        texts = piles.names[piles.owner[filled], piles.members.indices[piles.members.indptr[filled]]]
        # Sensory panels describe a pile by several words: "sweet; fruity".
        written = pd.DataFrame(
            [
                (pile, " ".join(part.split()))
                for pile, text in zip(filled, texts, strict=True)
                for part in ([text] if text in categories else text.split(";"))
            ],
            columns=["pile", "spelling"],
        )
        written = written[written["spelling"] != ""].astype({"pile": int})
        given = tuple(" ".join(name.split()) for name in categories)
        return cls(piles, written.assign(person=piles.owner[written["pile"]]), given)

    @cached_property
    def name_of(self) -> dict[str, str]:
        """By spelling, the most common first. Only letter case, spaces and a final period are merged unasked.

        An accent, a hyphen, one letter or the order of two words can make another name.
        """
        counts = (
            self.written["spelling"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        )
        spellings = dict.fromkeys([*counts.index, *self.categories])
        settled = {name: name for name in self.categories} | dict(self.merged)
        usual: dict[str, str] = {}
        for spelling in sorted(spellings | dict.fromkeys(settled), key=lambda each: each not in settled):
            usual.setdefault(plain_spelling(spelling), settled.get(spelling, spelling))
        return {each: settled.get(each) or usual[plain_spelling(each)] for each in spellings}

    @cached_property
    def uses(self) -> pd.DataFrame:
        """`written` with the `name` of each spelling, once for a pile."""
        return self.written.assign(name=self.written["spelling"].map(self.name_of)).drop_duplicates(
            ["pile", "name"]
        )

    @cached_property
    def given(self) -> list[str]:
        """The categories, under their names."""
        return list(dict.fromkeys(self.name_of[category] for category in self.categories))

    @cached_property
    def suggestions(self) -> pd.DataFrame:
        return similar_names(self.uses, self.piles, self.given)

    def spellings(self, names: Iterable[str]) -> list[str]:
        """All that go under these names, or under the names of these spellings."""
        names, known = list(names), set(self.name_of.values())
        if unknown := [name for name in names if name not in known and name not in self.name_of]:
            raise InputError(f"No pile is called {listed(unknown)}.")
        wanted = {name if name in known else self.name_of[name] for name in names}
        return [spelling for spelling, name in self.name_of.items() if name in wanted]

    def merge(self, names: Iterable[str], into: str = "") -> "PileNames":
        """Without `into`, they keep the name of a category among them, or else of the most common spelling."""
        if not (spellings := self.spellings(names)):
            raise InputError("Choose the names to merge.")
        kept = self.name_of[min(spellings, key=lambda spelling: spelling not in self.categories)]
        name = " ".join(into.split())[:MAX_NAME_LENGTH] or kept
        if into:  # a name that is typed as another one is spelled joins it
            spellings += [
                each for each, own in self.name_of.items() if plain_spelling(own) == plain_spelling(name)
            ]
        return replace(self, merged={**self.merged, **dict.fromkeys(spellings, name)})

    def part(self, spelling: str) -> "PileNames":
        """Make one spelling a name of its own."""
        if spelling not in self.name_of:
            raise InputError(f"Nobody wrote {listed([spelling])}.")
        name = self.name_of[spelling]
        rest = [other for other in self.spellings([name]) if other != spelling]
        stay = dict.fromkeys(rest, rest[0] if name == spelling else name)
        return replace(self, merged={**self.merged, **stay, spelling: spelling})

    def among(self, people: np.ndarray) -> "PileNames":
        """The names of the people in this mask, spelled as among all."""
        return replace(self, written=self.written[people[self.written["person"]]], merged=self.name_of)

    def for_groups(self, labels: np.ndarray) -> pd.DataFrame:
        """`label,name,people,fit`, best first. `fit` sums the Jaccard indices of the named piles with the group."""
        members = self.piles.members[self.uses["pile"].to_numpy()]
        groups = np.eye(labels.max() + 1)[labels]
        shared, seen = members @ groups, (self.piles.sorted_items @ groups)[self.uses["person"]]
        jaccard = shared / (members.sum(axis=1)[:, None] + seen - shared)
        lent = self.uses.assign(label=jaccard.argmax(axis=1), fit=jaccard.max(axis=1))
        by_name = lent[lent["fit"] >= _LEAST_OVERLAP].groupby(["label", "name"], as_index=False)
        totals = by_name.agg(people=("person", "nunique"), fit=("fit", "sum"))
        return totals.sort_values(["fit", "name"], ascending=[False, True], ignore_index=True)

    @cached_property
    def placements(self) -> pd.DataFrame:
        """`name,item,people`: how many people put the item under the name, most first."""
        entries = self.piles.members[self.uses["pile"].to_numpy()].tocoo()
        codes, names = pd.factorize(self.uses["name"])
        counts = sparse.csr_array(
            (entries.data, (codes[entries.row], entries.col)), (len(names), self.piles.n_items)
        ).tocoo()
        table = {
            "name": names[counts.row],
            "item": np.array(self.piles.items, object)[counts.col],
            "people": counts.data.astype(int),
        }
        return pd.DataFrame(table).sort_values("people", ascending=False, kind="stable", ignore_index=True)

    def grid(self, names: Sequence[str]) -> np.ndarray:
        """(items, names + 1): of those who sorted an item, the share who put it under each name, and under none."""
        column = pd.Index(names).get_indexer(pd.Index(self.uses["name"]))
        piles = self.uses["pile"].to_numpy()[column >= 0]
        others = np.setdiff1d(np.arange(len(self.piles.owner)), piles)
        cells = np.r_[piles, others], np.r_[column[column >= 0], np.full(len(others), len(names))]
        under = sparse.csr_array((np.ones(len(cells[0])), cells), (len(self.piles.owner), len(names) + 1))
        return np.asarray(
            (self.piles.members.T @ under).toarray() / self.piles.sorted_items.sum(axis=0)[:, None]
        )


def suggested(candidates: pd.DataFrame, chosen: Mapping[int, str]) -> dict[int, str]:
    """The `chosen` names, and for each other group its best name from `for_groups` that is still free."""
    names = dict(chosen)
    for label, name in zip(candidates["label"], candidates["name"], strict=True):
        if (
            label not in names
            and not name.isdecimal()
            and name.casefold() not in map(str.casefold, names.values())
        ):
            names[int(label)] = name
    return names
