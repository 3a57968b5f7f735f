"""How people's sorts agree with each other."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from explorer.crowd.sorts.piles import Piles, adjusted_rand, pairs_of

MOST_COMPARED = 300
"""With more people, comparisons of each with each use a random sample of this many."""
_SHUFFLES = 19


def sample_people(piles: Piles, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.permutation(len(piles))[:MOST_COMPARED])


def agreement_between(one: Piles, other: Piles) -> np.ndarray:
    """The adjusted Rand index of each person in `one` with each in `other`, over the items that both sorted."""

    def by_person(piles: Piles, of_piles: np.ndarray | sparse.csr_array) -> np.ndarray:
        rows = np.arange(len(piles.owner))
        summed = (
            sparse.csr_array((np.ones(len(rows)), (piles.owner, rows)), (len(piles), len(rows))) @ of_piles
        )
        return np.asarray(summed.toarray() if sparse.issparse(summed) else summed)

    shared = other.members @ one.members.T
    shared.data = pairs_of(shared.data)
    return adjusted_rand(
        by_person(one, by_person(other, shared).T),
        by_person(one, pairs_of(one.members @ other.sorted_items.T)),
        by_person(other, pairs_of(other.members @ one.sorted_items.T)).T,
        pairs_of(one.sorted_items @ other.sorted_items.T),
    )


def agreement_with_others(piles: Piles, others: np.ndarray) -> np.ndarray:
    """Each person's mean ARI with the people at these positions, leaving out themselves. NaN if there is nobody."""
    return np.concatenate([ari.mean(axis=1).filled(np.nan) for ari, _ in _against(piles, others)])


def agreement_with_nearest(piles: Piles, others: np.ndarray) -> np.ndarray:
    """Each person's highest ARI with one of them who sorted half of the same items. On a few, anyone agrees."""
    return np.concatenate(
        [
            np.ma.masked_where(shared < 0.5, ari).max(axis=1).filled(np.nan)
            for ari, shared in _against(piles, others)
        ]
    )


def _against(piles: Piles, others: np.ndarray) -> Iterator[tuple[np.ma.MaskedArray, np.ndarray]]:
    """For a block of people at a time: their ARI with each other one, and the share of their items that both sorted."""
    panel = piles.take(others)
    for block in np.array_split(np.arange(len(piles)), len(piles) // MOST_COMPARED + 1):
        part = piles.take(block)
        shared = part.sorted_items @ panel.sorted_items.T
        ari = np.ma.masked_where((block[:, None] == others) | (shared < 2), agreement_between(part, panel))
        yield ari, shared / part.sorted_items.sum(axis=1, keepdims=True)


def agree_beyond_chance(piles: Piles, rng: np.random.Generator) -> bool:
    """A permutation test: do people join the same pairs clearly more than if each one's items were shuffled?"""
    sample = piles.take(sample_people(piles, rng))
    expected = sample.shown(sample.pairs_joined / np.maximum(sample.pairs_seen, 1))

    def concordance(labels: np.ndarray) -> float:
        return float((np.triu(replace(sample, labels=labels).together() - expected, 1) ** 2).sum())

    def shuffled() -> np.ndarray:
        labels, seen = sample.labels.copy(), sample.labels >= 0
        people = np.nonzero(seen)[0]
        labels[seen] = labels[seen][np.lexsort((rng.random(len(people)), people))]
        return labels

    by_chance = [concordance(shuffled()) for _ in range(_SHUFFLES)]
    bar = max(*by_chance, float(np.mean(by_chance) + 3 * np.std(by_chance)))
    return concordance(sample.labels) > bar * (1 + 1e-9)
