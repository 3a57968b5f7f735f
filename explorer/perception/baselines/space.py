"""Items as points, with what several methods derive from them computed once."""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from explorer.data.features import Matrix, dense

NEIGHBOURS = 10
_MOST_TO_COMPRESS = 1_500


class Space:
    def __init__(self, points: Matrix) -> None:
        self.points = points.astype(np.float64, copy=False)

    @cached_property
    def compact(self) -> Matrix:
        """Points with the same inner products; wide features shrink to a column for each item."""
        n, width = self.points.shape
        if width <= n or n > _MOST_TO_COMPRESS:
            return self.points
        values, vectors = linalg.eigh(self.gram, driver="evd")
        return vectors * np.sqrt(values.clip(0))

    @cached_property
    def gram(self) -> np.ndarray:
        return dense(self.points @ self.points.T)

    @cached_property
    def spreads(self) -> np.ndarray:
        """Each column's standard deviation."""
        if isinstance(self.points, np.ndarray):
            return self.points.std(axis=0)
        return np.sqrt(((self.points**2).mean(axis=0) - self.points.mean(axis=0) ** 2).clip(0))

    def squared_distances(self) -> np.ndarray:
        lengths = self.gram.diagonal()
        return (lengths[:, None] + lengths - 2 * self.gram).clip(0)

    @cached_property
    def laplacian(self) -> np.ndarray:
        """Normalised Laplacian of the nearest-neighbour graph, with Gaussian weights."""
        distances = self.squared_distances()
        n = len(distances)
        np.fill_diagonal(distances, np.inf)
        rank = min(NEIGHBOURS, n - 1) - 1
        reach = np.partition(distances, rank, axis=1)[:, rank]
        # Each pair has its own width, or seeds, which LPE and NPE pull far out, would lose their neighbours.
        widths = np.maximum(reach[:, None], reach) + 1e-12 * self.gram.diagonal().max() + 1e-300
        near = distances <= widths
        # A faint link between all items keeps the graph in one piece.
        weights = np.full((n, n), 1e-4 / n)
        weights[near] += np.exp(-distances[near] / widths[near])
        scale = weights.sum(axis=1) ** -0.5
        return np.eye(n) - scale[:, None] * weights * scale

    def augmented(self, columns: np.ndarray) -> "Space":
        points = self.compact
        if isinstance(points, np.ndarray):
            return Space(np.hstack([points, columns]))
        return Space(sparse.csr_array(sparse.hstack([points, sparse.csr_array(columns)])))


def group_means(points: Matrix, members: np.ndarray) -> np.ndarray:
    return (members / members.sum(axis=0)).T @ points


def bottom_eigenvectors(matrix: np.ndarray, count: int) -> np.ndarray:
    return linalg.eigh(matrix, subset_by_index=(0, min(count, len(matrix)) - 1))[1]
