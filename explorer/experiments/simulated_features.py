"""Features for simulated items: normal clouds, as far apart as it takes to reveal a given share of the clusters."""

from functools import lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from explorer.crowd.population import Population
from explorer.crowd.sampling import random_stream
from explorer.data import Features

MOST_REVEALED = 0.99
_IDLE_COLUMNS = 4


def separation(k: int, reveal: float) -> float:
    """Each cloud's distance from the origin, at which the nearest centre is right for reveal + (1 − reveal) / k."""
    points, weights = np.polynomial.hermite_e.hermegauss(61)

    def excess(distance: float) -> float:
        right = np.average(ndtr(points + distance) ** (k - 1), weights=weights)
        return float(right - reveal - (1 - reveal) / k)

    return float(brentq(excess, -1, 12)) if k > 1 else 0.0


@lru_cache(maxsize=8)
def simulate_features(population: Population, reveal: float, seed: int) -> Features:
    """Each cluster lies along an axis of its own, and outliers anywhere on the others."""
    truth, k = population.labels(), population.k
    points = random_stream(seed, "features").normal(size=(len(truth), k + _IDLE_COLUMNS))
    members, distance = np.flatnonzero(truth >= 0), separation(k, reveal)
    points[members, truth[members]] += distance
    points[truth < 0, k:] *= 1 + distance / 2
    return Features(points)
