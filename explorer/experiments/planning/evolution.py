"""The share misplaced against answers an item, from a Gaussian approximation of belief propagation.

All that is known of an item is taken to be K normal scores, its own cluster's higher by √signal. Better known items
make each answer about their partners worth more, and the forecast is where that feedback settles.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.special import log_ndtr, logit, logsumexp, ndtri, softmax

from explorer.crowd.answer_models import EDGES

SHOWINGS = np.geomspace(0.02, 1e7, 500)
"""The numbers of queries an item at which curves are given."""

_SIGNALS = np.append(0, np.geomspace(1e-3, 300, 90))
_OVERLAPS = np.linspace(0, 1, 21)
_KNOWN_WORKERS = 0.6  # how much of the gain from knowing each worker's kind is had after one task
_MOST_RIVALS, _ROUNDS, _FIRST_OVERLAP = 200, 40, 0.03


@dataclass(frozen=True, eq=False)
class Behaviour:
    """How workers answer queries of one size: `table` is (kinds, truths, answers), `shares` the kinds' shares."""

    size: int
    shares: np.ndarray
    table: np.ndarray

    @classmethod
    def of(cls, size: int, p: float, q: float, random_share: float) -> "Behaviour":
        """Independent edges, given that they form a grouping (CBM), and random clickers."""
        odds = np.where(EDGES[size], *logit(np.clip([p, q], 0.002, 0.998)))
        attentive = softmax(odds @ EDGES[size].T, axis=1)
        clicking = np.full_like(attentive, 1 / len(attentive))
        return cls(size, np.array([1 - random_share, random_share]), np.stack([attentive, clicking]))

    def worth(self, k: int, overlap: float = 1.0) -> float:
        """The signal that one query adds to an item: 4 (1 − the Bhattacharyya coefficient of two rival clusters)."""
        # The partners seem to be in the first rival, the second, or another, and truly are with the chance √overlap.
        shares, reliability = np.array([1, 1, k - 2]) / k, np.sqrt(overlap)
        seen = list(product(range(3), repeat=self.size - 1))
        weights, truths = [], []
        for partners in seen:
            weight, apart = np.prod(shares[list(partners)]), 1 - 1 / max(k - 2, 1)
            # Two partners that are both in "another" cluster may be in two different ones.
            cases = [(1 - apart, partners), (apart, (2, 3))] if partners == (2, 2) else [(1.0, partners)]
            for part, labels in cases:
                if part * weight > 0:
                    weights.append(part * weight)
                    truths.append([_truth_chances(own, labels, reliability, k) for own in (0, 1)])
        chances = np.einsum("sot,gty->ogsy", np.array(truths), self.table)
        known = self.shares @ np.sqrt(chances[0] * chances[1]).sum(axis=2)
        pooled = np.sqrt(np.einsum("g,ogsy->osy", self.shares, chances).prod(axis=0)).sum(axis=1)
        return max(4 * float(weights @ (1 - _KNOWN_WORKERS * known - (1 - _KNOWN_WORKERS) * pooled)), 1e-12)


def _truth_chances(own: int, partners: tuple[int, ...], reliability: float, k: int) -> np.ndarray:
    """The chance of each true grouping, if a partner's label is right with the chance `reliability`, else random."""
    with_own = [reliability * (label == own) + (1 - reliability) / k for label in partners]
    if len(partners) == 1:
        return np.array([with_own[0], 1 - with_own[0]])
    (first, second), every = with_own, with_own[0] * with_own[1]
    together = reliability**2 * (partners[0] == partners[1]) + (1 - reliability**2) / k
    chances = [every, first - every, second - every, together - every]
    return np.maximum([*chances, 1 - sum(chances)], 0)


def normal_points(count: int) -> np.ndarray:
    """Evenly spaced quantiles of the standard normal distribution."""
    return ndtri((np.arange(count) + 0.5) / count)


@lru_cache(maxsize=16)
def _channel(k: int) -> tuple[np.ndarray, np.ndarray]:
    """At each of `_SIGNALS`, the overlap of beliefs with the truth (0 to 1) and the chance of a wrong cluster."""
    own, weights = np.polynomial.hermite_e.hermegauss(41)
    weights, root = weights / weights.sum(), np.sqrt(_SIGNALS)[:, None]
    error = -np.expm1((k - 1) * log_ndtr(root + own)) @ weights
    rivals = min(k - 1, _MOST_RIVALS)
    noise = np.random.default_rng(0).permuted(np.tile(normal_points(100), (rivals, 1)), axis=1)
    against = logsumexp(root[:, :, None] * noise, axis=1) + np.log((k - 1) / rivals)
    lead = (root**2 + root * own)[:, :, None] - against[:, None]
    belief = (1 / (1 + np.exp(-lead))).mean(axis=2) @ weights
    return np.maximum.accumulate(np.clip((k * belief - 1) / (k - 1), 0, 1)), error


def error_curve(
    behaviour: Behaviour,
    k: int,
    shares: np.ndarray,
    relative_signal: np.ndarray,
    feature_error: float | None = None,
) -> np.ndarray:
    """The share misplaced at each of `SHOWINGS`, for kinds of item with these shares and relative signals.

    Features add the signal at which that share would be misplaced.
    """
    overlaps, errors = _channel(k)
    given = 0.0 if feature_error is None else np.interp(-feature_error, -errors, _SIGNALS)
    worth = [behaviour.worth(k, overlap) for overlap in _OVERLAPS]
    overlap = np.full(len(SHOWINGS), _FIRST_OVERLAP)
    for _ in range(_ROUNDS):
        signal = given + np.outer(SHOWINGS * np.interp(overlap, _OVERLAPS, worth), relative_signal)
        overlap = np.maximum(np.interp(signal, _SIGNALS, overlaps) @ shares, _FIRST_OVERLAP / k)
    return np.exp(np.interp(signal, _SIGNALS, np.log(errors + 1e-300))) @ shares
