"""The names that people gave their piles, merged across case and spelling."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse

from explorer.crowd.sorts.piles import Piles

_SHORTEST_WITH_TYPO, _LETTERS_A_TYPO = 4, 8
_ALIKE_CONTENTS = 0.5
"""The least cosine between the items under two spellings. It keeps "shirts" apart from "skirts"."""
_LEAST_OVERLAP = 0.25
"""A pile lends its name to the group that it overlaps most, if their Jaccard index is at least this."""
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True, eq=False)
class PileNames:
    """`uses` has a row for each name on a pile: `pile`, `person`, the `spelling` used, and the merged `name`."""

    piles: Piles
    uses: pd.DataFrame

    @classmethod
    def of(cls, piles: Piles) -> "PileNames":
        filled = np.flatnonzero(np.diff(piles.members.indptr))
        written = piles.names[piles.owner[filled], piles.members.indices[piles.members.indptr[filled]]]
        # Sensory panels describe a pile by several words: "sweet; fruity".
        uses = pd.DataFrame(
            [
                (pile, " ".join(part.split()))
                for pile, text in zip(filled, written, strict=True)
                for part in text.split(";")
            ],
            columns=["pile", "spelling"],
        )
        uses = uses[uses["spelling"] != ""].astype({"pile": int})
        keys = uses["spelling"].map({text: _key(text) for text in uses["spelling"].unique()})
        keys = keys.map(_merged_spellings(keys, uses["pile"].to_numpy(), piles))
        usual = uses.groupby(keys)["spelling"].transform(lambda own: own.value_counts().sort_index().idxmax())
        uses = uses.assign(name=usual, person=piles.owner[uses["pile"]]).drop_duplicates(["pile", "name"])
        return cls(piles, uses)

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


def _key(text: str) -> str:
    """Without case, accents, punctuation, and the order of words."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    spaced = "".join(" " if unicodedata.category(letter)[0] == "P" else letter for letter in plain)
    return " ".join(sorted(set(spaced.split()) - {"and"})) or plain


def _merged_spellings(keys: pd.Series, pile: np.ndarray, piles: Piles) -> dict[str, str]:
    """A key joins a more common one that is a typo or a plural away, if much the same items went under both."""
    common_first = keys.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    codes = common_first.get_indexer(pd.Index(keys))
    contents = (
        sparse.csr_array((np.ones(len(pile)), (codes, pile)), (len(common_first), len(piles.owner)))
        @ piles.members
    )
    profiles = contents.astype(np.float32).toarray()
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    merged: dict[str, str] = {}
    kept: dict[int, str] = {}
    for row, key in enumerate(common_first):
        typos = 1 + len(key) // _LETTERS_A_TYPO
        near = process.extract(key, kept, scorer=OSA.distance, score_cutoff=typos, limit=None)
        alike = (
            other
            for other, _, other_row in near
            if max(len(key), len(other)) >= _SHORTEST_WITH_TYPO
            and re.findall(r"\d+", key) == re.findall(r"\d+", other)
            and profiles[row] @ profiles[other_row] >= _ALIKE_CONTENTS
        )
        merged[key] = next(alike, key)
        if merged[key] == key:
            kept[row] = key
    return merged
