"""The paper's solver (§3.3): multiplicative updates, which need non-negative input.

A is the adjacency matrix of the must-links, D holds its row sums, and ∘ and / act entry by entry:

    F ← F ∘ (Z + βSP + αAF) / (F + βSF + αDF)      W ← W ∘ XᵀF / (XᵀZ + γW)
    C ← C ∘ KF / (KZ + γZ)                         b ← b ∘ Fᵀ1 / Zᵀ1
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from explorer.perception.pe_loss import Supervision

TINY = 1e-100  # keeps factors off zero, which they could never leave, and off slow subnormal numbers
CHECK_EVERY = 20


class Iterate(NamedTuple):
    weights: np.ndarray
    Z: np.ndarray
    F: np.ndarray


def lpe_updates(X: Any, supervision: Supervision, gamma: float) -> Iterator[Iterate]:
    """Endless updates of Eq. 3, from a flat start at the scale of P. b is the last row of the weights."""
    update_f, level = _f_update(supervision), _level(supervision)
    n, d = X.shape
    W, b = np.tile(level / 2 / (X.sum() / n or 1), (d, 1)), level / 2
    Z = X @ W + b
    F = Z.copy()
    while True:
        F = update_f(F, Z)
        above, below = np.hsplit((np.hstack([F, Z]).T @ X).T, 2)
        W = _rescale(W, above, below + gamma * W)
        XW = X @ W
        b = _rescale(b, F.sum(axis=0), XW.sum(axis=0) + n * b)
        Z = XW + b
        yield Iterate(np.vstack([W, b]), Z, F)


def npe_updates(K: np.ndarray, supervision: Supervision, gamma: float) -> Iterator[Iterate]:
    """Endless updates of Eq. 6 with C ≥ 0."""
    update_f = _f_update(supervision)
    C = np.tile(_level(supervision) / (K.sum() / len(K) or 1), (len(K), 1))
    Z = K @ C
    F = np.maximum(Z, TINY)
    while True:
        F = update_f(F, Z)
        above, below = np.hsplit(K @ np.hstack([F, Z]), 2)
        C = _rescale(C, above, below + gamma * Z)
        Z = K @ C
        yield Iterate(C, Z, F)


def run_to_convergence(
    updates: Iterator[Iterate], objective: Callable[[Iterate], float], max_iter: int, tol: float
) -> tuple[Iterate, int]:
    """Update until the objective falls by less than the share `tol` an update; also returns their number."""
    before = np.inf
    for count, current in zip(range(1, max_iter + 1), updates, strict=False):
        if count % CHECK_EVERY == 0:
            value = objective(current)
            if before - value <= tol * CHECK_EVERY * value:
                return current, count
            before = value
    message = f"The updates had not converged after {max_iter:,}. Raise max_iter or use solver='exact'."
    warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return current, count


def _level(supervision: Supervision) -> np.ndarray:
    return np.maximum(supervision.pull @ supervision.P / (supervision.pull.sum() or 1), TINY)


def _rescale(factor: np.ndarray, above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.maximum(factor * above / np.maximum(below, TINY**2), TINY)


def _f_update(supervision: Supervision) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    adjacency = supervision.adjacency()
    wanted = supervision.pull[:, None] * supervision.P
    stiffness = (1 + supervision.pull + adjacency.sum(axis=1))[:, None]

    # F ← F∘(Z + βSP + αAF) / (F + βSF + αDF), in which F cancels.
    def update(F: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return (Z + wanted + (adjacency @ F if len(supervision.links) else 0)) / stiffness

    return update
