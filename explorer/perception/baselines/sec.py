"""Spectral embedded clustering (Nie et al., 2009), finished by OKM*."""

import numpy as np
from scipy import linalg
from sklearn.preprocessing import normalize

from explorer.perception.baselines.okm import seeded_okm
from explorer.perception.baselines.space import Space, bottom_eigenvectors

_PENALTY = 0.1
_RIDGE = 1.0


def seeded_sec(space: Space, seeded: np.ndarray) -> np.ndarray:
    """SEC*: coordinates that are smooth on the graph and close to a linear function of the features."""
    vectors = bottom_eigenvectors(space.laplacian + _PENALTY * linear_misfit(space.gram), seeded.shape[1])
    return seeded_okm(Space(normalize(vectors)), seeded)


def linear_misfit(gram: np.ndarray) -> np.ndarray:
    """The matrix R for which fᵀRf is the least cost of a ridge regression of f, with an intercept.

    The ridge weight is relative to the total variance, so the features' unit does not matter.
    """
    n, means = len(gram), gram.mean(axis=0)
    centred = gram - means - means[:, None] + means.mean()
    ridge = max(_RIDGE * centred.trace() / n, 1e-10 * gram.trace() / n) or 1.0
    return linalg.inv(centred / ridge + np.eye(n)) - 1 / n
