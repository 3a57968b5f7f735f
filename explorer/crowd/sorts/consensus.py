"""The consensus: the partition with the highest mean adjusted Rand index (ARI) to people's own sorts."""

from typing import Any, Protocol

import numpy as np

from explorer.crowd.clustering import largest_first
from explorer.crowd.sorts.partition import moved
from explorer.crowd.sorts.piles import Piles, adjusted_rand, rand_terms
from explorer.crowd.sorts.similarity import Similarity, Tree

_CUTS_TRIED, _CUTS_IMPROVED = 60, 3


class Objective(Protocol):
    def value(self, labels: np.ndarray) -> float: ...

    def gains(self, labels: np.ndarray) -> np.ndarray:
        """(items, items): to first order, what joining each pair adds to the value near these labels."""
        ...


def gain_terms(
    both: np.ndarray, joined: np.ndarray, theirs: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The derivative of the ARI: joining a pair earns `reward` if the person joined it too, and always `cost`s."""
    reward, density = 1 / np.maximum(rand_terms(joined, theirs, pairs)[1], 1), theirs / np.maximum(pairs, 1)
    return reward, reward * (density + adjusted_rand(both, joined, theirs, pairs) * (0.5 - density))


class MeanAgreement:
    """Each person counts once, however many pairs their piles hold."""

    def __init__(self, piles: Piles) -> None:
        self._piles = piles

    def value(self, labels: np.ndarray) -> float:
        return float(self._piles.agreement(labels).mean())

    def terms(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return gain_terms(*self._piles.overlap(labels), self._piles.pairs_joined, self._piles.pairs_seen)

    def gains(self, labels: np.ndarray) -> np.ndarray:
        reward, cost = self.terms(labels)
        return np.asarray(self._piles.together(reward) - self._piles.shown(cost))


class MatrixAgreement:
    """Without the people, the ARI to an average one, who joins each pair as often as the matrix says."""

    def __init__(self, similarity: Similarity) -> None:
        self._seen = (similarity.shown > 0) & ~np.eye(len(similarity.items), dtype=bool)
        self._share = similarity.share * self._seen

    def _counts(self, labels: np.ndarray) -> list[Any]:
        joined = labels[:, None] == labels
        return [part.sum() / 2 for part in (self._share[joined], self._seen[joined], self._share, self._seen)]

    def value(self, labels: np.ndarray) -> float:
        return float(adjusted_rand(*self._counts(labels)))

    def gains(self, labels: np.ndarray) -> np.ndarray:
        reward, cost = gain_terms(*self._counts(labels))
        return np.asarray(reward * self._share - cost * self._seen)


def consensus(objective: Objective, tree: Tree, k: int | None) -> np.ndarray:
    """Cut the tree into k branches, or where the objective is highest, and move items while it rises."""
    n = len(tree.merges) + 1
    counts = [min(k, n)] if k else _counts_to_try(n)
    cuts = sorted(map(tree.cut, counts), key=objective.value, reverse=True)[:_CUTS_IMPROVED]
    return largest_first(max((_improved(objective, labels) for labels in cuts), key=objective.value))


def _counts_to_try(n: int) -> list[int]:
    beyond = np.geomspace(min(_CUTS_TRIED, n), n, _CUTS_TRIED // 2).round().astype(int)
    return sorted({*range(1, min(_CUTS_TRIED, n)), *beyond.tolist()})


def _improved(objective: Objective, labels: np.ndarray) -> np.ndarray:
    value = objective.value(labels)
    while True:
        proposal = moved(objective.gains(labels), labels, keep_count=True)
        if (reached := objective.value(proposal)) <= value + 1e-12:
            return labels
        labels, value = proposal, reached
