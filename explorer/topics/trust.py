"""How far the three scores of `ItemSpace` are trusted."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

_FULL_WEIGHTS, _SPREAD = (0.8, 0.8, 0.9), 0.5
"""Of `ItemSpace.scores`, and how far they may be expected to fall. They never rise, as an item's own answers come
back to it through its neighbours: unbounded weights give VI 0.55 on crossed texts, for 0.44."""
_SLIPS = 0.002


@dataclass(frozen=True)
class Trust:
    """The `weights` of the features' three scores, and the share of items whose looks are `misleading` to all.

    `compact` clusters are, by and large, the features' own main groups. Their centres then keep their full weight,
    or the fit would copy the mistakes that workers share: VI 0.53 on the real dogs, for 0.14.
    """

    weights: tuple[float, ...] = _FULL_WEIGHTS
    misleading: float = 0.0
    compact: bool = False

    def logs(self, scores: np.ndarray) -> np.ndarray:
        """(K, n), from the scores of `ItemSpace`."""
        return np.tensordot(np.array(self.weights, np.float32), scores, 1)

    def chances(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(softmax(self.logs(scores), axis=0) + np.float32(1e-9))

    def as_seen(self, chances: np.ndarray) -> np.ndarray:
        """From the cluster that an item is in to the one that it looks like to workers, or back."""
        astray = self.misleading + _SLIPS
        return np.asarray((1 - astray) * chances + astray / len(chances))

    def learnt(self, scores: np.ndarray, likelihoods: np.ndarray) -> "Trust":
        """One Gauss–Newton step towards the weights under which the scores best foretell the (K, n) likelihoods."""
        weights, prior = np.array(self.weights), self.chances(scores)
        beliefs = prior * likelihoods
        slopes = np.einsum("skn,kn->sn", scores, beliefs / beliefs.sum(axis=0) - prior)
        gradient = slopes.sum(axis=1) + (_FULL_WEIGHTS - weights) / _SPREAD**2
        free = np.where(gradient > 0, weights < _FULL_WEIGHTS, weights > 0)
        free[-1] &= not self.compact
        curvature = slopes[free] @ slopes[free].T + np.eye(free.sum()) / _SPREAD**2
        weights[free] += np.linalg.solve(curvature, gradient[free])
        return replace(self, weights=tuple(weights.clip(0, _FULL_WEIGHTS).tolist()))
