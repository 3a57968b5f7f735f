"""The trivial answer, whose F-score is the one to beat."""

import numpy as np

from explorer.perception.problem import Assignment, GroupingProblem


def all_in_every_group(problem: GroupingProblem) -> Assignment:
    return Assignment(np.ones_like(problem.seeded))
