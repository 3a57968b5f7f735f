"""Hiding answers, and scoring how well they are predicted."""

from dataclasses import dataclass

import numpy as np

from explorer.crowd.forced_choice.triplets import Triplets

_PARTS = 5
_ENOUGH_HIDDEN = 2_000
_MOST_ANSWERS, _MOST_AN_ITEM = 50_000, 100


def folds(triplets: Triplets, rng: np.random.Generator) -> list[tuple[Triplets, Triplets]]:
    """Shown and hidden answers. All about the same three items are hidden together, so memory earns nothing."""
    low, middle, high = np.sort(triplets.items, axis=0)
    question = np.unique((low * triplets.n + middle) * triplets.n + high, return_inverse=True)[1]
    part = rng.permutation(question.max() + 1)[question] % _PARTS
    used = rng.permutation(len(triplets)) < max(_MOST_ANSWERS, _MOST_AN_ITEM * triplets.n)
    count = min(_PARTS, part.max() + 1, int(np.ceil(_ENOUGH_HIDDEN * _PARTS / len(triplets))))
    return [(triplets.take(used & (part != i)), triplets.take(used & (part == i))) for i in range(count)]


@dataclass(frozen=True)
class Score:
    """For each hidden answer: the log-probability gained over chance, and whether it was the model's first choice."""

    gains: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(cls, predictions: list[tuple[Triplets, np.ndarray, np.ndarray]]) -> "Score":
        """From each fold's hidden answers, an attentive person's (3, m) shares, and the workers' skills."""
        gains, hits = [], []
        for hidden, shares, skills in predictions:
            gains.append(np.log(hidden.with_lapses(shares[0], skills) / hidden.chance))
            # The chosen pair is always listed first, so a tie must not count as a hit.
            best = np.isclose(shares, shares.max(axis=0), rtol=1e-9)
            hits.append(best[0] / best.sum(axis=0))
        return cls(np.concatenate(gains), np.concatenate(hits))
