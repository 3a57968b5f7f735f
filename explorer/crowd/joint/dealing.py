"""Where a joint fit starts: topics of the features, dealt into clusters by the answers.

The topics owe nothing to the answers, so every answer is a fair test of them. Votes are counted in `cells`,
(2, groups, groups): "same" and "different" between each two groups, with those inside a group counted twice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import betaln, softmax, xlogy

from explorer.crowd.asked_pairs import AskedPairs
from explorer.topics.space import ItemSpace
from explorer.topics.tree import TopicTree, distinctness, topic_counts

_INSIDE_PRIOR = np.array([5.0, 1.0])
"""Imagined votes inside clusters. Without them, 1,000 random pairs of Banking77 choose 28 to 56 topics, for 77."""
_MOST_BETWEEN = 1 / 3
"""The rate of "same" between topics above which near pairs show them to be cut too finely. Without it, those of
Banking77 choose up to 265 topics. A real crowd can pass it on random pairs, so it does not hold for those."""
_FAR_APART = 1.4  # the mean squared distance is 2 for random pairs, and under 1 for neighbours
_CELL_VOTES = 10  # how closely each two clusters keep to the usual rate, in imagined votes
_MISSING_CLUSTER_NATS = 4.0  # for each that was asked for and is not used
_DISTINCTNESS_NATS = 100.0
"""The features' own say in the level. It decides only where the answers cannot, as when all of them are "same"."""
_LEVEL_NOISE_NATS = 6.0
"""Tempers the levels' evidence. Draws of near pairs of Banking77 then choose 60 to 124 topics."""
_SWEEPS = 5


@dataclass(frozen=True, eq=False)
class _Deal:
    """Each topic's cluster, and the log-probability of that and of the votes. `between` counts those across."""

    clusters: np.ndarray
    evidence: float
    between: np.ndarray

    @property
    def excess(self) -> float:
        """The nats that the votes lose if the rate between clusters is held to its most."""
        same, different = self.between
        rate = (same + 1) / (same + different + 2)
        allowed = min(rate, _MOST_BETWEEN)
        return float(same * math.log(rate / allowed) + different * math.log((1 - rate) / (1 - allowed)))


