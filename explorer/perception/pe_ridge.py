"""Ridge regression with non-negative weights: the problem inside each Newton step."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.optimize import brentq, nnls

from explorer.data.features import dense

MAX_ROUNDS = 200
FEW_COLUMNS = 64
SMALLEST_DUAL_RIDGE = 1e-10  # times the design's squared norm; below it the dual loses too many digits


def squared_column_norms(matrix: Any) -> np.ndarray:
    if sparse.issparse(matrix):
        return np.asarray(matrix.multiply(matrix).sum(axis=0)).ravel()
    return np.einsum("ij,ij->j", matrix, matrix)


def solve_ridge(gram: np.ndarray, gamma: float, target: np.ndarray) -> np.ndarray:
    """(gram + γI)⁻¹ target, for a gram matrix that is positive semi-definite up to rounding.

    Under a tiny γ the gram's null space is left out: it changes no prediction, and would swamp the rest.
    """
    if gamma > SMALLEST_DUAL_RIDGE * gram.trace():
        shifted = gram.copy()
        shifted.flat[:: len(gram) + 1] += gamma
        _, solution, failed = lapack.dposv(shifted, target)
        if not failed:
            return solution
    values, vectors = np.linalg.eigh(gram)
    kept = values > max(1e-14 * values[-1], -2 * values[0])
    return vectors[:, kept] @ (target @ vectors[:, kept] / (values[kept] + gamma))


def best_step(slope: Callable[[float], float]) -> float:
    """Where on [0, 1] a convex function with this derivative is least."""
    if slope(1.0) <= 0:
        return 1.0
    return 0.0 if slope(0.0) >= 0 else brentq(slope, 0, 1, xtol=1e-15, rtol=1e-4, disp=False)


def nonnegative_ridge(
    design: Any, target: np.ndarray, gamma: float, start: np.ndarray, ones: np.ndarray
) -> np.ndarray:
    """Minimise |design·w + b·ones − target|² + γ|w|² over w, b ≥ 0. Returns w with b appended."""
    n_rows, n_columns = design.shape
    norms = squared_column_norms(design)
    if n_columns > max(n_rows, FEW_COLUMNS) and gamma > SMALLEST_DUAL_RIDGE * norms.sum():
        # By convexity b is either zero or free, so try the likelier case and check it.
        for free in (start[-1] > 0, start[-1] == 0):
            w = _dual_newton(design, target, gamma, start[:-1] > 0, ones if free else 0 * ones)
            if w is None:
                break
            intercept = ones @ (target - design @ w) / max(ones @ ones, 1e-300)
            if (intercept >= 0) if free else (intercept <= 0):
                return np.append(w, max(intercept, 0))
    stack = sparse.hstack if sparse.issparse(design) else np.hstack
    design = stack([design, ones[:, None]])
    ridge = np.append(np.full(n_columns, gamma), 0)
    return growing_nnls(
        design.tocsc() if sparse.issparse(design) else design,
        target,
        start,
        penalty_root=lambda columns: np.diag(np.sqrt(ridge[columns])),
        penalty_times=lambda w: ridge * w,
    )


def _dual_newton(
    design: Any, target: np.ndarray, gamma: float, support: np.ndarray, ones: np.ndarray
) -> np.ndarray | None:
    """Minimise γ|u|² + |max(designᵀu, 0)|² − 2 target·u over u ⊥ ones; then w = max(designᵀu, 0)."""
    unit = ones / np.linalg.norm(ones) if ones.any() else None
    if unit is not None:
        target = target - unit * (unit @ target)
    support = support if support.any() else target @ design > 0
    u, scores = np.zeros(len(target)), np.zeros(design.shape[1])
    for attempt in range(MAX_ROUNDS):
        used = design[:, support] if sparse.issparse(design) else design.compress(support, axis=1)
        gram = dense(used @ used.T)
        if unit is not None:
            gram -= np.outer(unit, unit @ gram)
            gram -= np.outer(gram @ unit, unit)
        goal = solve_ridge(gram, gamma, target)
        if unit is not None:
            goal -= unit * (unit @ goal)
        reached = goal @ design
        wrong = reached[(reached > 0) != support]
        if not len(wrong) or np.abs(wrong).max() <= 1e-12 * reached.max():
            return np.maximum(reached, 0)
        # Full steps nearly always settle; the line search makes sure of it.
        step = 1.0 if attempt < 8 else _dual_step(u, goal - u, scores, reached - scores, target, gamma)
        u, scores = u + step * (goal - u), scores + step * (reached - scores)
        support = scores > 0
    return None


def _dual_step(
    u: np.ndarray, du: np.ndarray, scores: np.ndarray, change: np.ndarray, target: np.ndarray, gamma: float
) -> float:
    linear, curvature = (gamma * u - target) @ du, gamma * du @ du
    return best_step(lambda t: linear + t * curvature + np.maximum(scores + t * change, 0) @ change)


def growing_nnls(
    design: Any,
    target: np.ndarray,
    start: np.ndarray,
    penalty_root: Callable[[np.ndarray], np.ndarray],
    penalty_times: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Minimise |design·w − target|² + wᵀQw over w ≥ 0, on a set of columns that grows while it helps.

    `penalty_root(columns)` is a square root of Q on those columns, and `penalty_times(w)` is Qw.
    """
    norms = np.sqrt(squared_column_norms(design))
    norms[norms == 0] = np.inf
    w, columns, least = np.zeros(len(start)), np.flatnonzero(start), np.inf
    while True:
        if len(columns):
            system = np.vstack([dense(design[:, columns]), penalty_root(columns)])
            scale = np.maximum(np.linalg.norm(system, axis=0), 1e-150)
            padded = np.append(target, np.zeros(len(columns)))
            weights, residual = nnls(system / scale, padded, maxiter=50 * len(columns))
            w[columns] = weights / scale
            if residual >= least:
                return w
            least = residual
        gain = ((target - design @ w) @ design - penalty_times(w)) / norms
        gain[columns] = 0
        helpful = np.flatnonzero(gain > 1e-13 * np.linalg.norm(target))
        if not len(helpful):
            return w
        kept = np.flatnonzero(w)
        columns = np.append(kept, helpful[np.argsort(-gain[helpful])[: max(len(kept), FEW_COLUMNS)]])
