"""Gibbs sampling of clusters, of how alike each two are, and of the workers' skills.

Items of one cluster are interchangeable. If all three items share a cluster, the choice is a toss-up.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import gammaln, softmax

from explorer.crowd.forced_choice.cuts import cut
from explorer.crowd.forced_choice.skills import LEVELS, USUAL_LEVEL, skill_beliefs
from explorer.crowd.forced_choice.triplets import FIRST, SECOND, Triplets, choice_shares, slopes

MOST_CLUSTERS = 40
"""A sweep tabulates every three clusters, so its cost grows with the cube of this."""
_BATCHES = 4
_ROUNDS, _SWEEPS_A_ROUND, _KEPT_SWEEPS = 8, 5, 20
_CONTRAST = 3.0
"""The prior's scale for the log-odds by which a pair inside a cluster is preferred."""


@dataclass(frozen=True)
class Sample:
    """`likeness` is (K, K). `chances` is (n, K): each item's chance for each cluster, given all the rest."""

    labels: np.ndarray
    chances: np.ndarray
    likeness: np.ndarray
    skill_beliefs: np.ndarray

    def shares(self, triplets: Triplets) -> np.ndarray:
        """The (3, m) chances that an attentive person chooses each pair."""
        return _shares(self.likeness, self.labels, triplets)


def sample_clusters(
    triplets: Triplets, points: np.ndarray, k: int | None, rng: np.random.Generator, tick: Callable[[], None]
) -> list[Sample]:
    """Run one chain. It starts from too many pieces of the embedding, as merging is easier than splitting."""
    pieces = min(max(round(1.5 * np.sqrt(triplets.n)), k or 0), MOST_CLUSTERS)
    chain = Chain(triplets, cut(points, pieces, rng), min(k or MOST_CLUSTERS, MOST_CLUSTERS), rng)
    for _ in range(_ROUNDS):
        recent = []
        for _ in range(_SWEEPS_A_ROUND):
            tick()
            recent.append(chain.sweep().chances)
        chain.merge(recent, reluctance=0 if k is None else np.log(triplets.n))
    samples = []
    for _ in range(_SWEEPS_A_ROUND + _KEPT_SWEEPS):
        tick()
        samples.append(chain.sweep())
    return samples[-_KEPT_SWEEPS:]


