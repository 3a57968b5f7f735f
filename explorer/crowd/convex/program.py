"""`recover` and its result."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from explorer.core import (
    InputError,
    Progress,
    check_choice,
    check_dense_size,
    check_whole,
    counted,
    from_above,
    no_progress,
)
from explorer.crowd.convex.admm import Solution, solve
from explorer.crowd.convex.certificate import RecoveryProblem, feasible, relative_gap
from explorer.crowd.convex.reference import solve_as_printed
from explorer.crowd.population import truly_same

BACKENDS = ("admm", "cvxpy")


@dataclass(frozen=True, eq=False, repr=False)
class Recovery:
    """The solution of the convex program, with a proof of how close it is to the optimum.

    Parameters
    ----------
    low_rank : (n, n), the matrix L. It is near 1 for two items of one cluster, and near 0 otherwise.
    sparse : (n, n), the matrix S: the part of L that lies where A is 0. L and S meet the constraints.
    objective : ‖L‖_* + λ‖S‖₁ for these two matrices.
    gap : the optimum is proven to be no more than this share below `objective`.
    converged : whether `gap` is within the tolerance that was asked for.
    iterations : the number of iterations that the solver took.
    lam, region : the λ and |R| that were used.
    spectrum : (n,) the eigenvalues of L, largest first.
    history : a table of `iteration`, `objective`, `bound` and `gap`. Only its last row is proven.
    dual : (n, n), the dual matrix that proves the bound. A warm start uses it.
    """

    low_rank: np.ndarray
    sparse: np.ndarray
    objective: float
    gap: float
    converged: bool
    iterations: int
    lam: float
    region: float
    spectrum: np.ndarray
    history: pd.DataFrame
    dual: np.ndarray = field(repr=False)

    @property
    def message(self) -> str:
        steps = counted(self.iterations, "iteration")
        if self.converged:
            return f"Certified within {self.gap:.3%} of the optimum after {steps}."
        return f"Not converged: after {steps} the objective may still be {self.gap:.3%} above the optimum."

    def plot(self) -> Any:
        """Draw the recovered matrix.

        Returns
        -------
        A HoloViews element.
        """
        return from_above("plots:recovered_image")(self)

    def to_frame(self) -> pd.DataFrame:
        """Lay the result out as a table, without its matrices.

        Returns
        -------
        One row, with `lam`, `region`, `objective`, `gap`, `converged` and `iterations`.
        """
        names = ("lam", "region", "objective", "gap", "converged", "iterations")
        return pd.DataFrame([{name: getattr(self, name) for name in names}])

    def _repr_html_(self) -> str:
        return f"<p><b>{self.message}</b></p>{self.to_frame().to_html(index=False)}"

    def __repr__(self) -> str:
        return f"<Recovery of {len(self.low_rank):,} items, objective {self.objective:.6g}. {self.message}>"


def recover(
    A: ArrayLike,
    lam: float | None = None,
    region: float | None = None,
    *,
    tol: float = 1e-3,
    max_iter: int = 2000,
    warm_start: Recovery | None = None,
    backend: str = "admm",
    progress: Progress = no_progress,
) -> Recovery:
    """Recover the clusters behind a noisy, incomplete adjacency matrix, as a matrix of low rank.

    This is Program 4.1 of Vinayak and Hassibi (2016): minimise ‖L‖_* + λ‖S‖₁ subject to 1 ≥ L ≥ S ≥ 0, L = S
    where A = 0, and ΣL ≥ |R|.

    Parameters
    ----------
    A : (n, n) symmetric array of 0 and 1, with 0 for "not asked" and, as in the paper, 1 on the diagonal.
    lam : λ, the price of claiming "same" where A is 0. The default is the paper's 1/√n.
    region : |R|, the number of entries inside clusters, which is the sum of their squared sizes. It must be given.
    tol : stop once the objective is proven to be within this share of the optimum.
    max_iter : stop after this many iterations at the latest. The result's `converged` may then be False.
    warm_start : an earlier result to start from. One for another number of items is ignored.
    backend : "admm" for our solver, or "cvxpy" for the program as printed, with at most 150 items.
    progress : called now and then with the share done and a message.

    Returns
    -------
    The matrices L and S, the objective, and how far it can be from the optimum.

    Examples
    --------
    >>> A = np.kron(np.eye(2), np.ones((5, 5)))
    >>> bool((recover(A, lam=0.5, region=50).low_rank.round() == A).all())
    True
    """
    problem = _checked(A, lam, region)
    check_whole("max_iter", max_iter, 1)
    if not 1e-9 <= tol < 1:
        raise InputError(f"tol must be from 1e-9 to below 1, not {tol}.")
    if check_choice("The back end", backend, BACKENDS) == "cvxpy":
        progress(0.0, "Solving Program 4.1 with cvxpy")
        solution = solve_as_printed(problem)
    elif problem.region == 0:
        nothing = np.zeros(problem.zeros.shape)
        solution = Solution(feasible(problem, nothing), 0.0, nothing, [(0, 0.0, 0.0)])
    else:
        usable = warm_start is not None and len(warm_start.low_rank) == problem.n
        start = (warm_start.low_rank, warm_start.dual) if warm_start and usable else None
        solution = solve(problem, tol, max_iter, start, progress)
    point, gap = solution.point, relative_gap(solution.point.objective, solution.bound)
    rows = [(*row, relative_gap(*row[1:])) for row in solution.history]
    return Recovery(
        low_rank=point.matrix,
        sparse=point.matrix * problem.zeros,
        objective=point.objective,
        gap=gap,
        converged=gap <= tol,
        iterations=rows[-1][0],
        lam=problem.lam,
        region=problem.region,
        spectrum=point.eigenvalues,
        history=pd.DataFrame(rows, columns=["iteration", "objective", "bound", "gap"]),
        dual=solution.dual,
    )


def wrong_entries(low_rank: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Where L, rounded at ½, differs from the true adjacency matrix. The diagonal never counts as wrong."""
    wrong = (low_rank > 0.5) != truly_same(truth[:, None], truth[None, :])
    np.fill_diagonal(wrong, False)
    return wrong


def _checked(A: ArrayLike, lam: float | None, region: float | None) -> RecoveryProblem:
    shape = np.shape(A)
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(f"A must be a square matrix, not of shape {shape}.")
    n = shape[0]
    check_dense_size(n, "The convex program")
    matrix = A.toarray() if isinstance(A, sparse.sparray | sparse.spmatrix) else np.asarray(A)
    zeros = np.ascontiguousarray(matrix == 0)
    if not (zeros | (matrix == 1)).all():
        raise InputError('A must hold only 0 and 1. The program takes "not asked" as 0.')
    if (zeros != zeros.T).any():
        raise InputError("A must be symmetric.")
    lam = n**-0.5 if lam is None else lam
    if not isinstance(lam, Real) or not 0 <= float(lam) < np.inf:
        raise InputError(f"λ must be a number of at least 0, not {lam}.")
    if not isinstance(region, Real) or not 0 <= float(region) <= n * n:
        raise InputError(
            f"region is |R|, the sum of the squared cluster sizes: from 0 to {n * n:,}, not {region}."
        )
    return RecoveryProblem(zeros, float(lam), float(region))
