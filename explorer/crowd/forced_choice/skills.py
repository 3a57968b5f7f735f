"""Workers' skill: the share of their answers that are not random clicks."""

import numpy as np
from scipy.special import softmax

from explorer.crowd.forced_choice.triplets import Triplets

LEVELS = np.array([0, 0.2, 0.4, 0.6, 0.75, 0.9, 0.99])
"""The skills that a worker can have. Nobody is perfect, so no single answer rules anything out."""
USUAL_LEVEL = 5


def skill_beliefs(triplets: Triplets, attentive: np.ndarray) -> np.ndarray:
    """(levels, workers) posteriors, given each answer's probability for an attentive person.

    How common each level is in this crowd is learnt too.
    """
    lift = attentive / triplets.chance - 1
    evidence = [np.bincount(triplets.workers, np.log1p(level * lift), triplets.n_workers) for level in LEVELS]
    likelihood = softmax(evidence, axis=0)
    common = np.ones(len(LEVELS))
    for _ in range(10):
        common = 1 + common * (likelihood @ (1 / (common @ likelihood)))
    return common[:, None] * likelihood / (common @ likelihood)
