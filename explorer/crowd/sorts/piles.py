"""People's sorts as one table, with the sums over pairs that every analysis of them needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from explorer.core import MAX_SORTED_ITEMS, InputError
from explorer.crowd.asked_pairs import components, pair_keys
from explorer.data.answers import EMPTY, Answers, QuestionKind

_FEWEST_ITEMS_AS_PAIRS = 5
"""Fewer could be a triangle or a quadruple that was written out as pairs."""


def pairs_of(count: np.ndarray) -> np.ndarray:
    return np.asarray(count * (count - 1.0) / 2)


def rand_terms(one: np.ndarray, other: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The adjusted Rand index is (pairs joined by both - expected) / spread. These are `expected` and `spread`.

    `one` and `other` count the pairs that each partition joins, among so many `pairs`.
    """
    expected = one * other / np.maximum(pairs, 1)
    return expected, (one + other) / 2 - expected


def adjusted_rand(both: np.ndarray, one: np.ndarray, other: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    expected, spread = rand_terms(one, other, pairs)
    # Without any spread the two are equal: both join all pairs, or none.
    return np.where(spread > 1e-9, (both - expected) / np.maximum(spread, 1e-9), 1.0 * (pairs > 0))


@dataclass(frozen=True, eq=False)
class Piles:
    """`labels` is (people, items): the pile that each item went in, or -1. `names` are those piles' names."""

    items: tuple[str, ...]
    people: tuple[str, ...]
    labels: np.ndarray
    names: np.ndarray

    @classmethod
    def of(cls, answers: Answers) -> "Piles | None":
        """The sorts, also where they were written out as every pair of each person. None for other answers."""
        sorts = answers.is_kind(QuestionKind.SORT)
        if not sorts.any():
            return _from_pairs(answers)
        if not sorts.all():
            raise InputError(
                "These answers mix sorts with other questions, and the two cannot be weighed against each other. "
                "Load the sorts on their own."
            )
        if answers.n_items > MAX_SORTED_ITEMS:
            raise InputError(f"A sort has at most {MAX_SORTED_ITEMS:,} items, not {answers.n_items:,}.")
        person, slot = np.nonzero(answers.queries != EMPTY)
        labels = np.full((len(answers), answers.n_items), EMPTY, np.int16)
        names = np.full(labels.shape, "", object)
        labels[person, answers.queries[person, slot]] = answers.groups[person, slot]
        if answers.pile_names is not None:
            names[person, answers.queries[person, slot]] = answers.pile_names[person, slot]
        given = (
            [""] * len(answers) if answers.workers is None else np.array(answers.worker_ids)[answers.workers]
        )
        people = tuple(str(name) or f"sort {row + 1}" for row, name in enumerate(given))
        return cls(answers.items, people, labels, names)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def n_items(self) -> int:
        return len(self.items)

    def take(self, people: np.ndarray) -> "Piles":
        who = tuple(np.array(self.people, object)[people])
        return Piles(self.items, who, self.labels[people], self.names[people])

    def about(self, items: np.ndarray) -> "Piles":
        ids = tuple(np.array(self.items, object)[items])
        return replace(self, items=ids, labels=self.labels[:, items], names=self.names[:, items])

    @cached_property
    def pile_counts(self) -> np.ndarray:
        return self.labels.max(axis=1).astype(int) + 1

    @cached_property
    def owner(self) -> np.ndarray:
        """Whose each pile is."""
        return np.repeat(np.arange(len(self)), self.pile_counts)

    @cached_property
    def members(self) -> sparse.csr_array:
        """(piles, items): 1 where the item is in the pile."""
        person, item = np.nonzero(self.labels != EMPTY)
        pile = (np.cumsum(self.pile_counts) - self.pile_counts)[person] + self.labels[person, item]
        return sparse.csr_array((np.ones(len(item)), (pile, item)), shape=(len(self.owner), self.n_items))

    @cached_property
    def sorted_items(self) -> np.ndarray:
        """(people, items): 1 where the person sorted the item."""
        return (self.labels != EMPTY).astype(float)

    @cached_property
    def pairs_joined(self) -> np.ndarray:
        return self.by_person(pairs_of(self.members.sum(axis=1)))

    @cached_property
    def pairs_seen(self) -> np.ndarray:
        return pairs_of(self.sorted_items.sum(axis=1))

    def by_person(self, of_piles: np.ndarray) -> np.ndarray:
        return np.bincount(self.owner, of_piles, len(self))

    def together(self, weights: np.ndarray | None = None) -> np.ndarray:
        """(items, items): how many people put the pair in one pile, or the sum of their weights."""
        weighted = self.members if weights is None else self.members * weights[self.owner, None]
        return np.asarray((self.members.T @ weighted).toarray())

    def shown(self, weights: np.ndarray | None = None) -> np.ndarray:
        """(items, items): how many people sorted both, or the sum of their weights."""
        weighted = self.sorted_items if weights is None else self.sorted_items * weights[:, None]
        return np.asarray(self.sorted_items.T @ weighted)

    def overlap(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each person: the pairs that both they and `labels` join, and those of theirs that `labels` joins."""
        groups = sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))
        shared = self.members @ groups
        shared.data = pairs_of(shared.data)
        return self.by_person(shared.sum(axis=1)), pairs_of(self.sorted_items @ groups).sum(axis=1)

    def agreement(self, labels: np.ndarray) -> np.ndarray:
        """The adjusted Rand index of each person's sort with `labels`, over the items that they sorted."""
        return adjusted_rand(*self.overlap(labels), self.pairs_joined, self.pairs_seen)


def _from_pairs(answers: Answers) -> Piles | None:
    """Everyone must have answered each pair of their items once, and never against transitivity."""
    plain_pairs = answers.queries.shape[1] == 2 and answers.kinds is None
    if not plain_pairs or answers.workers is None or not len(answers) or answers.n_items > MAX_SORTED_ITEMS:
        return None
    n, (who, person) = answers.n_items, np.unique(answers.workers, return_inverse=True)
    cells, ends = np.unique(person[:, None] * n + answers.queries, return_inverse=True)
    seen, ends = np.bincount(cells // n), ends.reshape(-1, 2)
    if seen.min() < _FEWEST_ITEMS_AS_PAIRS or (np.bincount(person) != pairs_of(seen)).any():
        return None
    same = answers.groups[:, 1] == 0
    pile = components(len(cells), ends[same, 0], ends[same, 1])
    repeats = len(np.unique(pair_keys(ends[:, 0], ends[:, 1], len(cells)))) < len(answers)
    if repeats or pairs_of(np.bincount(pile)).sum() != same.sum():
        return None
    labels = np.full((len(who), n), EMPTY, np.int16)
    for row, own in enumerate(np.split(np.arange(len(cells)), np.cumsum(seen)[:-1])):
        labels[row, cells[own] % n] = np.unique(pile[own], return_inverse=True)[1]
    people = tuple(answers.worker_ids[code] for code in who)
    return Piles(answers.items, people, labels, np.full(labels.shape, "", object))
