"""What the consensus would be with other people: the bootstrap over people."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from explorer.core import Progress
from explorer.crowd.sorts.consensus import MeanAgreement
from explorer.crowd.sorts.partition import best_partition
from explorer.crowd.sorts.piles import Piles

RESAMPLES = 200
_STUDIES_A_SIZE, _SIZES = 30, 8
_MOST_CELLS = 25_000_000


@dataclass(frozen=True, eq=False)
class Stability:
    """`chances` is (items, groups): the share of resamples that put the item in the group.

    `groups` has each group's mean Jaccard index with the most similar group of a resample (Hennig, 2007).
    """

    chances: np.ndarray
    groups: np.ndarray
    counts: np.ndarray
    """The number of groups in each resample."""


class Resampler:
    """Each person's gains for joining pairs are worked out once, so a resample is a weighted sum of them.

    With very many people and items, random blocks of people are drawn instead, to bound the memory.
    """

    def __init__(self, piles: Piles, labels: np.ndarray, k: int | None, rng: np.random.Generator) -> None:
        self._labels, self._k, self._rng, self._people = labels, k, rng, len(piles)
        reward, cost = MeanAgreement(piles).terms(labels)
        block_size = math.ceil(len(piles) / (_MOST_CELLS // piles.n_items**2))
        blocks = np.array_split(rng.permutation(len(piles)), math.ceil(len(piles) / block_size))
        self._gains = np.zeros((len(blocks), piles.n_items, piles.n_items), np.float32)
        for gains, block in zip(self._gains, blocks, strict=True):
            for person in block:
                own = piles.labels[person]
                seen = (own >= 0)[:, None] & (own >= 0)
                gains += seen * (
                    (own[:, None] == own) * np.float32(reward[person]) - np.float32(cost[person])
                )

    def stability(self, progress: Progress) -> Stability:
        n, k = len(self._labels), int(self._labels.max()) + 1
        chances, jaccard, counts = np.zeros((n, k + 1)), np.zeros(k), []
        for done, found in enumerate(self._consensuses(self._draws(len(self._gains), RESAMPLES))):
            progress(done / RESAMPLES, "Resampling the people")
            shared = self._shared(found)
            jaccard += (shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared)).max(
                axis=0
            )
            chances[np.arange(n), self._matched(found)] += 1
            counts.append(len(shared))
        return Stability(chances[:, :k] / RESAMPLES, jaccard / RESAMPLES, np.array(counts))

    def curve(self, progress: Progress) -> pd.DataFrame:
        """By the size of a new study, how many items it would place otherwise: the mean, and an 80% range."""
        sizes = np.unique(np.linspace(0, len(self._gains), _SIZES + 1)[1:].round().clip(1).astype(int))
        rows = []
        for done, size in enumerate(sizes):
            progress(done / len(sizes), "Trying studies of other sizes")
            changed = self._changed(self._draws(size, _STUDIES_A_SIZE))
            people = round(size * self._people / len(self._gains))
            rows.append((people, np.mean(changed), *np.quantile(changed, [0.1, 0.9])))
        return pd.DataFrame(rows, columns=["people", "items_placed_otherwise", "low", "high"])

    def changed_by_doubling(self) -> float:
        """How many items would move if as many people again were added.

        The newcomers come from a population that is itself uncertain, as in the Bayesian bootstrap.
        """
        count = len(self._gains)
        populations = self._rng.dirichlet(np.ones(count + 1), 2 * _STUDIES_A_SIZE)
        present = np.append(np.ones(count), 0)
        return float(np.mean(self._changed(present + self._rng.multinomial(count, populations))))

    def _draws(self, size: int, times: int) -> np.ndarray:
        """How often each person is drawn. The last is a stranger, without whom one person would seem certain."""
        choices = len(self._gains) + 1
        return self._rng.multinomial(size, np.full(choices, 1 / choices), times)

    def _consensuses(self, draws: np.ndarray) -> Iterator[np.ndarray]:
        for batch in np.array_split(draws, math.ceil(len(draws) / _STUDIES_A_SIZE)):
            gains = np.tensordot(batch[:, :-1].astype(np.float32), self._gains, 1)
            yield from map(self._consensus, gains, batch[:, -1])

    def _consensus(self, gains: np.ndarray, strangers: int) -> np.ndarray:
        shuffle = self._rng.permutation(len(gains))
        if strangers:
            gains += strangers * self._gains[self._rng.integers(len(self._gains))][np.ix_(shuffle, shuffle)]
        # Shuffled, so that ties do not always fall as they did in the result.
        return best_partition(gains[np.ix_(shuffle, shuffle)].astype(float), self._k)[np.argsort(shuffle)]

    def _shared(self, found: np.ndarray) -> np.ndarray:
        k = int(self._labels.max()) + 1
        return np.bincount(found * k + self._labels, minlength=(found.max() + 1) * k).reshape(-1, k)

    def _matched(self, found: np.ndarray) -> np.ndarray:
        """A resample's labels as those of the result, with -1 for a group that has no counterpart."""
        shared = self._shared(found)
        theirs, ours = linear_sum_assignment(shared, maximize=True)
        renamed = np.full(len(shared), -1)
        renamed[theirs] = np.where(shared[theirs, ours] > 0, ours, -1)
        return renamed[found]

    def _changed(self, draws: np.ndarray) -> list[int]:
        return [int((self._matched(found) != self._labels).sum()) for found in self._consensuses(draws)]
