"""Are there two camps of people who sort differently?"""

from dataclasses import dataclass

import numpy as np

from explorer.crowd.sorts.consensus import MeanAgreement, consensus
from explorer.crowd.sorts.people import agreement_between, agreement_with_others, sample_people
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.similarity import Similarity

FEWEST_PEOPLE, FEWEST_ITEMS = 8, 10
_SPLITS, _SHUFFLES, _LEVEL = 5, 199, 0.025
_MOST_ACROSS = 2 / 3
"""Camps agree with each other at most this much, as a share of the agreement inside the looser one."""


@dataclass(frozen=True, eq=False)
class Camps:
    """`of_person` is 0 for the larger camp and 1 for the other. The tuples have an entry for each camp."""

    of_person: np.ndarray
    within: tuple[float, float]
    across: float
    similarities: tuple[Similarity, ...]
    labels: tuple[np.ndarray, ...]


def can_look_for_camps(piles: Piles) -> bool:
    return len(piles) >= FEWEST_PEOPLE and piles.n_items >= FEWEST_ITEMS


def find_camps(piles: Piles, rng: np.random.Generator) -> Camps | None:
    """Any set of people can be split in two. A split counts if it is wide, and shows on items that did not make it."""
    if not can_look_for_camps(piles):
        return None
    people = sample_people(piles, rng)
    sample = piles.take(people)
    agreement = _agreement(sample)
    second = _split(agreement)
    *within, across = _means(agreement, second[None])[:, 0]
    wide = min(within) > 0 and across <= _MOST_ACROSS * min(within)
    if not wide or second.sum() < max(3, len(sample) / 10):
        return None
    # Twice the median of several p-values is itself a p-value.
    if np.median([_held_out_p_value(sample, rng) for _ in range(_SPLITS)]) > _LEVEL:
        return None
    if len(sample) < len(piles):
        second = agreement_with_others(piles, people[second]) > agreement_with_others(piles, people[~second])
    inside = float(within[0]), float(within[1])
    return Camps(second * 1, inside, float(across), *groups_of(piles, np.array([~second, second])))


def groups_of(piles: Piles, masks: np.ndarray) -> tuple[tuple[Similarity, ...], tuple[np.ndarray, ...]]:
    """The matrix and the consensus of each set of people. An item that none of a set sorted has the label -1."""
    sides = [piles.take(members) for members in masks]
    return tuple(map(Similarity.of_piles, sides)), tuple(map(_groups_of_sorted, sides))


def _groups_of_sorted(piles: Piles) -> np.ndarray:
    labels, seen = np.full(piles.n_items, -1), piles.sorted_items.any(axis=0)
    own = piles.about(seen)
    labels[seen] = consensus(MeanAgreement(own), Similarity.of_piles(own).tree(), None)
    return labels


def _agreement(piles: Piles) -> np.ndarray:
    agreement = agreement_between(piles, piles)
    np.fill_diagonal(agreement, 0)
    return agreement


def _split(agreement: np.ndarray) -> np.ndarray:
    """A mask of the smaller camp: the best cut along one of the leading axes of the agreement."""
    count = len(agreement)
    centring = np.eye(count) - 1 / count
    axes = np.linalg.eigh(centring @ agreement @ centring)[1][:, -2:].T
    ranks = axes.argsort(axis=1).argsort(axis=1)
    masks = (ranks[:, None] < np.arange(2, count - 1)[:, None]).reshape(-1, count)
    sizes = masks.sum(axis=1)
    best = masks[(_gap(agreement, masks) * sizes * (count - sizes)).argmax()]
    return np.asarray(best if best.sum() <= count / 2 else ~best)


def _means(agreement: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """(3, masks): the mean agreement outside each mask, inside it, and across."""
    inside, outside = masks * 1.0, 1.0 - masks
    few, many = inside.sum(axis=1), outside.sum(axis=1)
    sums = [
        ((a @ agreement) * b).sum(axis=1)
        for a, b in ((outside, outside), (inside, inside), (inside, outside))
    ]
    return np.asarray(np.array(sums) / [many * (many - 1), few * (few - 1), few * many])


def _gap(agreement: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """By the looser camp, so that people who sort at random, and so agree with nobody, are no camp."""
    outside, inside, across = _means(agreement, masks)
    return np.asarray(np.minimum(outside, inside) - across)


def _held_out_p_value(piles: Piles, rng: np.random.Generator) -> float:
    one, other = (_agreement(piles.about(half)) for half in np.array_split(rng.permutation(piles.n_items), 2))
    chance = []
    for training, test in ((one, other), (other, one)):
        camp = _split(training)
        gaps = _gap(test, np.vstack([camp, rng.permuted(np.tile(camp, (_SHUFFLES, 1)), axis=1)]))
        chance.append((gaps >= gaps[0]).mean())
    return float(np.mean(chance))
