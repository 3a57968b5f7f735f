"""The exact solvers of LPE and NPE: Newton's method over the quadratic pieces of the loss."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import lapack
from sklearn.exceptions import ConvergenceWarning

from explorer.perception.pe_loss import ColumnLoss, Piece, Supervision
from explorer.perception.pe_ridge import (
    best_step,
    growing_nnls,
    nonnegative_ridge,
    solve_ridge,
    squared_column_norms,
)

MAX_STEPS = 500
SMALLEST_RIDGE = 1e-12  # times the scale of the data; it stands in for γ = 0


@dataclass(frozen=True)
class LinearModel:
    """z = Xw + b with w, b ≥ 0. The weights are w with b appended."""

    X: Any

    def predict(self, weights: np.ndarray) -> np.ndarray:
        return self.X @ weights[:-1] + weights[-1]

    def inner(self, weights: np.ndarray, other: np.ndarray, other_z: np.ndarray) -> float:
        return weights[:-1] @ other[:-1]

    def solve(self, piece: Piece, gamma: float, start: np.ndarray) -> np.ndarray:
        ones = piece.times(np.ones((len(piece.rows), 1)))[:, 0]
        return nonnegative_ridge(piece.times(self.X[piece.rows]), piece.target, gamma, start, ones)


@dataclass(frozen=True)
class KernelModel:
    """z = Kc, with c ≥ 0 if `nonnegative`."""

    K: np.ndarray
    nonnegative: bool

    def predict(self, weights: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(weights)
        return weights[used] @ self.K[used]

    def inner(self, weights: np.ndarray, other: np.ndarray, other_z: np.ndarray) -> float:
        return weights @ other_z

    def solve(self, piece: Piece, gamma: float, start: np.ndarray) -> np.ndarray:
        design = piece.times(self.K[piece.rows])
        if self.nonnegative:
            return growing_nnls(
                design,
                piece.target,
                start,
                penalty_root=lambda columns: np.sqrt(gamma) * self._root(columns),
                penalty_times=lambda c: gamma * self.predict(c),
            )
        c = np.zeros(len(start))
        gram = piece.times(design[:, piece.rows].T)
        c[piece.rows] = piece.transposed_times(solve_ridge(gram, gamma, piece.target))
        return c

    def _root(self, columns: np.ndarray) -> np.ndarray:
        block = self.K[np.ix_(columns, columns)]
        root, singular = lapack.dpotrf(block)
        if not singular:
            return root
        values, vectors = np.linalg.eigh(block)
        return (vectors * np.sqrt(np.maximum(values, 0))).T


def solve_lpe(X: Any, supervision: Supervision, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """The optimum of Eq. 3: W with b as its last row (d + 1, b), and the prediction XW + b."""
    # Other rows cost nothing unless predicted negative, which X ≥ 0 rules out; so try without them.
    rows, part = supervision.supervised_part()
    few = X[rows]
    norms = squared_column_norms(few) / max(len(rows), 1)
    ridges = _ridges(gamma, norms.sum(), norms[norms > 0].min() if norms.any() else 1.0)
    weights = np.zeros((X.shape[1] + 1, supervision.P.shape[1]))
    equal = supervision.distinct_columns()
    for columns in equal:
        found = _descend(LinearModel(few), ColumnLoss(part, columns[0]), ridges, weights[:, columns[0]])
        weights[:, columns] = found[:, None]
    Z = X @ weights[:-1] + weights[-1]
    for columns in equal:
        if Z[:, columns[0]].min() < 0:
            found = _descend(
                LinearModel(X), ColumnLoss(supervision, columns[0]), ridges, weights[:, columns[0]]
            )
            weights[:, columns], Z[:, columns] = found[:, None], LinearModel(X).predict(found)[:, None]
    return weights, Z


def solve_npe(
    K: np.ndarray, supervision: Supervision, gamma: float, nonnegative: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The optimum of Eq. 6: C (n, b) and the prediction KC."""
    model, scale = KernelModel(K, nonnegative), K.trace() / len(K) or 1.0
    ridges = _ridges(gamma, scale, scale)
    C, Z = np.zeros(supervision.P.shape), np.zeros(supervision.P.shape)
    for columns in supervision.distinct_columns():
        found = _descend(model, ColumnLoss(supervision, columns[0]), ridges, np.zeros(len(K)))
        C[:, columns], Z[:, columns] = found[:, None], model.predict(found)[:, None]
    return C, Z


def embed(Z: np.ndarray, supervision: Supervision) -> np.ndarray:
    """The best F for a prediction."""
    F = np.empty_like(Z)
    for columns in supervision.distinct_columns():
        F[:, columns] = ColumnLoss(supervision, columns[0]).embed(Z[:, columns[0]])[0][:, None]
    return F


def _ridges(gamma: float, largest: float, smallest: float) -> list[float]:
    """Ridge weights that fall to γ. Under a tiny one, Newton's steps are short unless they start close."""
    ridges = [max(gamma, SMALLEST_RIDGE * smallest)]
    while 0 < ridges[0] < 1e-5 * largest < np.inf:
        ridges.insert(0, 100 * ridges[0])
    return ridges


def _descend(
    model: LinearModel | KernelModel, loss: ColumnLoss, ridges: list[float], weights: np.ndarray
) -> np.ndarray:
    for gamma in ridges:
        weights, converged = _newton(model, loss, gamma, weights)
    if not converged:
        warnings.warn("The exact solver stopped early. Try a larger gamma.", ConvergenceWarning, stacklevel=2)
    return weights


def _newton(
    model: LinearModel | KernelModel, loss: ColumnLoss, gamma: float, weights: np.ndarray
) -> tuple[np.ndarray, bool]:
    z = model.predict(weights)
    held = loss.embed(z)[1]
    for _ in range(MAX_STEPS):
        piece = loss.piece(held)
        goal = model.solve(piece, gamma, weights) if piece.target.any() else np.zeros(len(weights))
        reached = model.predict(goal)
        if np.array_equal(loss.embed(reached)[1], held):
            return goal, True  # the piece's minimum lies on the piece, so it is the minimum of the whole
        move, dz = goal - weights, reached - z
        ridge = gamma * model.inner(weights, move, dz), gamma * model.inner(move, move, dz)
        step = best_step(_slope(loss, z, dz, *ridge))
        weights, z = weights + step * move, z + step * dz
        before, held = held, loss.embed(z)[1]
        # In exact arithmetic a short step always reaches another piece; here only rounding is left.
        if np.array_equal(before, held) or step * np.abs(dz).max() <= 1e-14 * np.abs(z).max():
            return weights, True
    return weights, False


def _slope(
    loss: ColumnLoss, z: np.ndarray, dz: np.ndarray, linear: float, curvature: float
) -> Callable[[float], float]:
    def slope(step: float) -> float:
        moved = z + step * dz
        return (moved - loss.embed(moved)[0]) @ dz + linear + step * curvature

    return slope
