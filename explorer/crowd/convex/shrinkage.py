"""Eigenvalue shrinkage of a matrix that changes a little from one call to the next."""

import numpy as np

_OVERSAMPLING = 4
_PERTURB_EVERY = 4


class Shrinkage:
    """Tracks the eigenvectors of largest magnitude. The block grows with the rank, up to a full decomposition."""

    def __init__(self, n: int, dtype: type) -> None:
        self._rng = np.random.default_rng(0)
        self._n, self._calls, self._rank, self._exact_next = n, 0, 1, False
        self._basis: np.ndarray = np.zeros((n, min(n, 2 * _OVERSAMPLING)), dtype)
        self._basis[:, 0] = n**-0.5

    def factors(self, matrix: np.ndarray, threshold: float, steps: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues that survive shrinking towards 0 by `threshold`, so shrunk, and their vectors."""
        width = self._basis.shape[1]
        if self._exact_next or 5 * width > self._n:
            values, vectors = _by_magnitude(*np.linalg.eigh(matrix))
        else:
            vectors = self._basis if self._calls % _PERTURB_EVERY else self._perturbed()
            for _ in range(steps):
                values, vectors = _ritz_step(matrix, vectors[:, :width])
        rank = int((np.abs(values) > threshold).sum())
        self._basis = np.ascontiguousarray(
            vectors[:, : max(rank + _OVERSAMPLING + rank // 4, 2 * _OVERSAMPLING)]
        )
        self._calls, self._rank, self._exact_next = self._calls + 1, rank, False
        return values[:rank] - np.sign(values[:rank]) * threshold, vectors[:, :rank]

    def restart(self) -> None:
        """Decompose fully once, for when an eigenvector may have been missed."""
        self._exact_next = True

    def _perturbed(self) -> np.ndarray:
        """Noise on the spare vectors lets them reach parts of a disconnected graph on which they were 0."""
        spare = self._basis[:, self._rank :]
        spare += self._rng.standard_normal(spare.shape) * (0.05 / np.sqrt(self._n))
        return np.linalg.qr(self._basis)[0]


def _ritz_step(matrix: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best eigenpairs in the span of the basis and its image."""
    image = matrix @ basis
    added = np.linalg.qr(np.hstack([basis, image]))[0][:, basis.shape[1] :]
    span = np.hstack([basis, added])
    values, mixes = _by_magnitude(*np.linalg.eigh(span.T @ np.hstack([image, matrix @ added])))
    return values, span @ mixes


def _by_magnitude(values: np.ndarray, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-np.abs(values))
    return values[order], vectors[:, order]
