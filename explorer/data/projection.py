"""Features on their main axes, where other rows like them can be put too."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from explorer.data.features import Features, Matrix

_DIMENSIONS, _MOST_SAMPLED, _FEWEST_COLUMNS = 128, 5_000, 100


def unit(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / (np.sqrt(np.vecdot(rows, rows))[:, None] + 1e-9))


def are_directions(features: Features) -> bool:
    """Among many columns the angle between two rows says more than their distance."""
    return bool(features.terms or features.encoder) or features.matrix.shape[1] > _FEWEST_COLUMNS


class Projection:
    """`rows` are the features in single precision and in comparable units; sparse ones have unit length."""

    def __init__(self, features: Features) -> None:
        self._units = features.units()
        self.rows = rows = self.comparable(features.matrix)
        self._mean = np.asarray(rows.mean(axis=0))
        sample = rows if sparse.issparse(rows) else rows[:: len(features) // _MOST_SAMPLED + 1] - self._mean
        self._axes = randomized_svd(sample, min(_DIMENSIONS, *sample.shape), random_state=0)[2].T

    def __call__(self, matrix: Matrix, dtype: type = np.float32) -> np.ndarray:
        """Centred coordinates, the main axis first."""
        axes = self._axes.astype(dtype, copy=False)
        return np.asarray(self.comparable(matrix) @ axes - self._mean @ axes, dtype)

    def comparable(self, matrix: Matrix) -> Matrix:
        rows = (matrix if self._units is None else matrix / self._units).astype(np.float32, copy=False)
        if isinstance(rows, np.ndarray):
            return rows
        return sparse.csr_array(sparse.diags_array(1 / (sparse.linalg.norm(rows, axis=1) + 1e-9)) @ rows)