def dealt_topics(
    space: ItemSpace, trees: Sequence[TopicTree], asked: AskedPairs, k: int | None
) -> list[np.ndarray]:
    """A label for each of the space's items from each tree, the most credible first. `k` is the most clusters.

    The trees are cut at levels that spread over those that the answers allow.
    """
    counts = sorted({max(count, k or 0) for count in topic_counts(space.n)})
    cuts = [[tree.cut(count) for count in counts] for tree in trees]
    deals = [[_best_deal(_cells(asked, topics), k) for topics in levels] for levels in cuts]
    near = are_near_pairs(space, asked)
    evidence = np.array([[deal.evidence - near * deal.excess for deal in levels] for levels in deals])
    evidence += _DISTINCTNESS_NATS * np.array([distinctness(space, topics) for topics in cuts[0]])
    credit = softmax(evidence.mean(axis=0) / _LEVEL_NOISE_NATS).cumsum()
    levels = np.searchsorted(credit, (np.arange(len(trees)) + 0.5) / len(trees))
    middle_first = np.argsort(np.abs(np.arange(len(trees)) - len(trees) // 2), kind="stable")
    return [deals[tree][levels[tree]].clusters[cuts[tree][levels[tree]]] for tree in middle_first]


def topics_foretell(space: ItemSpace, tree: TopicTree, asked: AskedPairs) -> float:
    """In standard errors, at the best level: how much more often pairs called "same" share a topic than others.

    If most pairs were called "same", they were picked for being alike, and random pairs make up the others' number.
    """
    known = asked.second < space.n
    said = (asked.counts / asked.counts.sum(axis=0))[:, known]
    same, different = said.sum(axis=1)
    best = 0.0
    for topics in map(tree.cut, topic_counts(space.n)):
        together = topics[asked.first[known]] == topics[asked.second[known]]
        table = np.column_stack([said @ together, said @ ~together])
        sizes = np.bincount(topics)
        by_chance = sizes @ (sizes - 1) / (space.n * (space.n - 1))
        table[1] += max(same - different, 0) * np.array([by_chance, 1 - by_chance])
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / max(table.sum(), 1)
        if table[0, 0] > expected[0, 0]:
            best = max(best, 2 * np.sum(xlogy(table, table) - xlogy(table, expected)))
    return math.sqrt(best)


def are_near_pairs(space: ItemSpace, asked: AskedPairs) -> bool:
    """Whether the asked pairs were picked for being alike."""
    sample = np.flatnonzero(asked.second < space.n)[:: len(asked) // 10_000 + 1]
    gaps = space.points[asked.first[sample]] - space.points[asked.second[sample]]
    return bool(np.sum(gaps**2) < _FAR_APART * len(sample))


def evidence_for(labels: np.ndarray, asked: AskedPairs, k: int | None) -> float:
    """The votes' log-probability, given these clusters."""
    return _evidence_of_clusters(_cells(asked, np.unique(labels, return_inverse=True)[1]), k)


def _cells(asked: AskedPairs, topics: np.ndarray) -> np.ndarray:
    known, count = asked.second < len(topics), topics.max() + 1
    cell = topics[asked.first[known]] * count + topics[asked.second[known]]
    cells = np.stack([np.bincount(cell, said[known], count**2) for said in asked.totals()])
    return np.asarray(cells.reshape(2, count, count) + cells.reshape(2, count, count).mT, float)


def _best_deal(cells: np.ndarray, k: int | None) -> _Deal:
    votes, price = _inside_and_between(cells), _price(cells)
    best = _Deal(np.arange(cells.shape[1]), -np.inf, votes[1])
    for _ in range(2):  # the first round takes its rates from the topics, and the second from the clusters
        gains = _gains(cells, *votes)
        for joined in _joined(cells, gains, price, k):
            clusters = _moved(gains, joined)
            members = np.eye(used := clusters.max() + 1)[clusters]
            regrouped = members.T @ cells @ members
            evidence = _evidence_of_clusters(regrouped, k) - price[used]
            if evidence > best.evidence:
                votes = _inside_and_between(regrouped)
                best = _Deal(clusters, evidence, votes[1])
    return best


def _gains(cells: np.ndarray, inside: np.ndarray, between: np.ndarray) -> np.ndarray:
    """(topics, topics): the log-likelihood ratio of each two sharing a cluster."""
    q = min((between[0] + 1) / (between.sum() + 2), _MOST_BETWEEN)
    p = max((inside + _INSIDE_PRIOR)[0] / (inside + _INSIDE_PRIOR).sum(), q + (1 - q) / 3)
    gains = cells[0] * math.log(p / q) + cells[1] * math.log((1 - p) / (1 - q))
    np.fill_diagonal(gains, 0)
    return np.asarray(gains)


def _joined(cells: np.ndarray, gains: np.ndarray, price: np.ndarray, k: int | None) -> list[np.ndarray]:
    """Joins the two clusters that gain most, while any do. Returns the first allowed step, and the best."""
    count, cells, gains = len(gains), cells.copy(), gains.copy()
    np.fill_diagonal(gains, -np.inf)
    clusters, (inside, between), steps = np.arange(count), _inside_and_between(cells), []
    for used in range(count, 0, -1):
        kept, gone = divmod(int(gains.argmax()), count)
        if used <= (k or count):
            steps.append((_evidence(inside, between) - price[used], clusters))
            if gains[kept, gone] <= 0:
                break
        inside, between = inside + cells[:, kept, gone], between - cells[:, kept, gone]
        cells[:, kept] += cells[:, gone]
        cells[:, :, kept] = cells[:, kept]
        gains[kept] += gains[gone]
        gains[:, kept] = gains[kept]
        gains[gone] = gains[:, gone] = -np.inf
        clusters = np.where(clusters == gone, kept, clusters)
    best = int(np.argmax([evidence for evidence, _ in steps]))
    return [np.unique(steps[step][1], return_inverse=True)[1] for step in sorted({0, best})]


def _moved(gains: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Moves topics one by one to the cluster that they gain most with. None is left empty."""
    clusters, sizes = clusters.copy(), np.bincount(clusters)
    for _ in range(_SWEEPS):
        before = clusters.copy()
        for topic in np.flatnonzero(sizes[clusters] > 1):
            own, totals = clusters[topic], np.bincount(clusters, gains[topic])
            if sizes[own] > 1 and totals.max() > max(totals[own], 0):
                clusters[topic] = totals.argmax()
                sizes = np.bincount(clusters)
        if np.array_equal(before, clusters):
            break
    return clusters


def _inside_and_between(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    inside = cells.trace(axis1=1, axis2=2) / 2
    return inside, cells.sum(axis=(1, 2)) / 2 - inside


def _evidence_of_clusters(cells: np.ndarray, k: int | None) -> float:
    """Clusters that were asked for may be ones that people often confuse. Without K, such clusters are one."""
    evidence = _evidence(*_inside_and_between(cells))
    if k is None:
        return evidence
    return max(evidence, _evidence_by_cell(cells)) - _MISSING_CLUSTER_NATS * (k - cells.shape[1])


def _evidence(inside: np.ndarray, between: np.ndarray) -> float:
    """The votes' log-probability, with one unknown rate of "same" inside clusters and one between."""
    return float(betaln(*inside + _INSIDE_PRIOR) - betaln(*_INSIDE_PRIOR) + betaln(*between + 1))


def _evidence_by_cell(cells: np.ndarray) -> float:
    """As `_evidence`, when each cell's rate departs from the usual one."""
    inside, between = _inside_and_between(cells)
    evidence = _evidence(inside, between)
    first, second = np.triu_indices(cells.shape[1], 1)
    for each, pooled in ((cells.diagonal(axis1=1, axis2=2) / 2, inside), (cells[:, first, second], between)):
        usual = (pooled + 1) / (pooled.sum() + 2)
        prior = _CELL_VOTES * usual
        evidence += np.sum(betaln(*each + prior[:, None]) - betaln(*prior)) - pooled @ np.log(usual)
    return evidence


def _price(cells: np.ndarray) -> np.ndarray:
    """By the number of clusters, the nats that it takes to name a deal: whole, or as joins of compared topics.

    The second is shorter where few topics were compared: ARI 0.74 on Banking77 with unequal sizes, for 0.59.
    """
    count, compared = cells.shape[1], np.count_nonzero(np.triu(cells.sum(axis=0), 1))
    joins = np.minimum(count - np.arange(count + 1), compared)
    as_joins = np.where(
        joins < compared / 2, -np.log(compared + 1) - betaln(compared - joins + 1, joins + 1), np.inf
    )
    return np.minimum(_log_deals(count), as_joins)


@cache
def _log_deals(topics: int) -> np.ndarray:
    """By the number of clusters, the log of the ways to deal topics into them: Stirling numbers of the second kind."""
    ways = np.r_[0.0, np.full(topics, -np.inf)]
    for _ in range(topics):
        ways = np.r_[-np.inf, np.logaddexp(np.log(np.arange(1, topics + 1)) + ways[1:], ways[:-1])]
    return np.asarray(ways)
