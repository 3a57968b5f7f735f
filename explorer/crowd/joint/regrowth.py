"""The tree of topics, grown again from its twigs with the answers' say in every join.

A *decision* is whether two groups are one: each join that was made, and each two clusters that stayed apart. Its prior
is a logistic regression on how alike the groups are, and every vote across them counts by its worker's skill.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.special import expit

from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.joint.one_sided import OneSided
from explorer.data.neighbours import squared_distances
from explorer.topics.topics import Topics

_TWIG_COUNTS = (600, 900, 1_350)
"""The first that is at least half the asked pairs. Time grows with its square."""
_USUAL_WEIGHTS, _FIRMNESS = np.array([-0.5, 3.0, 1.5]), 8.0
"""Of a constant, of sharing a topic and of closeness; and their precision. They start at `discover`'s groups."""
_USUAL_RATES, _IMAGINED_VOTES = np.array([[0.9], [0.08]]), 20
"""How often a worker says "same" across two groups that are one, and across two that are not. Even a perfect one seems
to err, since an item can be unlike its group."""
_NEAREST = (
    0.1  # of the usual squared distance between neighbouring topics. No closeness settles a join by itself
)
_VOTES_IN_ORDER = 0.5  # their weight in which join comes first
_TWIGS_A_TOPIC = 10
"""With more, that weight falls for alike groups, as there are ever more ways to fit wrong answers. At full weight,
Dogs3 has ARI 0.84 after 300 answers with 5% wrong; at none, Banking77 loses 0.02 to 0.05 after 1,000 right ones."""
_STEPS = 15


class Twigs:
    """A fine cut of the tree. `likeness` is (2, twigs, twigs): whether two share a topic, and how close they are."""

    _made: "WeakKeyDictionary[Topics, dict[int, Twigs]]" = WeakKeyDictionary()

    def __init__(self, topics: Topics, count: int) -> None:
        space, topic = topics.space, topics.cut(topics.best)
        self.of_item = topics.cut(count)
        self.sizes = np.bincount(self.of_item).astype(float)
        self.a_topic = len(self.sizes) / (topic.max() + 1)
        means = sparse.csr_array((1 / self.sizes[self.of_item], (self.of_item, np.arange(space.n))))
        centres, shares = means @ (space.points + space.smoothed) / 2, means @ np.eye(topic.max() + 1)[topic]
        distances, members = (
            squared_distances(centres, centres),
            shares.T * self.sizes / np.bincount(topic)[:, None],
        )
        between = members @ distances @ members.T
        np.fill_diagonal(between, between.max())
        usual = np.median(between.min(axis=1)) or 1.0
        self.likeness = np.stack([shares @ shares.T - 0.5, -np.log(distances / usual + _NEAREST)])

    @classmethod
    def of(cls, topics: Topics, pairs: int) -> "Twigs":
        count = next((count for count in _TWIG_COUNTS if 2 * count >= pairs), _TWIG_COUNTS[-1])
        made, count = cls._made.setdefault(topics, {}), min(count, topics.space.n)
        if count not in made:
            made[count] = cls(topics, count)
        return made[count]

    def one_sided(self, asked: AskedPairs) -> OneSided:
        return OneSided(self.likeness[1], self.of_item, asked)