class Chain:
    """The state of the sampler. The prior on partitions is a mixture of finite mixtures (Miller and Harrison)."""

    def __init__(self, triplets: Triplets, labels: np.ndarray, most: int, rng: np.random.Generator) -> None:
        self.triplets, self.labels, self.most, self.rng = triplets, labels, most, rng
        self.levels = np.full(triplets.n_workers, USUAL_LEVEL)
        self.likeness = _CONTRAST * np.eye(labels.max() + 1)
        self.spread = 1.0
        self._drop_empty_clusters()
        self._batches = [
            _Batch(triplets, np.sort(items))
            for items in np.array_split(rng.permutation(triplets.n), min(_BATCHES, triplets.n))
        ]

    def sweep(self) -> Sample:
        self._draw_likeness()
        attentive = _shares(self.likeness, self.labels, self.triplets)[0]
        beliefs = skill_beliefs(self.triplets, attentive)
        self.levels = _drawn(beliefs.T, self.rng)
        chances = self._draw_labels()
        return Sample(self.labels.copy(), chances, self.likeness, beliefs)

    def merge(self, recent: list[np.ndarray], reluctance: float) -> None:
        """Join clusters that the evidence does not keep apart, and then any beyond the most allowed."""
        sizes = self._sizes()
        first, second = np.triu_indices(len(sizes), 1)
        usual = np.mean(recent, axis=0)
        odds, seen = [], np.zeros(len(sizes), int)
        for pair in np.argsort(-self.likeness[first, second]):
            two = [first[pair], second[pair]]
            if sizes[two].all() and seen[two].min() < 2:
                seen[two] += 1
                odds.append((self._log_odds_apart(two, recent[-1], usual), two))
        untouched, excess = np.ones(len(sizes), bool), np.count_nonzero(sizes) - self.most
        merged = 0
        for log_odds, two in sorted(odds):
            needed = merged < (excess + 1) // 2
            if untouched[two].all() and (log_odds < (-reluctance if merged >= excess else 0) or needed):
                self.labels, self.likeness = self._joined(two)
                untouched[two], merged = False, merged + 1
        self._drop_empty_clusters()

    def _sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.likeness))

    def _drop_empty_clusters(self) -> None:
        """Renumber the clusters, and keep an empty one in which a new cluster can start."""
        used, self.labels = np.unique(self.labels, return_inverse=True)
        inside = self.likeness[0, 0]
        self.likeness = np.pad(self.likeness[np.ix_(used, used)], (0, int(len(used) < self.most)))
        np.fill_diagonal(self.likeness, inside)

    def _new_cluster_weight(self, k: int) -> float:
        return k * (k + 1) / (self.triplets.n + k) / 2

    def _draw_likeness(self) -> None:
        """A Langevin step. There is one value inside clusters; those between them scatter by a learnt spread."""
        k, skills = len(self.likeness), LEVELS[self.levels]
        labels = self.labels[self.triplets.items]
        cells = labels[FIRST] * k + labels[SECOND]
        shares = choice_shares(self.likeness.take(cells), self.triplets.free)
        slope = slopes(self.triplets, shares, skills)
        curvature = skills[self.triplets.workers] * shares * (1 - shares)
        slope_sum, information = (
            np.bincount(cells.ravel(), x.ravel(), k * k).reshape(k, k) for x in (slope, curvature)
        )
        self.information = information + information.T
        between = ~np.eye(k, dtype=bool)
        inside = self.likeness[0, 0]
        gradient = np.where(
            between,
            slope_sum + slope_sum.T - self.likeness / self.spread**2,
            slope_sum.trace() - (inside - _CONTRAST) / _CONTRAST**2,
        )
        precision = np.where(between, self.information + self.spread**-2, information.trace() + _CONTRAST**-2)
        noise = np.triu(self.rng.normal(size=(k, k)), 1)
        noise = noise + noise.T + self.rng.normal() * np.eye(k)
        # Half a Newton step, with the noise that leaves a Gaussian posterior unchanged.
        likeness = (
            self.likeness + np.clip(gradient / precision / 2, -1, 1) + noise * np.sqrt(0.75 / precision)
        )
        if k > 1:
            likeness -= likeness[between].mean()
            self.spread = np.sqrt((np.sum(likeness[between] ** 2) / 2 + 0.1) / (between.sum() / 2 + 1))
        # Members of a cluster are at least as alike as members of two.
        self.likeness = np.minimum(likeness, likeness[0, 0])

    def _draw_labels(self) -> np.ndarray:
        """Items are drawn a batch at a time, which is close to one at a time and far quicker."""
        k = len(self.likeness)
        cases, case = np.unique(self.levels[:, None] * 2 + [0, 1], return_inverse=True)
        offered = np.bincount(self.triplets.free, minlength=2) > 0
        table = log_chance_table(self.likeness, cases[offered[cases % 2]])
        case = (np.cumsum(offered[cases % 2]) - 1)[case.reshape(-1, 2)]
        chances = np.empty((self.triplets.n, k))
        for batch in self._batches:
            others = self._sizes() - np.eye(k)[self.labels[batch.items]]
            empty = others == 0
            fresh = self._new_cluster_weight(max(1, int(np.count_nonzero(self._sizes()))))
            prior = np.where(empty, fresh / np.maximum(empty.sum(axis=1, keepdims=True), 1), others + 1)
            chances[batch.items] = softmax(batch.evidence(table, self.labels, case) + np.log(prior), axis=1)
            self.labels[batch.items] = _drawn(chances[batch.items], self.rng)
        return chances

    def _joined(self, two: list[int]) -> tuple[np.ndarray, np.ndarray]:
        likeness = self.likeness.copy()
        likeness[two[0]] = likeness[:, two[0]] = np.average(likeness[two], axis=0, weights=self._sizes()[two])
        np.fill_diagonal(likeness, self.likeness[0, 0])
        return np.where(self.labels == two[1], two[0], self.labels), likeness

    def _log_odds_apart(self, two: list[int], chances: np.ndarray, usual: np.ndarray) -> float:
        """The evidence for two clusters against their union: fit, less the price of labels and parameters."""
        members = np.isin(self.labels, two)
        touched = self.triplets.take(np.flatnonzero(members[self.triplets.items].any(axis=0)))
        apart, joined = (
            np.log(touched.with_lapses(_shares(likeness, labels, touched)[0], LEVELS[self.levels])).sum()
            for labels, likeness in ((self.labels, self.likeness), self._joined(two))
        )
        sizes = self._sizes()
        prior = gammaln(sizes[two] + 1).sum() - gammaln(sizes[two].sum() + 1)
        prior += np.log(self._new_cluster_weight(int(np.count_nonzero(sizes)) - 1))
        # Many labellings do as well as this one. Their entropy lies between the conditional and the marginal one.
        entropy = 0.0
        for table in (chances, usual):
            own = table[members, self.labels[members]]
            entropy -= np.log(own / table[members][:, two].sum(axis=1)).sum() / 2
        price = np.log1p(self.spread**2 * self.information[two]) + (self.likeness[two] / self.spread) ** 2 - 1
        others = (sizes > 0) & ~np.isin(np.arange(len(sizes)), two)
        return float(apart - joined + prior + entropy - price[:, others].sum() / 4 - price[0, two[1]] / 2)


