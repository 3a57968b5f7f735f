"""Bounds on the optimum of  ‖L‖_* + λ Σ_{A=0} L  over 0 ≤ L ≤ 1, ΣL ≥ |R|, in double precision."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class RecoveryProblem:
    """The data of Program 4.1: `zeros` is the (n, n) mask of A = 0, `lam` is λ and `region` is |R|."""

    zeros: np.ndarray
    lam: float
    region: float

    @property
    def n(self) -> int:
        return len(self.zeros)


@dataclass(frozen=True, eq=False)
class FeasiblePoint:
    """A matrix that meets the constraints, with its eigenvalues and its objective: an upper bound."""

    matrix: np.ndarray
    eigenvalues: np.ndarray
    objective: float


def feasible(problem: RecoveryProblem, approximate: np.ndarray) -> FeasiblePoint:
    """Repair the small violations that rounding leaves, then evaluate."""
    matrix = np.add(approximate, approximate.T, dtype=np.float64)
    matrix *= 0.5
    np.clip(matrix, 0, 1, out=matrix)
    total = matrix.sum()
    if total < problem.region:
        towards_ones = min(1.0, (problem.region - total) / (matrix.size - total) * (1 + 1e-9) + 1e-15)
        matrix *= 1 - towards_ones
        matrix += towards_ones
        np.minimum(matrix, 1, out=matrix)
    eigenvalues = np.linalg.eigvalsh(matrix)[::-1]
    missing = np.einsum("ij,ij->", matrix, problem.zeros)
    return FeasiblePoint(matrix, eigenvalues, float(np.abs(eigenvalues).sum() + problem.lam * missing))


def lower_bound(problem: RecoveryProblem, dual: np.ndarray, slack: float) -> float:
    """A proven lower bound from any symmetric Y, which is scaled until ‖Y‖₂ ≤ 1.

    Then ‖L‖_* ≥ ⟨Y, L⟩, and what is left is linear in L: fill the cheapest entries first.
    """
    costs = np.add(dual, dual.T, dtype=np.float64)
    costs *= 0.5
    norm = 1 + slack if _norm_is_below(costs, 1 + slack) else np.abs(np.linalg.eigvalsh(costs)).max()
    costs /= max(norm, 1.0)
    costs += problem.zeros * problem.lam
    entries = costs.ravel()
    last = min(int(problem.region), entries.size - 1)
    entries.partition(last)
    multiplier = max(float(entries[last]), 0.0)
    entries -= multiplier
    return multiplier * problem.region + float(np.minimum(entries, 0, out=entries).sum())


def relative_gap(objective: float, bound: float) -> float:
    return max(0.0, (objective - bound) / objective) if objective > 0 else 0.0


def _norm_is_below(matrix: np.ndarray, limit: float) -> bool:
    """Two Cholesky factorisations prove it at a fraction of the cost of the eigenvalues."""
    for sign in (-1, 1):
        shifted = sign * matrix
        shifted.flat[:: len(matrix) + 1] += limit
        try:
            np.linalg.cholesky(shifted)
        except np.linalg.LinAlgError:
            return False
    return True
