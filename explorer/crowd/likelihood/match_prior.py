"""What the choice of pairs says about matches, before any answer is read.

An item joins a cluster, rather than stay alone, with log-odds that are linear in
- the cluster's size s, through 1, log s, s and whether s > 1;
- the number of its members that the item was compared with;
- how many other candidates the item and those members have;
- how alike their features are, if they have any.

The weights are learnt from the samples by pseudo-likelihood. The prior is conditional on the pairs asked, so it
gains nothing by calling every block of candidates a cluster. If pairs were asked at random, the second and third fade.
"""

from dataclasses import dataclass

import numpy as np

# To begin with, a pair that was asked is neutral and one that was not counts against a cluster.
_UNASKED = 1.5
_START, _SPREAD = np.array([-1, 0, -_UNASKED, 0, _UNASKED, 0, 0]), 2.0


@dataclass(eq=False)
class MatchPrior:
    """`pairs` and their `traits` repeat for each chain: the centred log of their numbers of partners, and likeness."""

    pairs: tuple[np.ndarray, np.ndarray]
    traits: np.ndarray
    chains: int

    def __post_init__(self) -> None:
        self._weights = _START

    def by_pair(self) -> np.ndarray:
        return np.asarray(self._weights[4] + self._weights[5:] @ self.traits)

    def by_size(self, most: int) -> np.ndarray:
        return np.append(0, np.cumsum(_size_features(np.arange(most)) @ self._weights[:4]))

    def update(self, labels: np.ndarray, evidence: np.ndarray, learn: bool) -> np.ndarray:
        """Each pair's chance of a match, given its `evidence` and the other items' labels; and one Newton step."""
        n, k = len(labels), labels.max() + 1
        item, partner = np.concatenate(self.pairs), np.concatenate(self.pairs[::-1])
        keys, choice = np.unique(item.astype(np.int64) * k + labels[partner], return_inverse=True)
        chooser, cluster = np.divmod(keys, k)
        others = np.bincount(labels)[cluster] - (labels[chooser] == cluster)
        features = np.column_stack(
            [
                _size_features(others),
                np.bincount(choice),
                *(np.bincount(choice, np.tile(trait, 2)) for trait in self.traits),
            ]
        )
        log_odds = features @ self._weights
        after = _chances(log_odds + np.bincount(choice, np.tile(evidence, 2)), chooser, n)
        if learn:
            self._newton_step(features, chooser, _chances(log_odds, chooser, n), after)
        return np.asarray(after[choice].reshape(2 * self.chains, -1).mean(axis=0))

    def _newton_step(
        self, features: np.ndarray, chooser: np.ndarray, before: np.ndarray, after: np.ndarray
    ) -> None:
        weighted = features * before[:, None]
        means = np.stack([np.bincount(chooser, column) for column in weighted.T])
        gradient = (after - before) @ features / self.chains - (self._weights - _START) / _SPREAD**2
        curvature = (weighted.T @ features - means @ means.T) / self.chains + np.eye(len(_START)) / _SPREAD**2
        step = np.linalg.solve(curvature, gradient)
        # Far from the optimum a whole step overshoots, so none moves the log-odds by more than one.
        moved = np.average(np.abs(features @ step), weights=before + after + 1e-12)
        self._weights = self._weights + step / max(1, moved, np.abs(step).max())


def _size_features(size: np.ndarray) -> np.ndarray:
    return np.column_stack([size > 0, np.log(np.maximum(size, 1)), size, size > 1])


def _chances(log_odds: np.ndarray, chooser: np.ndarray, n: int) -> np.ndarray:
    """A softmax over each item's choices, of which one more, being alone, has log-odds 0."""
    top = np.zeros(n)
    np.maximum.at(top, chooser, log_odds)
    odds = np.exp(log_odds - top[chooser])
    return np.asarray(odds / (np.exp(-top) + np.bincount(chooser, odds, n))[chooser])
