"""Groups cut from an embedding, for items that vary gradually."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

DISTINCT = 0.7
"""The silhouette above which groups have gaps between them (Kaufman and Rousseeuw). An even line scores 0.63."""


def cut(points: np.ndarray, k: int, rng: np.random.Generator, starts: int = 1) -> np.ndarray:
    """Labels from k-means, with fewer than k groups if there are fewer distinct points."""
    points = points.round(4)
    k = min(k, len(np.unique(points, axis=0)))
    return KMeans(k, n_init=starts, random_state=rng.integers(2**31)).fit_predict(points).astype(np.intp)


def best_cut(
    points: np.ndarray, counts: range, rng: np.random.Generator, tick: Callable[[], None]
) -> tuple[np.ndarray, float]:
    """Of the cuts into these numbers of groups, the one with the best silhouette, and that silhouette."""
    judged = rng.permutation(len(points))[:1000]
    distances = cdist(points[judged], points[judged])
    scored = []
    for k in counts:
        tick()
        labels = cut(points, k, rng, starts=3)
        scorable = 1 < len(np.unique(labels[judged])) < len(judged)
        scored.append(
            (labels, silhouette_score(distances, labels[judged], metric="precomputed") if scorable else 0)
        )
    return max(scored, key=lambda found: found[1])


def cut_chances(points: np.ndarray, labels: np.ndarray, silhouette: float) -> np.ndarray:
    """(n, K) chances under round Gaussian groups. Without gaps, only the silhouette's share of that is believed."""
    centres = np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])
    squared = cdist(points, centres, "sqeuclidean")
    # A group's whole scatter stands in for its variance towards a neighbour, which errs on the safe side.
    chances = softmax(-squared / (2 * squared.min(axis=1).mean() + 1e-9), axis=1)
    trust = 1.0 if silhouette > DISTINCT else max(silhouette, 0.01)
    return trust * chances + (1 - trust) / len(centres)
