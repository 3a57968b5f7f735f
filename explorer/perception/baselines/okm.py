"""Overlapping k-means (Cleuziou, 2008): an item is approximated by the mean of its groups' centres."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from explorer.data.features import Matrix, dense
from explorer.perception.baselines.space import Space, group_means
from explorer.perception.problem import Assignment, GroupingProblem

MAX_ROUNDS = 100


def seeded_okm(space: Space, seeded: np.ndarray) -> np.ndarray:
    """OKM*: the centres start at the seeds' means, and seeds stay in their groups."""
    return _alternate(space.points, group_means(space.points, seeded), seeded)


def unseeded_okm(problem: GroupingProblem) -> Assignment:
    """OKM from random items. The seeds only name the finished groups, and are then added to them."""
    points, seeded = problem.plain.compact, problem.seeded
    n, k = seeded.shape
    starts = np.random.default_rng(problem.seed).choice(n, k, replace=k > n)
    members = _alternate(points, dense(points[starts]), np.zeros_like(seeded))
    order = linear_sum_assignment(seeded.T.astype(float) @ members, maximize=True)[1]
    return Assignment(members[:, order])


def _alternate(points: Matrix, centres: np.ndarray, seeded: np.ndarray) -> np.ndarray:
    members = None
    for _ in range(MAX_ROUNDS):
        latest = assign(points @ centres.T, centres @ centres.T, seeded, members)
        if members is not None and (latest == members).all():
            break
        members = latest
        shares = members / members.sum(axis=1, keepdims=True)
        overlap, pull = shares.T @ shares, shares.T @ points
        for group in np.flatnonzero(overlap.diagonal()):
            centres[group] += (pull[group] - overlap[group] @ centres) / overlap[group, group]
    return latest


def assign(products: np.ndarray, gram: np.ndarray, seeded: np.ndarray, old: np.ndarray | None) -> np.ndarray:
    """Add centres, nearest first, while an item's error falls; keep its old groups if they are better.

    `products` are the inner products of items with centres, and `gram` those among the centres.
    """

    def error(members: np.ndarray, rows: np.ndarray) -> np.ndarray:
        shares = members / members.sum(axis=1, keepdims=True)
        return (shares * (shares @ gram - 2 * products[rows])).sum(axis=1)

    everyone = np.arange(len(products))
    order = np.argsort(np.where(seeded, np.inf, gram.diagonal() - 2 * products), axis=1, kind="stable")
    members = seeded.copy()
    errors = np.full(len(products), np.inf)
    is_seed = seeded.any(axis=1)
    errors[is_seed] = error(seeded[is_seed], everyone[is_seed])
    growing, rounding = everyone, 1e-14 * gram.diagonal().max()
    for nearest in order.T:
        trial = members[growing]
        trial[np.arange(len(growing)), nearest[growing]] = True
        trial_errors = error(trial, growing)
        better = trial_errors < errors[growing] - rounding
        growing = growing[better]
        members[growing], errors[growing] = trial[better], trial_errors[better]
    return members if old is None else np.where((error(old, everyone) <= errors)[:, None], old, members)
