"""Nearest neighbours without an n × n array."""

import numpy as np

_EXACT_UP_TO = 8_000
_CELL, _SPILL, _MOST_CANDIDATES, _CHUNK = 500, 6, 20_000, 500


def squared_distances(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    distances = one @ other.T
    distances *= -2
    distances += np.vecdot(one, one)[:, None]
    distances += np.vecdot(other, other)
    return np.maximum(distances, 0, out=distances)


def nearest_among(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each point, the position of the nearest of `others`."""
    parts = np.array_split(points, len(points) // _CHUNK + 1)
    return np.concatenate([squared_distances(part, others).argmin(axis=1) for part in parts])


def nearest_neighbours(points: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """(n, count) positions and squared distances. Approximate for many points; a missing one is infinitely far."""
    neighbours = np.tile(np.arange(len(points))[:, None], count)
    distances = np.full(neighbours.shape, np.inf)
    for members, candidates in _cells(points, seed):
        found, nearby = min(count, len(candidates) - 1), points[candidates]
        for start in range(0, len(members) if found > 0 else 0, _CHUNK):
            rows = members[start : start + _CHUNK]
            apart = squared_distances(points[rows], nearby)
            apart[rows[:, None] == candidates] = np.inf
            nearest = np.argpartition(apart, found - 1, axis=1)[:, :found]
            neighbours[rows, :found] = candidates[nearest]
            distances[rows, :found] = np.take_along_axis(apart, nearest, axis=1)
    return neighbours, distances


def _cells(points: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each k-means cell's points, and the points that have it among their nearest few cells."""
    n = len(points)
    if n <= _EXACT_UP_TO:
        return [(np.arange(n), np.arange(n))]
    from sklearn.cluster import MiniBatchKMeans

    rng = np.random.default_rng(seed)
    kmeans = MiniBatchKMeans(
        n // _CELL, init="random", n_init=1, max_iter=3, batch_size=4096, random_state=seed
    )
    centres = kmeans.fit(points).cluster_centers_
    parts = np.array_split(points, n // 5_000 + 1)
    ranked = np.vstack(
        [np.argsort(squared_distances(part, centres), axis=1)[:, :_SPILL].copy() for part in parts]
    )
    cells = []
    for cell in np.unique(ranked[:, 0]):
        candidates = np.flatnonzero((ranked == cell).any(axis=1))
        if len(candidates) > _MOST_CANDIDATES:
            candidates = rng.choice(candidates, _MOST_CANDIDATES, replace=False)
        cells.append((np.flatnonzero(ranked[:, 0] == cell), candidates))
    return cells
