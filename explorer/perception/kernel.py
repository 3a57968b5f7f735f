"""How alike items are, judged by distance and by the paths between them through all the other items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from explorer.data.features import Features
from explorer.data.graph import neighbour_graph, resolvent, symmetric_walk
from explorer.data.neighbours import squared_distances

_DENSE_UP_TO = 1_200
_NEIGHBOURS, _SLOW_MODES, _MOST_DAMPING = 10, 3, 0.05
_LANDMARKS, _PROBE_ENTRIES, _COLUMNS = 512, 2_400_000, 64
_MOST_DIMENSIONS = 100


@dataclass(frozen=True)
class Kernel:
    """An n × n kernel, known by its products with (n, c) arrays and by its diagonal."""

    times: Callable[[np.ndarray], np.ndarray]
    diagonal: np.ndarray

    def columns(self, items: np.ndarray) -> np.ndarray:
        columns = np.zeros((len(self.diagonal), len(items)), self.diagonal.dtype)
        columns[items, np.arange(len(items))] = 1
        for start in range(0, len(items), _COLUMNS):
            part = slice(start, start + _COLUMNS)
            columns[:, part] = self.times(columns[:, part])
        return columns

    def with_unit_diagonal(self) -> "Kernel":
        scale = np.maximum(self.diagonal, 1e-6)[:, None] ** -0.5
        return Kernel(lambda block: scale * self.times(scale * block), np.ones_like(self.diagonal))

    def centred(self) -> "Kernel":
        """With the mean item at the origin, and a mean diagonal of 1."""
        means = self.times(np.ones_like(self.diagonal)[:, None])[:, 0] / len(self.diagonal)
        diagonal = np.maximum(self.diagonal - 2 * means + means.mean(), 0)
        size = max(float(diagonal.mean()), 1e-6)

        def times(block: np.ndarray) -> np.ndarray:
            product = self.times(block - block.mean(axis=0))
            return (product - product.mean(axis=0)) / size

        return Kernel(times, diagonal / size)


class ItemKernel:
    """The RBF kernel and the graph kernel (L + εI)⁻² of a set of items, centred."""

    _made: "WeakKeyDictionary[Features, tuple[int, ItemKernel]]" = WeakKeyDictionary()

    def __init__(self, features: Features, seed: int = 0) -> None:
        points, rng = coordinates(features, seed), np.random.default_rng(seed)
        self._rbf = _rbf_kernel(points, rng).centred()
        self._graph = _graph_kernel(points, features.twins, rng, seed).with_unit_diagonal().centred()

    @classmethod
    def of(cls, features: Features, seed: int) -> "ItemKernel":
        made = cls._made.get(features)
        if made is None or made[0] != seed:
            made = cls._made[features] = (seed, cls(features, seed))
        return made[1]

    def mixed_columns(self, items: np.ndarray, graph_shares: tuple[float, ...]) -> list[np.ndarray]:
        """`mixed(share).columns(items)` for each share, at the price of one."""
        rbf, graph, mixes = self._rbf.columns(items), self._graph.columns(items), []
        for share in graph_shares:
            scale = np.maximum((1 - share) * self._rbf.diagonal + share * self._graph.diagonal, 1e-6) ** -0.5
            mixes.append(((1 - share) * rbf + share * graph) * scale[:, None] * scale[items])
        return mixes

    def mixed(self, graph_share: float) -> Kernel:
        rbf, graph = self._rbf, self._graph
        return Kernel(
            lambda block: (1 - graph_share) * rbf.times(block) + graph_share * graph.times(block),
            (1 - graph_share) * rbf.diagonal + graph_share * graph.diagonal,
        ).with_unit_diagonal()


def coordinates(features: Features, seed: int) -> np.ndarray:
    """Dense, centred points of unit mean square. Sparse rows become directions in their main dimensions (LSA)."""
    matrix = _with_short_tails(features).scaled()
    # Counts and TF-IDF behave alike whether they come as a sparse or as a dense array.
    nonzero = np.count_nonzero(matrix if isinstance(matrix, np.ndarray) else matrix.data)
    wordlike = matrix.shape[1] > _MOST_DIMENSIONS and nonzero < 0.1 * matrix.shape[0] * matrix.shape[1]
    if features.terms or wordlike:
        dimensions = min(_MOST_DIMENSIONS, *matrix.shape)
        left, sizes, _ = randomized_svd(normalize(features.matrix), dimensions, random_state=seed)
        matrix = normalize(left * sizes)
    elif not isinstance(matrix, np.ndarray):
        matrix = _with_short_tails(Features(matrix.toarray())).scaled()
    points = matrix - matrix.mean(axis=0)
    points /= np.sqrt(np.vecdot(points, points).mean()) or 1
    return points.astype(np.float64 if len(points) <= _DENSE_UP_TO else np.float32, copy=False)


def _with_short_tails(features: Features) -> Features:
    """Columns like incomes go on a near-logarithmic scale, or their few large values would decide every distance."""
    matrix = features.matrix
    if not isinstance(matrix, np.ndarray):
        return features
    sample = matrix[:: len(matrix) // 2_000 + 1]
    low, middle, high = np.percentile(sample, (25, 50, 75), axis=0)
    heavy = (high > low) & (sample.std(axis=0) > 1.5 * (high - low))
    if heavy.mean() < 0.25:  # a few are as likely to be chance, or the margins of pictures
        return features
    unit, matrix = (high - low)[heavy] / 2, matrix.copy()
    matrix[:, heavy] = unit * np.arcsinh((matrix[:, heavy] - middle[heavy]) / unit)
    return Features(matrix)


def _rbf_kernel(points: np.ndarray, rng: np.random.Generator) -> Kernel:
    """exp(-d² / median d²); for many items, Nyström's approximation."""
    dense = len(points) <= _DENSE_UP_TO
    landmarks = points if dense else points[rng.permutation(len(points))[:_LANDMARKS]]
    inner = squared_distances(landmarks, landmarks).astype(float)
    width = float(np.median(inner[inner > 1e-6])) if (inner > 1e-6).any() else 1.0
    inner = np.exp(-inner / width)
    if dense:
        return Kernel(inner.__matmul__, np.ones(len(points)))
    values, vectors = np.linalg.eigh(inner)
    kept = values > 1e-5 * values[-1]
    whitening = (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    factor = np.exp(squared_distances(points, landmarks) / -width) @ whitening
    return Kernel(lambda block: factor @ (factor.T @ block), np.vecdot(factor, factor))


def _graph_kernel(points: np.ndarray, twins: np.ndarray, rng: np.random.Generator, seed: int) -> Kernel:
    n = len(points)
    walk = symmetric_walk(neighbour_graph(points, min(_NEIGHBOURS, int(np.sqrt(n)), n - 1), seed, twins))
    if n <= _DENSE_UP_TO:
        # Along a thin curve influence spreads slowly, which shows as small eigenvalues, so ε follows them.
        values, vectors = np.linalg.eigh(np.eye(n) - walk.toarray())
        damping = np.clip(values[min(_SLOW_MODES, n - 1)], _MOST_DAMPING / 50, _MOST_DAMPING)
        square = (vectors / (values + damping) ** 2) @ vectors.T
        return Kernel(square.__matmul__, np.diag(square))
    # Among more items a seed's influence must travel further.
    spread = partial(resolvent, walk, max(_MOST_DAMPING * float(np.sqrt(500 / n)), _MOST_DAMPING / 10))
    probes = spread(
        rng.choice(np.array([-1, 1], np.float32), (n, int(np.clip(_PROBE_ENTRIES // n, 32, 256))))
    )
    return Kernel(lambda block: spread(spread(block)), np.mean(probes**2, axis=1))
