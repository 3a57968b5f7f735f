"""What the other items say about each item, by three measures of likeness. An item never speaks for itself."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.special import softmax

from explorer.data.features import Features, Matrix
from explorer.data.graph import neighbour_graph
from explorer.data.neighbours import squared_distances
from explorer.data.projection import Projection, are_directions, unit

_NEIGHBOURS, _LANDMARKS, _RIDGE = 10, 500, 1.0
_CHUNK = 1_000
_SMOOTHING_STEPS = 3  # Ward's ARI on ten intents of Banking77 is 0.78 with none, and 0.86 to 0.88 with 2 to 4
_VOTE_FLOOR, _CENTRE_FLOOR = 0.02, 0.002  # no measure rules a cluster out
_LEAST_VARIANCE = 0.05  # in many dimensions any cut through one cluster looks clean
_KERNEL_SCALE = 4.0  # from shares to something like log-odds


class ItemSpace:
    """`points` have unit mean square. Beliefs and scores are (K, items), and begin with the n that have features.

    `distinct` holds the first of each set of identical items.
    """

    _made: "WeakKeyDictionary[Features, ItemSpace]" = WeakKeyDictionary()

    def __init__(self, features: Features) -> None:
        self.projection, self._as_directions = Projection(features), are_directions(features)
        points = self.projection(features.matrix)
        self._radius = float(np.sqrt(np.vecdot(points, points).mean())) or 1.0
        self.points = self.place(features.matrix)
        self.n = n = len(points)
        self._lengths = np.vecdot(self.points, self.points)
        self._covariance = self.points.T @ self.points / n
        self.distinct = np.unique(features.twins, return_index=True)[1]
        self._count = max(min(_NEIGHBOURS, int(np.sqrt(len(self.distinct) / 2))), 1)
        self.graph = neighbour_graph(self.points, self._count, 0, features.twins)
        self._walk = sparse.csr_array(sparse.diags_array(1 / self.graph.sum(axis=1)) @ self.graph)
        self._returns = (self._walk * self._walk.T).sum(axis=1).clip(max=0.99)

    @classmethod
    def of(cls, features: Features) -> "ItemSpace":
        if features not in cls._made:
            cls._made[features] = cls(features)
        return cls._made[features]

    def place(self, matrix: Matrix, dtype: type = np.float32) -> np.ndarray:
        points = self.projection(matrix, dtype)
        return unit(points) if self._as_directions else points / self._radius

    @cached_property
    def smoothed(self) -> np.ndarray:
        """Each point as the mean of where a few steps along the graph lead. Topics stand out more clearly so."""
        points = self.points
        for _ in range(_SMOOTHING_STEPS):
            points = self._walk @ points
        return unit(points) if self._as_directions else points

    def scores(self, beliefs: np.ndarray) -> np.ndarray:
        """(3, K, n): the neighbours' vote, a kernel regression, and the nearness of each cluster's centre.

        Items past the first n have no features, and score 0.
        """
        scores, beliefs = np.zeros((3, *beliefs.shape), np.float32), beliefs[:, : self.n]
        one = (self._walk @ beliefs.T).T
        two = ((self._walk @ one.T).T - self._returns * beliefs) / (1 - self._returns)
        by_vote = np.log(((one + two) / 2).clip(0) + _VOTE_FLOOR)
        by_kernel = _KERNEL_SCALE * self._regression.left_out(beliefs)
        scores[:, :, : self.n] = by_vote, by_kernel, self._by_centre(beliefs)
        return scores

    def neighbours_of(self, points: np.ndarray) -> np.ndarray:
        """The rows of the items nearest to each of these points from `place`."""
        parts = np.array_split(points, len(points) // _CHUNK + 1)
        nearest = (np.argpartition(squared_distances(part, self.points), self._count - 1) for part in parts)
        return np.vstack([each[:, : self._count].copy() for each in nearest])

    @cached_property
    def gaps(self) -> np.ndarray:
        """Each item's distance to its nearest neighbour in the graph, as `gaps_to` measures it."""
        rows, starts = self.projection.rows, self.graph.indptr
        edges = self.graph.tocoo()
        is_link = (edges.row != edges.col) & (edges.data > 0)
        return np.minimum.reduceat(
            np.where(is_link, self.gaps_to(rows, edges.row, edges.col), np.inf), starts[:-1]
        )

    def gaps_to(self, rows: Matrix, these: np.ndarray, items: np.ndarray) -> np.ndarray:
        """From `rows[these]` to `items` in all the features, since the main axes hide what is odd in an item."""
        parts = (slice(start, start + _CHUNK) for start in range(0, len(these), _CHUNK))
        differences = (rows[these[part]] - self.projection.rows[items[part]] for part in parts)
        return np.sqrt(np.concatenate([(each * each).sum(axis=1) for each in differences]))

    def scores_of_new(self, beliefs: np.ndarray, points: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        """As `scores`, for points from `place` and their `neighbours_of`."""
        votes = ((beliefs + (self._walk @ beliefs.T).T) / 2)[:, nearest].mean(axis=2)
        by_kernel = _KERNEL_SCALE * self._regression.at(beliefs, points)
        return np.stack([np.log(votes + _VOTE_FLOOR), by_kernel, self._by_centre(beliefs, points)])

    @cached_property
    def _regression(self) -> "_KernelRidge":
        return _KernelRidge(self.points)

    def _by_centre(self, beliefs: np.ndarray, new: np.ndarray | None = None) -> np.ndarray:
        """For the items themselves, each centre is computed without the item."""
        centres, variance = self._centres(beliefs)
        own = beliefs / (beliefs.sum(axis=1, keepdims=True) + 1) if new is None else np.float32(0)
        points = self.points if new is None else new
        if self._as_directions:
            dots = centres @ points.T
            lengths = np.vecdot(centres, centres)[:, None] - 2 * own * dots + own**2
            nearness = (dots - own) / np.sqrt(lengths.clip(1e-6))
        else:
            nearness = -squared_distances(centres, points) / (1 - own) ** 2 / 2
        return np.asarray(np.log(softmax(nearness / max(variance, _LEAST_VARIANCE), axis=0) + _CENTRE_FLOOR))

    def _centres(self, beliefs: np.ndarray) -> tuple[np.ndarray, float]:
        """The clusters' centres, and the variance within clusters along the lines on which those lie."""
        sizes = beliefs.sum(axis=1)
        centres = beliefs @ self.points / (sizes[:, None] + 1)
        between = centres.T * sizes @ centres / self.n
        return centres, float(np.sum((self._covariance - between) * between) / (np.trace(between) + 1e-9))


class _KernelRidge:
    """Ridge regression with an RBF kernel, through landmarks (Nyström). Its hat matrix is basis @ basis.T."""

    def __init__(self, points: np.ndarray) -> None:
        self._landmarks = points[np.random.default_rng(0).permutation(len(points))[:_LANDMARKS]]
        distances = squared_distances(self._landmarks, self._landmarks)
        near = np.quantile(distances[distances > 1e-6], 0.05) if (distances > 1e-6).any() else 1.0
        self._width = float(near)
        values, vectors = np.linalg.eigh(np.exp(-distances / self._width))
        whitening = vectors[:, values > 1e-3] / np.sqrt(values[values > 1e-3])
        mapped = self._kernel(points) @ whitening
        values, vectors = np.linalg.eigh(mapped.T @ mapped)
        rotation = (vectors / np.sqrt(values.clip(0) + _RIDGE))[:, ::-1]
        self._to_basis, self.basis = whitening @ rotation, mapped @ rotation
        self._leverage = np.vecdot(self.basis, self.basis)

    def left_out(self, beliefs: np.ndarray) -> np.ndarray:
        centred = beliefs - beliefs.mean(axis=1, keepdims=True)
        return np.asarray(
            (centred @ self.basis @ self.basis.T - self._leverage * centred) / (1 - self._leverage)
        )

    def at(self, beliefs: np.ndarray, points: np.ndarray) -> np.ndarray:
        centred = beliefs - beliefs.mean(axis=1, keepdims=True)
        return np.asarray(centred @ self.basis @ (self._kernel(points) @ self._to_basis).T)

    def _kernel(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(-np.minimum(squared_distances(points, self._landmarks) / self._width, 30)))
