"""Program 4.1 as printed, in cvxpy."""

from explorer.core import InputError
from explorer.crowd.convex.admm import Solution
from explorer.crowd.convex.certificate import RecoveryProblem, feasible, lower_bound

MAX_CVXPY_ITEMS = 150


def solve_as_printed(problem: RecoveryProblem) -> Solution:
    """SCS's answer, with the same certificate as our own solver's."""
    if problem.n > MAX_CVXPY_ITEMS:
        raise InputError(
            f"cvxpy would take minutes for {problem.n:,} items. Use it for at most {MAX_CVXPY_ITEMS}, "
            "or choose our own solver."
        )
    import cvxpy as cp

    low_rank, sparse = cp.Variable(problem.zeros.shape), cp.Variable(problem.zeros.shape)
    # The copy changes nothing, but its constraint's multiplier is the dual matrix that the certificate needs.
    copy = cp.Variable(problem.zeros.shape)
    constraints = [
        copy == low_rank,
        low_rank <= 1,
        low_rank >= sparse,
        sparse >= 0,
        cp.multiply(problem.zeros, low_rank - sparse) == 0,
        cp.sum(low_rank) >= problem.region,
    ]
    program = cp.Problem(cp.Minimize(cp.normNuc(copy) + problem.lam * cp.sum(cp.abs(sparse))), constraints)
    program.solve(solver=cp.SCS)
    if low_rank.value is None:
        raise InputError(f"cvxpy found no solution ({program.status}); try our own solver.")
    dual = -constraints[0].dual_value
    point, bound = feasible(problem, low_rank.value), lower_bound(problem, dual, 0.0)
    return Solution(point, bound, dual, [(program.solver_stats.num_iters, point.objective, bound)])