class _Batch:
    """Some items, with the answers about each in the layout of a sparse matrix's rows."""

    def __init__(self, triplets: Triplets, items: np.ndarray) -> None:
        role, answer = np.nonzero(np.isin(triplets.items, items))
        owner = triplets.items[role, answer]
        order = np.argsort(owner, kind="stable")
        self.items, self.role, answer = items, role[order], answer[order]
        self.starts = np.append(np.searchsorted(owner[order], items), len(owner))
        self.others = triplets.items[np.array([[1, 0, 0], [2, 2, 1]])[:, self.role], answer]
        self.asker = triplets.workers[answer] * 2 + triplets.free[answer]

    def evidence(self, table: np.ndarray, labels: np.ndarray, case: np.ndarray) -> np.ndarray:
        """The (items, K) log-likelihood of each item's answers, were it in each cluster."""
        k = table.shape[-1]
        rows = ((case.take(self.asker) * 3 + self.role) * k + labels[self.others[0]]) * k + labels[
            self.others[1]
        ]
        shape = len(self.items), table.size // k
        return sparse.csr_array((np.ones(len(rows), "f4"), rows, self.starts), shape) @ table.reshape(-1, k)


def log_chance_table(likeness: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Log-probabilities by case (2 × skill level + free), an item's role, the others' clusters and its own."""
    likeness = likeness.astype("f4")
    pairs = np.stack(np.broadcast_arrays(likeness[:, :, None], likeness[:, None, :], likeness[None, :, :]))
    attentive = {free: choice_shares(pairs, free)[0] for free in np.unique(cases % 2 == 1)}
    table = np.empty((len(cases), 3, *pairs.shape[1:]), "f4")
    for row, (level, free) in enumerate(zip(*np.divmod(cases, 2), strict=True)):
        skill = float(LEVELS[level])
        log_chance = np.log(skill * attentive[free] + (1 - skill) / (3 if free else 2))
        for role in range(3):
            table[row, role] = np.moveaxis(log_chance, role, -1)
    return table


def _shares(likeness: np.ndarray, labels: np.ndarray, triplets: Triplets) -> np.ndarray:
    clusters = labels[triplets.items]
    return choice_shares(likeness.take(clusters[FIRST] * len(likeness) + clusters[SECOND]), triplets.free)


def _drawn(chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    cumulative = chances.cumsum(axis=1)
    return (cumulative < rng.random((len(chances), 1)) * cumulative[:, -1:]).sum(axis=1)
