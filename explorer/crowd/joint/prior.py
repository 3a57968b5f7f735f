"""An item's prior for belief propagation: the clusters of the items that resemble it."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from explorer.topics.space import ItemSpace
from explorer.topics.trust import Trust

_INERTIA = 0.3


class FeaturePrior:
    """A `propagation.Prior` that learns its `trust`, and keeps the items' `beliefs`.

    Propagation itself is about how items look to workers. That bounds what the answers can say about one item.
    """

    def __init__(self, space: ItemSpace, trust: Trust, beliefs: np.ndarray) -> None:
        self._space, self.trust, self._most_misleading = space, trust, trust.misleading
        self.beliefs = (beliefs / beliefs.sum(axis=0)).astype(np.float32)

    def __call__(self, logs: np.ndarray) -> np.ndarray:
        scores, likelihoods = self._space.scores(self.beliefs), self.trust.as_seen(softmax(logs, axis=0))
        self.trust = self.trust.learnt(scores, likelihoods)
        by_features = self.trust.chances(scores)
        beliefs = by_features * likelihoods
        astray = self.trust.misleading * np.mean(1 / (len(beliefs) * beliefs.sum(axis=0)))
        self.trust = replace(self.trust, misleading=min(float(astray), self._most_misleading))
        self.beliefs = _INERTIA * self.beliefs + (1 - _INERTIA) * beliefs / beliefs.sum(axis=0)
        return self.trust.as_seen(by_features)
