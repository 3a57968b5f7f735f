"""Texts and encoded pictures as directions, among which a user's words have a place too."""

from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from explorer.data.features import Features, dense
from explorer.data.graph import neighbour_graph, resolvent, symmetric_walk
from explorer.data.projection import Projection, are_directions, unit
from explorer.perception.kernel import coordinates

_NEIGHBOURS, _DAMPING = 7, 0.3


def unit_points(features: Features, rows: np.ndarray) -> np.ndarray:
    """These items as directions from the mean item, whatever the features are."""
    return (
        Directions.of(features).points[rows]
        if are_directions(features)
        else unit(coordinates(features, 0)[rows])
    )


class Directions:
    """`points` are the items on their main axes, centred and of unit length; `smoothed` blends in their neighbours."""

    _made: "WeakKeyDictionary[Features, Directions]" = WeakKeyDictionary()

    def __init__(self, features: Features) -> None:
        self._projection = Projection(features)
        self.points = self.place(features.matrix)
        self.neighbours = max(min(_NEIGHBOURS, int(np.sqrt(len(features) / 2))), 1)
        self.graph = neighbour_graph(self.points, self.neighbours, 0, features.twins)
        self.average = sparse.csr_array(sparse.diags_array(1 / self.graph.sum(axis=1)) @ self.graph)
        self._walk = symmetric_walk(self.graph)
        self.smoothed = unit(self.points + self.average @ self.points)

    @classmethod
    def of(cls, features: Features) -> "Directions":
        if features not in cls._made:
            cls._made[features] = cls(features)
        return cls._made[features]

    def place(self, rows: np.ndarray | sparse.csr_array) -> np.ndarray:
        """The points of rows like the features'."""
        return unit(self._projection(rows))

    def likeness(self, rows: np.ndarray | sparse.csr_array) -> np.ndarray:
        """(items, rows) cosines. Word counts are compared in full, as the main axes leave out rare words."""
        if sparse.issparse(rows):
            return dense(self._projection.rows @ rows.T).astype(np.float32)
        return np.asarray(self.points @ self.place(rows).T)

    def spread(self, sources: np.ndarray) -> np.ndarray:
        """What reaches each item from (items, groups) sources, along paths between neighbours."""
        once = np.maximum(resolvent(self._walk, _DAMPING, sources), 0)
        return np.maximum(resolvent(self._walk, _DAMPING, once), 0)
