"""A user's `function(X, y)` as a perception method."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from explorer.core import InputError
from explorer.data.own_methods import UnfitMethod, call_method, method_name, returned_labels
from explorer.perception.problem import Assignment, GroupingProblem

_MOST_CELLS = 250_000_000  # 2 GB


def group_by_function(function: Callable[..., Any], problem: GroupingProblem) -> Assignment:
    """The function gets what the paper's baselines get, as arrays of its own that it may change."""
    name, seeded, points = method_name(function), problem.seeded, problem.features.scaled()
    if points.shape[0] * points.shape[1] > _MOST_CELLS:
        raise InputError(
            f"Your method {name} would get {points.shape[0]:,} × {points.shape[1]:,} features as one array, "
            "which is too large. Use fewer features, such as those of a pretrained model."
        )
    X = points.copy() if isinstance(points, np.ndarray) else points.toarray()
    y = np.where(seeded.any(axis=1), seeded.argmax(axis=1), -1)
    returned = call_method(function, {"X": X, "y": y}, P=problem.perception[0].copy())
    is_rows = isinstance(returned, list) and all(isinstance(row, list | np.ndarray) for row in returned)
    if getattr(returned, "ndim", 1) == 2 or (is_rows and len(set(map(len, returned))) == 1):
        return Assignment(_checked_members(name, np.asarray(returned), seeded.shape))
    labels = returned_labels(name, returned, problem.features.items, np.ones(len(y), bool))
    return Assignment(_members(labels, seeded))


def _checked_members(name: str, members: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if members.shape != shape or not np.isin(members, (0, 1)).all():
        raise UnfitMethod(
            f"Your method {name} returned a table of the shape {members.shape}. It must return a label for each "
            f"item, or True and False in the shape {shape}: a row for each item and a column for each group."
        )
    return members.astype(bool)


def _members(labels: np.ndarray, seeded: np.ndarray) -> np.ndarray:
    """Labels are paired with groups by the seeds that they hold, and in a tie by the numbers of `y`."""
    codes, distinct = pd.factorize(labels)
    groups = seeded.shape[1]
    shared = np.zeros((len(distinct) + 1, groups))  # the last row is for the items without a label
    np.add.at(shared, codes, seeded)
    for code, label in enumerate(distinct):
        if label in range(groups):
            shared[code, int(label)] += 0.5 / groups
        elif label == -1 and set(distinct) != {-1, 1}:
            shared[code] = 0
    members = np.zeros_like(seeded)
    for code, group in zip(*linear_sum_assignment(shared[:-1], maximize=True), strict=True):
        members[:, group] = (codes == code) & (shared[code, group] > 0)
    return members
