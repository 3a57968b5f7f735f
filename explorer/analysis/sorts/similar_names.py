"""Pile names that may mean the same. They are only suggested: "Sea animals" is two letters from "Real animals"."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse

from explorer.crowd.sorts.piles import Piles

SAME_WORDS, SPELLING, SAME_ITEMS = "same words", "similar spelling", "same items"
_MOST_NAMES = 2_000
_ALIKE_LETTERS, _ALIKE_CONTENTS, _SAME_CONTENTS = 0.65, 0.5, 0.85
"""The share of letters that need no edit, and cosines between the items under two names."""
_ACCENTS = re.compile("[\u0300-\u036f]")


def similar_names(uses: pd.DataFrame, piles: Piles, categories: Sequence[str]) -> pd.DataFrame:
    """`name,into,why`: for each name its best match among the categories and the more common names, surest first."""
    counts = uses["name"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    names = np.array(sorted(counts.index, key=lambda name: name not in categories)[:_MOST_NAMES], object)
    row = pd.Index(names).get_indexer(pd.Index(uses["name"]))
    uses, row = uses[row >= 0], row[row >= 0]

    def by_name(column: str, count: int) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(row)), (row, uses[column])), (len(names), count))

    contents = (by_name("pile", len(piles.owner)) @ piles.members).toarray()
    contents /= np.linalg.norm(contents, axis=1, keepdims=True)
    cosine, words = contents @ contents.T, [_words(name) for name in names]
    letters = process.cdist(words, words, scorer=OSA.normalized_similarity)
    is_spelling = (letters >= _ALIKE_LETTERS) & (cosine >= _ALIKE_CONTENTS)
    for one, other in np.argwhere(np.tril(is_spelling, -1)):
        is_spelling[one, other] = _rest_is_alike(words[one].split(), words[other].split())
    rank = np.select([letters == 1, is_spelling, cosine >= _SAME_CONTENTS], [3, 2, 1])
    # Someone who used both names meant two things.
    users = by_name("person", len(piles))
    rank = np.tril(rank * ((users @ users.T).toarray() == 0), -1)
    rank[: np.isin(names, categories).sum()] = 0
    best, why = rank.argmax(axis=1), rank.max(axis=1)
    reasons = np.array(["", SAME_ITEMS, SPELLING, SAME_WORDS], object)
    table = pd.DataFrame({"name": names, "into": names[best], "why": reasons[why]})
    return table.iloc[np.argsort(-why, kind="stable")[: np.count_nonzero(why)]].reset_index(drop=True)


def _rest_is_alike(one: list[str], other: list[str]) -> bool:
    """A long word that both have, such as "animals", makes any two names look alike."""
    rests = (
        "".join(word for word in own if word not in theirs) for own, theirs in ((one, other), (other, one))
    )
    return bool(OSA.normalized_similarity(*rests) >= _ALIKE_LETTERS)


def _words(text: str) -> str:
    """Without case, accents, punctuation, "and", and the order of words."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    spaced = "".join(" " if unicodedata.category(letter)[0] == "P" else letter for letter in plain)
    return " ".join(sorted(set(spaced.split()) - {"and"})) or plain
