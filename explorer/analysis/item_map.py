"""A 2-D map of the items, to pick seeds on. No method sees it."""

from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from explorer.data.features import Features
from explorer.topics.space import ItemSpace

MOST_MAPPED = 1500
_COMPONENTS = 50
_maps: WeakKeyDictionary[Features, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


def item_map(features: Features, apart: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The rows on the map, and their places: t-SNE, or the features themselves if there are at most two.

    With `apart`, each item moves to a cell of its own on a grid, so that pictures do not hide each other.
    """
    if features not in _maps:
        rows = np.sort(np.random.default_rng(0).permutation(len(features))[:MOST_MAPPED])
        if features.matrix.shape[1] > 2:
            # Part of the way to the points that the tree of topics is grown on, so that a topic lies in one place.
            space = ItemSpace.of(features)
            places = _places((2 * space.points + space.smoothed)[rows])
        else:
            places = _places(features.scaled()[rows])
        _maps[features] = rows, _on_a_grid(places) if apart else places
    return _maps[features]


def _on_a_grid(places: np.ndarray) -> np.ndarray:
    down = int(np.sqrt(1.45 * len(places))) + 1
    cells = np.array(list(np.ndindex(int(1.45 * down), down)))
    spread = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-12) * cells.max(axis=0)
    return cells[linear_sum_assignment(cdist(spread, cells, "sqeuclidean"))[1]].astype(float)


def _places(matrix: np.ndarray | sparse.csr_array) -> np.ndarray:
    from sklearn.manifold import TSNE
    from sklearn.utils.extmath import randomized_svd

    if matrix.shape[1] > 2:
        centred = matrix if sparse.issparse(matrix) else matrix - matrix.mean(axis=0)
        left, values, _ = randomized_svd(centred, min(_COMPONENTS, *matrix.shape), random_state=0)
        matrix = left * values
    points = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    if points.shape[1] <= 2 or len(points) < 20 or not np.ptp(points, axis=0).any():
        return np.pad(points, ((0, 0), (0, 1)))[:, :2]
    # Fewer steps than usual: the neighbourhoods are settled by then, and someone is waiting.
    return TSNE(perplexity=min(20, len(points) / 4), max_iter=350, angle=0.8, random_state=0).fit_transform(
        points
    )
