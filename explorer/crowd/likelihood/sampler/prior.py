"""The prior on partitions, which is learnt, since it depends on how the pairs were chosen.

An item joins a cluster, rather than stay alone, with log-odds that are linear in
- the cluster's size s, through 1, log s and whether s > 1;
- how many other candidates the item and the members that it was compared with have;
- the number of members that it was not compared with, which can only count against joining.

The weights are drawn by pseudo-likelihood. The prior is conditional on the pairs asked, so it gains nothing by calling
every block of candidates a cluster. If pairs were asked at random, only the first line is left.
"""

import math

import numpy as np

from explorer.crowd.asked_pairs import AskedPairs

_USUAL, _SPREAD = np.array([[-0.5, 0.5, 0, 0, -0.3], [1.5, 0.7, 1, 0.25, 0.25]])
"""What is expected of the weights before any answer."""
_MOST_CHOOSERS = 3_000


class PartitionPrior:
    def __init__(self, asked: AskedPairs) -> None:
        self._n, self._ends, self._weights = asked.n, np.array([asked.first, asked.second], np.int64), _USUAL
        # The fewer pairs were asked, the more their choice can say.
        self._selection = math.log(math.comb(asked.n, 2) / len(asked))
        rivalry = np.log(asked.partners[self._ends]).sum(axis=0)
        self._traits = np.stack(
            [self._selection * (rivalry - rivalry.mean()), np.full(len(asked), -self._selection)]
        )

    def by_pair(self) -> np.ndarray:
        return np.asarray(self._weights[3:] @ self._traits)

    def by_size(self) -> np.ndarray:
        return np.append(0, np.cumsum(self._size_features(np.arange(self._n)) @ self._weights))

    def update(self, labels: np.ndarray, free: np.ndarray, rng: np.random.Generator) -> None:
        """Draw the weights near those that best foretell the cluster of each of the `free` items."""
        features, chooser, chosen = self._choices(labels, rng.permutation(free)[:_MOST_CHOOSERS])
        chances = _chances(features @ self._weights, chooser, self._n)
        weighted = features * chances[:, None]
        means = np.stack([np.bincount(chooser, column) for column in weighted.T])
        gradient = (chosen - chances) @ features - (self._weights - _USUAL) / _SPREAD**2
        curvature = weighted.T @ features - means @ means.T + np.diag(_SPREAD**-2)
        step = np.linalg.solve(
            curvature, gradient + np.linalg.cholesky(curvature) @ rng.normal(size=len(_USUAL))
        )
        # Far from the optimum a whole step overshoots, so none moves the log-odds by more than one.
        moved = np.average(np.abs(features @ step), weights=chances + chosen + 1e-12)
        self._weights = self._weights + step / max(1, moved, np.abs(step).max())
        self._weights[-1] = min(self._weights[-1], 0)

    def _choices(self, labels: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A row for each item and cluster that it met: the features, the item, and whether it is a member."""
        end, pair = np.nonzero(np.bincount(items, minlength=self._n)[self._ends])
        item, partner = self._ends[end, pair], self._ends[1 - end, pair]
        keys, choice = np.unique(item * self._n + labels[partner], return_inverse=True)
        chooser, cluster = np.divmod(keys, self._n)
        chosen = labels[chooser] == cluster
        features = self._size_features(np.bincount(labels)[cluster] - chosen)
        features[:, 3:] += np.column_stack([np.bincount(choice, trait) for trait in self._traits[:, pair]])
        return features, chooser, chosen

    def _size_features(self, size: np.ndarray) -> np.ndarray:
        """The features of joining a cluster of this size, if no member was compared with the item."""
        return np.column_stack(
            [size > 0, np.log(np.maximum(size, 1)), size > 1, 0 * size, self._selection * size]
        )


def _chances(log_odds: np.ndarray, chooser: np.ndarray, n: int) -> np.ndarray:
    """A softmax over each item's choices, of which one more, being alone, has log-odds 0."""
    top = np.zeros(n)
    np.maximum.at(top, chooser, log_odds)
    odds = np.exp(log_odds - top[chooser])
    return np.asarray(odds / (np.exp(-top) + np.bincount(chooser, odds, n))[chooser])