@dataclass(frozen=True, eq=False)
class Regrowth:
    """The first `joins` decisions are joins. `sides` is (2, decisions), and holds positions in `groups`.

    `groups` lists each group's twigs. `terms` is (3, decisions): what the prior weighs. `votes` are in nats.
    """

    twigs: Twigs
    cluster_of_twig: np.ndarray
    groups: list[list[int]]
    sides: np.ndarray
    joins: int
    terms: np.ndarray
    votes: np.ndarray
    weights: np.ndarray
    rates: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        return np.asarray(self.cluster_of_twig[self.twigs.of_item])

    @property
    def chances(self) -> np.ndarray:
        """For each decision, that its two groups are one."""
        return np.asarray(expit(self.weights @ self.terms + self.votes))

    @property
    def sureness(self) -> np.ndarray:
        """For each item, the chance of the least sure decision in which it is on the smaller side."""
        sizes, is_join = (self.holds @ self.twigs.sizes)[self.sides], np.arange(len(self.votes)) < self.joins
        of_group = np.ones(len(self.groups))
        smaller = np.where(sizes[0] <= sizes[1], *self.sides)
        np.minimum.at(of_group, smaller, np.where(is_join, self.chances, 1 - self.chances))
        return np.asarray(np.where(self.holds, of_group[:, None], 1).min(axis=0)[self.twigs.of_item])

    @cached_property
    def holds(self) -> np.ndarray:
        """(groups, twigs): a mask of each group's twigs."""
        mask = np.zeros((len(self.groups), len(self.twigs.sizes)), bool)
        for row, twigs in zip(mask, self.groups, strict=True):
            row[twigs] = True
        return mask

    def decisions_of(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The decision that each pair of items bears on, or -1: inside a twig, or without features."""
        twig = np.append(self.twigs.of_item, -1)
        first, second = (twig[np.minimum(end, len(twig) - 1)] for end in (first, second))
        return np.asarray(self._decision[first, second])

    @cached_property
    def _decision(self) -> np.ndarray:
        count, clusters = len(self.twigs.sizes), self.cluster_of_twig
        apart, decision = np.full((clusters.max() + 1,) * 2, -1), np.full((count + 1,) * 2, -1, np.int32)
        apart[np.triu_indices(len(apart), 1)] = np.arange(self.joins, self.sides.shape[1])
        decision[:count, :count] = apart[clusters][:, clusters]
        for join, (one, other) in enumerate(self.sides.T[: self.joins]):
            decision[np.ix_(self.groups[one], self.groups[other])] = join
        return np.asarray(np.maximum(decision, decision.T))


def regrow(topics: Topics, asked: AskedPairs) -> Regrowth:
    """Once with the usual prior and skill, and once with those that the first growth shows."""
    twigs = Twigs.of(topics, len(asked))
    useless = twigs.one_sided(asked).chances
    asked = replace(asked, weight=asked.weight * (1 - useless[asked.worker]))
    first = _Growth(twigs, asked, _USUAL_WEIGHTS, np.tile(_USUAL_RATES, len(useless))).grown()
    return _Growth(twigs, asked, *_learnt(first, asked)).grown() if len(asked) else first


def _nats(asked: AskedPairs, rates: np.ndarray) -> np.ndarray:
    """What each vote says for its two items' groups being one."""
    inside, between = rates[:, asked.worker]
    said = asked.grade * np.log(inside / between) + (1 - asked.grade) * np.log((1 - inside) / (1 - between))
    return np.asarray(asked.weight * said)


class _Growth:
    """Average linkage, which makes only the joins that are likelier than not. A group has the row of one of its twigs.

    Left to itself it would cut a large topic just where the wrong answers "different" lie. So a first pass gives
    those no say in the order, and sets the smaller side of a refused join aside, where no group can form around it.
    """

    def __init__(self, twigs: Twigs, asked: AskedPairs, weights: np.ndarray, rates: np.ndarray) -> None:
        self._twigs, self._weights, self._rates = twigs, weights, rates
        count, self._sizes, self._likeness = len(twigs.sizes), twigs.sizes.copy(), twigs.likeness.copy()
        known, votes = asked.second[asked.pair] < len(twigs.of_item), np.zeros((count, count))
        ends = tuple(twigs.of_item[end[asked.pair[known]]] for end in (asked.first, asked.second))
        np.add.at(votes, ends, _nats(asked, rates)[known])
        self._votes = votes + votes.T
        self._group, self._row_of_twig = np.arange(count), np.arange(count)
        self._groups, self._joins = [[twig] for twig in range(count)], list[np.ndarray]()

    def grown(self) -> Regrowth:
        self._join_by(self._first_order)
        self._join_by(self._second_order)
        left = np.unique(self._row_of_twig)
        table = np.hstack([*self._joins, self._decisions(*left[np.array(np.triu_indices(len(left), 1))])])
        terms, sides = np.vstack([np.ones(table.shape[1]), table[2:4]]), table[:2].astype(int)
        clusters, joins = left.searchsorted(self._row_of_twig), len(self._joins)
        return Regrowth(
            self._twigs, clusters, self._groups, sides, joins, terms, table[4], self._weights, self._rates
        )

    def _prior(self, *at: Any) -> np.ndarray:
        constant, by_topic, by_closeness = self._weights
        return np.asarray(constant + by_topic * self._likeness[0][at] + by_closeness * self._likeness[1][at])

    def _first_order(self, rows: int | slice) -> np.ndarray:
        prior, same = self._prior(rows), self._votes[rows].clip(0)
        say = np.where(prior > 0, min(1, _TWIGS_A_TOPIC / self._twigs.a_topic), 1)
        return np.where(prior + same > 0, prior + _VOTES_IN_ORDER * say * same, -np.inf)

    def _second_order(self, rows: int | slice) -> np.ndarray:
        prior, votes = self._prior(rows), self._votes[rows]
        return np.where(prior + votes > 0, prior + _VOTES_IN_ORDER * votes, -np.inf)

    def _join_by(self, order_of: Callable[[int | slice], np.ndarray]) -> None:
        is_free = self._row_of_twig == np.arange(len(self._sizes))
        order = np.where(is_free & is_free[:, None], order_of(slice(None)), -np.inf)
        np.fill_diagonal(order, -np.inf)
        partner, best = order.argmax(axis=1), order.max(axis=1)
        while best[row := int(best.argmax())] > -np.inf:
            kept, gone = sorted((row, int(partner[row])), key=lambda side: -self._sizes[side])
            is_free[gone] = False
            if self._prior(kept, gone) + self._votes[kept, gone] > 0:
                self._join(kept, gone)
                order[kept] = order[:, kept] = np.where(is_free, order_of(kept), -np.inf)
            order[kept, kept] = order[gone] = order[:, gone] = -np.inf
            stale = (((partner == kept) | (partner == gone)) & (best > -np.inf)) | (order[kept] > best)
            stale[[kept, gone]] = True
            partner[stale], best[stale] = order[stale].argmax(axis=1), order[stale].max(axis=1)

    def _join(self, kept: int, gone: int) -> None:
        sizes, likeness, votes, groups = self._sizes, self._likeness, self._votes, self._groups
        self._joins.append(self._decisions(np.array([kept]), np.array([gone])))
        groups.append(groups[self._group[kept]] + groups[self._group[gone]])
        self._group[kept], self._row_of_twig[groups[-1]] = len(groups) - 1, kept
        sizes[kept] += sizes[gone]
        likeness[:, kept] += sizes[gone] / sizes[kept] * (likeness[:, gone] - likeness[:, kept])
        likeness[:, :, kept] = likeness[:, kept]
        votes[kept] = votes[:, kept] = votes[kept] + votes[gone]

    def _decisions(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """(5, decisions): the two groups, their likeness and their votes."""
        return np.vstack(
            [self._group[one], self._group[other], self._likeness[:, one, other], self._votes[one, other]]
        )


def _learnt(grown: Regrowth, asked: AskedPairs) -> tuple[np.ndarray, np.ndarray]:
    """The prior's weights and the workers' rates, by EM over the decisions that have votes."""
    decision = grown.decisions_of(asked.first, asked.second)[asked.pair]
    counts = decision >= 0
    voted_on, decision = np.unique(decision[counts], return_inverse=True)
    terms, weights, rates = grown.terms[:, voted_on], grown.weights, grown.rates
    worker, grade, weight = asked.worker[counts], asked.grade[counts], asked.weight[counts]
    for _ in range(_STEPS):
        prior = expit(weights @ terms)
        is_one = expit(weights @ terms + np.bincount(decision, _nats(asked, rates)[counts], len(voted_on)))
        slope = terms @ (is_one - prior) - _FIRMNESS * (weights - _USUAL_WEIGHTS)
        weights = weights + np.linalg.solve(
            terms * prior * (1 - prior) @ terms.T + _FIRMNESS * np.eye(3), slope
        )
        cases = weight * np.stack([is_one, 1 - is_one])[:, decision]
        same, total = (
            np.stack([np.bincount(worker, case * said, rates.shape[1]) for case in cases])
            for said in (grade, 1)
        )
        rates = (same + _IMAGINED_VOTES * _USUAL_RATES) / (total + _IMAGINED_VOTES)
    return weights, rates
