"""How often each pair of items was put together, and the tree that follows from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from explorer.core import check_choice
from explorer.crowd.sorts.partition import cut
from explorer.crowd.sorts.piles import Piles
from explorer.data.answers import Answers

LINKAGES = ("average", "complete", "single")


@dataclass(frozen=True, eq=False)
class Similarity:
    """`share` is (items, items), from 0 to 1. Of `shown` answers about a pair, `together` joined it.

    Where `shown` is 0, the share is a guess. `together` is None for a matrix that gave only shares.
    """

    items: tuple[str, ...]
    share: np.ndarray
    shown: np.ndarray
    together: np.ndarray | None

    @classmethod
    def of_piles(cls, piles: Piles) -> "Similarity":
        return cls._of_counts(piles.items, piles.together(), piles.shown())

    @classmethod
    def of_answers(cls, answers: Answers) -> "Similarity":
        pairs, n = answers.pairs(), answers.n_items
        votes = pairs.same * 1.0
        if answers.shares is not None:
            votes = np.where(np.isnan(answers.shares[pairs.answer]), votes, answers.shares[pairs.answer])
        together, shown = (
            np.bincount(pairs.first * n + pairs.second, weights, n * n).reshape(n, n)
            for weights in (votes, None)
        )
        found = cls._of_counts(answers.items, together + together.T, shown + shown.T)
        return found if answers.shares is None else cls(found.items, found.share, found.shown, None)

    @classmethod
    def _of_counts(cls, items: tuple[str, ...], together: np.ndarray, shown: np.ndarray) -> "Similarity":
        overall = (together.sum() - together.trace()) / max(shown.sum() - shown.trace(), 1)
        share = np.where(shown > 0, together / np.maximum(shown, 1), overall)
        np.fill_diagonal(share, 1)
        return cls(items, share, shown.astype(int), together.round().astype(int))

    @property
    def unseen(self) -> np.ndarray:
        """A mask of the pairs that nobody saw."""
        return np.asarray((self.shown == 0) & ~np.eye(len(self.items), dtype=bool))

    def tree(self, linkage: str = "average") -> "Tree":
        distances = squareform(1 - self.share, checks=False)
        return Tree(hierarchy.linkage(distances, check_choice("The linkage", linkage, LINKAGES)), distances)


@dataclass(frozen=True, eq=False)
class Tree:
    """`merges` is a linkage matrix as in SciPy. Its heights are 1 - the share of people who join the branches."""

    merges: np.ndarray
    distances: np.ndarray

    @cached_property
    def order(self) -> np.ndarray:
        """The leaves, with each branch turned so that neighbours are as alike as they can be."""
        return np.asarray(hierarchy.leaves_list(hierarchy.optimal_leaf_ordering(self.merges, self.distances)))

    def cut(self, k: int) -> np.ndarray:
        return cut(self.merges, k)
