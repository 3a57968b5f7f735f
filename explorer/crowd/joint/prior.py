"""An item's prior for belief propagation: the clusters of the items that resemble it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from explorer.crowd.joint.space import ItemSpace

COMPACT, SCATTERED = "compact", "scattered"
_WEIGHTS = {COMPACT: (0.5, 0.5, 1.0), SCATTERED: (0.8, 0.8, 0.0)}
"""Of `ItemSpace.scores`. A compact cluster lies around one centre; a scattered one may lie in many places."""
_INERTIA, _MISLEADING, _SLIPS = 0.3, 0.2, 0.002


@dataclass(frozen=True)
class Trust:
    """`strength` multiplies what the features say, and `capped` allows for items that mislead every worker alike."""

    shape: str = COMPACT
    strength: float = 1.0
    capped: bool = False

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """(K, n), from the scores of `ItemSpace`."""
        weights = self.strength * np.array(_WEIGHTS[self.shape], np.float32)
        return np.asarray(softmax(np.tensordot(weights, scores, 1), axis=0) + np.float32(1e-9))

    def as_seen(self, chances: np.ndarray) -> np.ndarray:
        """From the cluster that an item is in to the one that it looks like to workers, or back."""
        misleading = _MISLEADING if self.capped else _SLIPS
        return np.asarray((1 - misleading) * chances + misleading / len(chances))


class FeaturePrior:
    """A `propagation.Prior` that also keeps the items' `beliefs`. Items past the space's n have no features.

    Propagation itself is about how items look to workers. That caps what the answers can say about one item.
    """

    def __init__(
        self, space: ItemSpace, trust: Trust, beliefs: np.ndarray, pins: Mapping[int, int] | None = None
    ) -> None:
        self.space, self.trust, self._pins = space, trust, pins or {}
        self.beliefs = self._pinned((beliefs / beliefs.sum(axis=0)).astype(np.float32))
        self.by_features = self.beliefs
        self.logs = np.zeros_like(self.beliefs)
        self.scores = np.zeros((3, *beliefs.shape), np.float32)

    def __call__(self, logs: np.ndarray) -> np.ndarray:
        self.logs = logs
        self.scores[:, :, : self.space.n] = self.space.scores(self.beliefs[:, : self.space.n])
        self.by_features = self.trust.chances(self.scores)
        beliefs = self.by_features * self.trust.as_seen(softmax(logs, axis=0))
        self.beliefs = self._pinned(_INERTIA * self.beliefs + (1 - _INERTIA) * beliefs / beliefs.sum(axis=0))
        return self._pinned(self.trust.as_seen(self.by_features))

    def _pinned(self, chances: np.ndarray) -> np.ndarray:
        return pinned(chances, self._pins)


def pinned(chances: np.ndarray, pins: Mapping[int, int]) -> np.ndarray:
    """`chances` itself, made certain of a row for each pinned column."""
    for item, row in pins.items():
        chances[:, item], chances[row, item] = 1e-30, 1
    return chances
