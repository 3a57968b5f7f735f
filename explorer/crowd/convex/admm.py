"""Douglas–Rachford splitting (ADMM) for Program 4.1, stopped by a certified duality gap."""

from dataclasses import dataclass

import numpy as np

from explorer.core import Progress
from explorer.crowd.convex.certificate import (
    FeasiblePoint,
    RecoveryProblem,
    feasible,
    lower_bound,
    relative_gap,
)

_RELAXATION = 1.6
_ESTIMATE_EVERY = 4
_BALANCE_EVERY = 24
_MOST_BALANCINGS = 12
_IMBALANCE = 5
_RESTART_EVERY = 96
_OVERSAMPLING = 4
_PERTURB_EVERY = 4


@dataclass(frozen=True, eq=False)
class Solution:
    """`history` has rows of iteration, objective and bound; only the last is certified."""

    point: FeasiblePoint
    bound: float
    dual: np.ndarray
    history: list[tuple[int, float, float]]


def solve(
    problem: RecoveryProblem,
    tol: float,
    max_iter: int,
    start: tuple[np.ndarray, np.ndarray] | None,
    progress: Progress,
) -> Solution:
    """`start` is an earlier solution's matrix and dual."""
    splitting = _Splitting(problem, np.float32 if tol >= 1e-4 else np.float64, start)
    history: list[tuple[int, float, float]] = []
    # The feasible iterate's nuclear norm is costly, so it is predicted from its distance to the low-rank one.
    excess_per_distance, not_before, balancings = 0.2 * np.sqrt(problem.n), 0.0, 0
    for iteration in range(1, max_iter + 1):
        splitting.half_steps(3 if iteration == 1 else 1)
        if iteration % _ESTIMATE_EVERY and iteration < max_iter:
            splitting.finish_step()
            continue
        smooth, bound, distance = splitting.estimates()
        objective = smooth + excess_per_distance * distance
        gap = max(relative_gap(objective, bound), tol / 2)
        progress(float(np.clip(np.log(gap) / np.log(tol), 0, 1)), f"Solving Program 4.1: gap {gap:.1e}")
        if (gap <= 0.85 * tol and iteration >= not_before) or iteration == max_iter:
            dual = splitting.dual(eigen_steps=3)
            point, proven = feasible(problem, splitting.boxed), lower_bound(problem, dual, 0.1 * tol)
            if relative_gap(point.objective, proven) <= tol or iteration == max_iter:
                break
            excess_per_distance = max(point.objective - smooth, 0) / max(distance, 1e-12)
            if bound - proven > 0.3 * tol * objective:
                splitting.shrinkage.restart()
            objective, bound, not_before = point.objective, proven, iteration * 1.15
            del point, dual
        history.append((iteration, objective, bound))
        splitting.finish_step()
        if iteration % _RESTART_EVERY == 0:
            splitting.shrinkage.restart()
        balance_due = iteration % _BALANCE_EVERY == 0 and balancings < _MOST_BALANCINGS
        if balance_due and splitting.balance(disagreement=objective - smooth, suboptimality=smooth - bound):
            balancings += 1
    return Solution(point, proven, dual, [*history, (iteration, point.objective, proven)])


class _Splitting:
    """`boxed` meets the constraints and `low_rank` has a small nuclear norm; the iteration draws them together."""

    def __init__(
        self, problem: RecoveryProblem, dtype: type, start: tuple[np.ndarray, np.ndarray] | None
    ) -> None:
        self._problem, n = problem, problem.n
        # The dual grows with λ√n, and the solution's entries shrink as the clusters get smaller.
        sparseness = np.sqrt(n * n / max(problem.region, n) / 3)
        self.rho = float(10 / n * np.clip(problem.lam * np.sqrt(n) * sparseness, 0.3, 30))
        self._penalty = problem.zeros * dtype(problem.lam / self.rho)
        self.boxed: np.ndarray = np.empty((n, n), dtype)
        self.low_rank, self._work = np.empty_like(self.boxed), np.empty_like(self.boxed)
        # The state is L - Y / rho, for the low-rank iterate L and its subgradient Y.
        self._state = np.full_like(self.boxed, problem.region / n**2)
        if start is not None:
            self._state[:] = start[0] - start[1] / self.rho
        else:
            self._state += self._penalty - self._penalty.mean() - 1 / n / self.rho
        self.shrinkage = Shrinkage(n, dtype)
        self._shift, self._slope = 0.0, float(n * n)

    def half_steps(self, eigen_steps: int) -> None:
        self._project(np.subtract(self._state, self._penalty, out=self._work))
        reflected = np.subtract(self.boxed, self._state, out=self._work)
        reflected += self.boxed
        self._shrink(eigen_steps)

    def finish_step(self) -> None:
        step = np.subtract(self.low_rank, self.boxed, out=self._work)
        step *= _RELAXATION
        self._state += step

    def balance(self, disagreement: float, suboptimality: float) -> bool:
        """A larger rho makes the iterates agree sooner, a smaller one improves the bound sooner."""
        if disagreement / _IMBALANCE < suboptimality < disagreement * _IMBALANCE:
            return False
        factor = 2.0 if disagreement > suboptimality else 0.5
        self._state -= self.low_rank
        self._state /= factor
        self._state += self.low_rank
        self._penalty /= factor
        self._shift /= factor
        self.rho *= factor
        return True

    def estimates(self) -> tuple[float, float, float]:
        """The objective as if the iterates agreed, a lower bound that trusts the eigensolver, and their distance."""
        smooth = self._nuclear_norm + self.rho * _dot(self._penalty, self.boxed)
        costs = self._work - self.low_rank
        costs += self._penalty
        costs -= self._shift
        bound = self._shift * self._problem.region + _total(np.minimum(costs, 0, out=costs))
        apart = np.subtract(self.low_rank, self.boxed, out=costs)
        return smooth, self.rho * bound, np.sqrt(_dot(apart, apart))

    def dual(self, eigen_steps: int) -> np.ndarray:
        self._shrink(eigen_steps)
        return (self._work - self.low_rank) * self.rho

    def _shrink(self, steps: int) -> None:
        values, vectors = self.shrinkage.factors(self._work, 1 / self.rho, steps)
        np.matmul(vectors * values, vectors.T, out=self.low_rank)
        self._nuclear_norm = float(np.abs(values).sum())

    def _project(self, matrix: np.ndarray) -> None:
        """Clip to [0, 1] after the least shift that reaches the sum, found by safeguarded secant steps."""
        region, low, high, last = self._problem.region, -np.inf, np.inf, None
        for _ in range(60):
            np.clip(np.add(matrix, self._shift, out=self.boxed), 0, 1, out=self.boxed)
            excess = _total(self.boxed) - region
            if abs(excess) <= 200 * np.finfo(matrix.dtype).eps * region or (excess > 0 and self._shift == 0):
                return
            low, high = (low, self._shift) if excess > 0 else (self._shift, high)
            if last is not None and last[0] != self._shift:
                self._slope = max((excess - last[1]) / (self._shift - last[0]), self._slope / 10, 1e-3)
            last = self._shift, excess
            shift = max(self._shift - excess / self._slope, 0.0)
            self._shift = shift if low < shift < high or high == np.inf else (max(low, 0.0) + high) / 2


def _total(matrix: np.ndarray) -> float:
    return float((matrix @ np.ones(len(matrix), matrix.dtype)).sum(dtype=np.float64))


def _dot(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.vecdot(one, other).sum(dtype=np.float64))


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
