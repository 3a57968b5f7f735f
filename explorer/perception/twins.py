"""Items with identical features get identical results, which ties among neighbours and rounding would not give."""

from dataclasses import replace

import numpy as np

from explorer.data.twins import mean_over_twins
from explorer.perception.problem import Assignment, GroupingProblem


def alike_for_twins(found: Assignment, problem: GroupingProblem) -> Assignment:
    """Twins share the mean of their results, and follow any twin that is a seed. The seeds keep their own."""
    twins = problem.features.twins
    rows = np.flatnonzero(np.bincount(twins)[twins] > 1)
    if not len(rows):
        return found
    members, outliers, far = (
        np.broadcast_to(mask, found.members.shape).copy()
        for mask in (found.members, found.outliers, found.far)
    )
    scores, confidence = (None if each is None else each.copy() for each in (found.scores, found.confidence))
    owners = problem.hints.groups["user"]
    for columns in (np.flatnonzero(owners == user) for user in problem.hints.users):
        is_seed = problem.given[np.ix_(rows, columns)].any(axis=1)
        block, free = np.ix_(rows, columns), np.ix_(rows[~is_seed], columns)
        n_seeds = np.bincount(twins[rows], is_seed)[twins[rows]][:, None]
        leaders = is_seed | (n_seeds[:, 0] == 0)
        share, unlike, away = (
            mean_over_twins(mask[block], twins[rows], leaders) for mask in (members, outliers, far)
        )
        support = share
        if scores is not None:
            scores[free] = mean_over_twins(scores[block], twins[rows], ~is_seed)[~is_seed]
        if confidence is not None and len(columns) > 1:
            # The method's own opinion counts as one seed more, since coarse features make twins of unlike items.
            opinion = mean_over_twins(confidence[block], twins[rows], ~is_seed)
            support = (n_seeds * share + opinion) / (n_seeds + 1)
            confidence[free] = support[~is_seed]
        rank = np.argsort(np.argsort(-support, axis=1, kind="stable"), axis=1)
        chosen = rank + 0.5 < share.sum(axis=1, keepdims=True)
        left_out = (away >= 0.5) & ~chosen.any(axis=1, keepdims=True)
        members[free], far[free] = chosen[~is_seed], left_out[~is_seed]
        outliers[free] = (unlike >= 0.5)[~is_seed]
    return replace(found, members=members, scores=scores, confidence=confidence, outliers=outliers, far=far)
