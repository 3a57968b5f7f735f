"""An ordinal embedding: each item is a point, and the nearer two are, the likelier they are kept together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import softmax

from explorer.crowd.forced_choice.triplets import FIRST, SECOND, Triplets, choice_shares, slopes

DIMENSIONS = 12
"""An upper limit: the ridge flattens the dimensions that the answers do not need."""
_STEPS = 40
_THIRD_ITEMS = 100
LEVELS = np.array([0, 0.2, 0.4, 0.6, 0.75, 0.9, 0.99])
"""The skills that a worker can have. Nobody is perfect, so no single answer rules anything out."""
USUAL_LEVEL = 5


@dataclass(frozen=True)
class Embedding:
    points: np.ndarray
    skills: np.ndarray

    def shares(self, triplets: Triplets) -> np.ndarray:
        """The (3, m) chances that an attentive person chooses each pair."""
        return choice_shares(-_distances(self.points, triplets), triplets.free)

    def similarity(self, rng: np.random.Generator) -> np.ndarray:
        """Each pair's chance that a random third item is the odd one out, for an attentive person."""
        n = len(self.points)
        odds = np.exp(-np.minimum(_softened(cdist(self.points, self.points, "sqeuclidean")), 60), dtype="f4")
        total, count = np.zeros((n, n), "f4"), np.zeros(n)
        thirds = rng.permutation(n)[:_THIRD_ITEMS]
        for third in thirds:
            kept = odds / (odds + (odds[third] + odds[third, :, None]))
            kept[third] = kept[:, third] = 0
            total += kept
        count[thirds] = 1
        return total / np.maximum(len(thirds) - count - count[:, None], 1)


def random_embedding(triplets: Triplets, rng: np.random.Generator) -> Embedding:
    points = rng.normal(0, 0.1, (triplets.n, DIMENSIONS))
    return Embedding(points, np.full(triplets.n_workers, LEVELS[USUAL_LEVEL]))


def refit(start: Embedding, triplets: Triplets, ridge: float, tick: Callable[[], None]) -> Embedding:
    """Improve the points, and then the skills. `tick` is called at each step."""
    # Items that were shown often have a steeper loss; scaling evens that out for the optimiser.
    scale = (1 + np.bincount(triplets.items.ravel(), minlength=triplets.n))[:, None] ** -0.5

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        tick()
        value, gradient = loss(flat.reshape(triplets.n, -1) * scale, triplets, start.skills, ridge)
        return value, (gradient * scale).ravel()

    flat = (start.points / scale).ravel()
    flat = minimize(objective, flat, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    points = flat.reshape(triplets.n, -1) * scale
    attentive = Embedding(points, start.skills).shares(triplets)[0]
    return Embedding(points, LEVELS @ skill_beliefs(triplets, attentive))


def loss(
    points: np.ndarray, triplets: Triplets, skills: np.ndarray, ridge: float
) -> tuple[float, np.ndarray]:
    """The negative log-posterior of the points, and its gradient."""
    distances = _distances(points, triplets)
    shares = choice_shares(-distances, triplets.free)
    value = ridge / 2 * np.sum(points**2) - np.log(triplets.with_lapses(shares[0], skills)).sum()
    ends = triplets.items[FIRST].ravel(), triplets.items[SECOND].ravel()
    pull = sparse.coo_array(((slopes(triplets, shares, skills) / distances).ravel(), ends), (triplets.n,) * 2)
    padded = np.column_stack([points, np.ones(triplets.n)])
    pulled = pull @ padded + pull.T @ padded
    return value, (ridge + pulled[:, -1:]) * points - pulled[:, :-1]


def _distances(points: np.ndarray, triplets: Triplets) -> np.ndarray:
    first, second = triplets.items[FIRST], triplets.items[SECOND]
    if triplets.n**2 < 3 * len(triplets) * DIMENSIONS:
        products = (points @ points.T).take(first * triplets.n + second)
    else:
        products = np.einsum("pmd,pmd->pm", points.take(first, axis=0), points.take(second, axis=0))
    norms = np.sum(points**2, axis=1)
    return _softened(norms[first] + norms[second] - 2 * products)


def _softened(squared: np.ndarray) -> np.ndarray:
    """The distance, rounded off near 0 so that it has a gradient there."""
    return np.sqrt(1 + squared)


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
