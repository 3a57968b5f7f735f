"""Many small clusters, some of which are much alike, as with 20 species of birds: a sampled block model.

Belief propagation assumes that a cluster's label outlives any one member's doubt. With a handful of members it does
not, and lumps clusters together. Matching, for its part, does not know which clusters get confused.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from explorer.core import Progress
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.clustering import SMALL_CLUSTERS
from explorer.crowd.likelihood.consensus import join_greedily, placements
from explorer.crowd.likelihood.error_rates import ErrorRates
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.likelihood.gibbs import BLOCKS
from explorer.crowd.likelihood.worker_table import rate_by_errors

MOST_ITEMS = 300
"""The sampler is dense, so its time grows with the square of the items."""

_CHAINS, _WARM_UP = 8, 5
_EVEN_SIZES = 50.0  # the Dirichlet prior of the clusters' shares
_LEVELS = np.linspace(-5, 4, 19)  # the log-odds of "same" that two clusters can have
_WORTH_JOINING = 0.25  # joining pairs from this chance upwards comes close to the best expected ARI


@dataclass(frozen=True, eq=False)
class Blocks:
    """(samples, n) labels, and each asked pair's `chance` of being called the same."""

    asked: AskedPairs
    rates: ErrorRates
    samples: np.ndarray
    chance: np.ndarray

    @classmethod
    def sample(
        cls,
        asked: AskedPairs,
        rates: ErrorRates,
        k: int | None,
        sweeps: int,
        rng: np.random.Generator,
        progress: Progress,
    ) -> "Blocks":
        """Without `k`, the chains have from 1.5√n to 2.5√n clusters, so that doubt about their number counts too."""
        n = asked.n
        counts = (
            np.full(_CHAINS, k) if k else np.ceil(np.sqrt(n) * np.linspace(1.5, 2.5, _CHAINS)).astype(int)
        )
        slots = np.eye(counts.max(), dtype=np.float32)
        closed = np.where(np.arange(len(slots)) < counts[:, None, None], 0, -np.inf)
        votes = np.stack([asked.matrix(said).toarray() for said in _rated_totals(asked, rates)]).astype(
            np.float32
        )
        members = slots[rng.integers(counts[:, None], size=(_CHAINS, n))]
        densities, samples, chance = _Densities(counts, asked.share_same), [], np.zeros(len(asked))
        for step in range(sweeps):
            progress(step / sweeps, "Sampling small clusters")
            log_chances = np.log(np.stack([densities.drawn, 1 - densities.drawn], axis=1))
            for block in np.array_split(rng.permutation(n), BLOCKS):
                scores = (votes[:, block] @ members[:, None] @ log_chances).sum(axis=1) + closed
                scores += np.log(members.sum(axis=1, keepdims=True) - members[:, block] + _EVEN_SIZES)
                members[:, block] = slots[(scores + rng.gumbel(size=scores.shape)).argmax(axis=2)]
            if step >= _WARM_UP:
                densities.draw(members.mT[:, None] @ (votes @ members[:, None]), rng)
            if step >= sweeps // 2:
                samples.append(labels := members.argmax(axis=2))
                cells = np.arange(_CHAINS)[:, None], labels[:, asked.first], labels[:, asked.second]
                chance += densities.drawn[cells].mean(axis=0)
        return cls(asked, rates, np.concatenate(samples), chance / len(samples))

    def predicted(self) -> np.ndarray:
        """See `contest.Predictor`."""
        together = np.mean([self.asked.together(labels) for labels in self.samples], axis=0)
        yes, no = self.asked.totals()
        inside, between = ((side @ yes + 0.5) / (side @ (yes + no) + 1) for side in (together, 1 - together))
        return np.stack([self.chance, between + (inside - between) * together])

    def explanation(self, most: int, rng: np.random.Generator) -> Explanation:
        asked = self.asked
        together = np.mean(self.samples[:, :, None] == self.samples[:, None], axis=0)
        first, second = np.triu_indices(asked.n, 1)
        labels = join_greedily(asked.n, first, second, together[first, second] - _WORTH_JOINING, most)
        probabilities = placements(labels, self.samples, rng)
        match = together[asked.first, asked.second]
        workers = rate_by_errors(ErrorRates.learn(asked, match))
        confidence = probabilities[np.arange(asked.n), labels]
        return Explanation(SMALL_CLUSTERS, labels, probabilities, confidence, match, workers)


class _Densities:
    """Each chain's (K, K) chances of "same". How these spread between clusters, and their mean inside, are learnt."""

    def __init__(self, counts: np.ndarray, share_same: float) -> None:
        k = counts.max()
        self._rows, self._columns = np.triu_indices(k)
        self._inside, self._open = self._rows == self._columns, self._columns < counts[:, None]
        self._inside_mean = max(logit(0.8), logit(share_same))
        self._between = softmax(-((_LEVELS - logit(share_same)) ** 2))
        start = np.where(np.eye(k, dtype=bool), expit(self._inside_mean), share_same)
        self.drawn = np.tile(start, (len(counts), 1, 1)).astype(np.float32)

    def draw(self, votes: np.ndarray, rng: np.random.Generator) -> None:
        """`votes` is (chains, "same" or "different", K, K), in which the pairs inside a cluster count twice."""
        cells = (votes[:, :, self._rows, self._columns] / (1 + self._inside)).mT
        prior = np.where(
            self._inside[:, None], -2 * (_LEVELS - self._inside_mean) ** 2, np.log(self._between + 1e-9)
        )
        chances = softmax(cells @ np.log(expit([_LEVELS, -_LEVELS])) + prior, axis=2)
        level = (chances.cumsum(axis=2)[..., :-1] < rng.random((*cells.shape[:2], 1))).sum(axis=2)
        self.drawn[:, self._rows, self._columns] = self.drawn[:, self._columns, self._rows] = expit(
            _LEVELS[level]
        )
        self._between = chances[self._open & ~self._inside].mean(axis=0)
        self._inside_mean = chances[self._open & self._inside].mean(axis=0) @ _LEVELS


def _rated_totals(asked: AskedPairs, rates: ErrorRates) -> np.ndarray:
    """Each vote counts for what it says coming from its worker, with the totals for each verdict kept as they are."""
    says, verdict = np.abs(rates.log_odds(asked)) + 1e-6 * asked.weight, asked.same.astype(int)
    return asked.totals(
        says * (np.bincount(verdict, asked.weight) / (np.bincount(verdict, says) + 1e-12))[verdict]
    )
