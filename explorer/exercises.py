"""The checks of notebooks/6-exercises.ipynb. Each says what is off and where to look, but never the answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.core import InputError, check_whole
from explorer.crowd import AnswerModel, cluster, confusion_matrix
from explorer.datasets import make_misleading_seeds
from explorer.experiments import Scenario, Trial
from explorer.perception import perceive

__all__ = ["check"]

Function = Callable[..., Any]


class _Unsolved(Exception):
    """The function still returns nothing."""


class _Wrong(Exception):
    """Its message is the hint."""


def check(task: int, function: Function) -> bool:
    """Try your function on cases that you have not seen, and print whether it is right.

    Parameters
    ----------
    task : the task's number, from 1 to 6.
    function : your solution. An exception in it keeps its traceback.

    Returns
    -------
    Whether it is right.
    """
    judge = _TASKS[check_whole("The task", task, 1, len(_TASKS)) - 1]
    if not callable(function):
        raise InputError(f"Give check the function itself, without calling it: check({task}, its_name).")

    def solution(*arguments: Any) -> Any:
        returned = function(*arguments)
        if returned is None or returned is ...:
            raise _Unsolved
        return returned

    solution.__name__ = getattr(function, "__name__", "solution")
    try:
        print(f"Task {task}: right. {judge(solution)}")
    except _Unsolved:
        print(f"Task {task}: not solved yet. Your function returns nothing so far.")
    except (_Wrong, InputError) as hint:
        print(f"Task {task}: not yet. {hint}")
    else:
        return True
    return False


def _numbers(returned: Any, shape: tuple[int, ...] = ()) -> np.ndarray:
    wanted = f"an array of the shape {shape}" if shape else "one number"
    try:
        numbers = np.asarray(returned, float)
    except (TypeError, ValueError) as error:
        raise _Wrong(f"Return {wanted}.") from error
    if numbers.shape != shape:
        raise _Wrong(f"Return {wanted}. Yours has the shape {numbers.shape}.")
    return numbers


def _all_alike(solution: Function) -> str:
    for p in (0.6, 0.75, 0.9):
        given = _numbers(solution(p))
        if np.isclose(given, p**3):
            raise _Wrong("That is the chance on the first try. What becomes of the impossible tries?")
        if np.isclose(given, confusion_matrix("tbm", p=p)[0, 0]):
            raise _Wrong("That is TBM, which turns an impossible try into the truth. CBM tries again.")
        if not np.isclose(given, confusion_matrix("cbm", p=p)[0, 0]):
            raise _Wrong(
                f"For p = {p} you give {given:.3f}. List the eight ways that three pairs can fall, "
                "and strike out those that fit no grouping."
            )
    return "That is the first entry of the paper's Table 2."


def _edge_entropy(solution: Function) -> str:
    cases = (([6, 4], [[0.9, 0.1], [0.1, 0.5]]), ([3, 5, 2], 0.1 + np.diag([0.8, 0.6, 0.7])))
    for sizes, densities in cases:
        scenario = Scenario(sizes=sizes, densities=densities)
        given = _numbers(solution(np.array(sizes), np.array(densities)))
        right = scenario.crowd.entropy(2, scenario.population)
        if np.isclose(given, right * np.log(2)):
            raise _Wrong("Look at the unit: which logarithm gives bits?")
        if not np.isclose(given, right):
            raise _Wrong(
                f"For the sizes {sizes} you give {given:.3f}. First find the chance that a random pair is "
                'called "same". Count each pair once, and never pair an item with itself.'
            )
    return "A triangle's entropy over this one is what the paper charges for a triangle."


def _hasty_worker(solution: Function) -> str:
    for haste in (0.2, 0.0, 0.7):
        given = _numbers(solution(haste), (5, 5))
        AnswerModel(confusions=(np.eye(2), given))  # type: ignore[arg-type]  # says if it is no confusion matrix
        if not np.allclose(given[:, 0], np.eye(5)[0]):
            raise _Wrong("Look at the first column. If all three are alike, can haste do any harm?")
        if not np.allclose(given[0, 1:], haste) or not np.allclose(np.diag(given)[1:], 1 - haste):
            raise _Wrong("For any other truth she gives one of just two answers. Which, and how often?")
    return "The next cell puts her to work."


def _beats_spectral(solution: Function) -> str:
    scenario, own, papers = Scenario(n=150, p=0.9, q=0.3, r=0.15), 0, 0
    for seed in range(3):
        trial = Trial.simulate(scenario, "E", seed)
        # Simulated items come sorted by cluster, which would give the truth away.
        places = np.random.default_rng(seed).permutation(scenario.n)
        answers = replace(trial.answers, queries=places[trial.answers.queries])
        truth = scenario.truth[np.argsort(places)]
        own += cluster(answers, scenario.k, solution).score(truth).misplaced
        papers += cluster(answers, scenario.k, "spectral").score(truth).misplaced
    outcome = f"Over three crowds you misplace {own} items, and the paper's spectral method {papers}."
    if 2 * own > papers:
        raise _Wrong(
            f'{outcome} Does your matrix tell "different" from "not asked"? '
            "And do all the eigenvectors that you use still say something about the clusters?"
        )
    return outcome


def _nearest_centre(solution: Function) -> str:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 3)), np.full(200, -1)
    y[rng.permutation(200)[:9]] = [0, 0, 1, 1, 1, 2, 2, 2, 2]
    given = _numbers(solution(X.copy(), y.copy()), y.shape)[y < 0]
    if not np.isin(given, range(3)).all():
        raise _Wrong("Every label must be a group's number. In y, −1 is no group: it marks who is no seed.")
    centres = np.array([X[y == group].mean(axis=0) for group in range(3)])
    right = np.linalg.norm(X[y < 0, None] - centres, axis=2).argmin(axis=1)
    if wrong := int((given != right).sum()):
        raise _Wrong(
            f"{wrong} of {len(right)} items went elsewhere. Measure the straight-line distance to the mean of "
            "a group's seeds, not to single seeds, and allow for any number of groups."
        )
    return "The next cell shows where this rule fails."


def _embedding(solution: Function) -> str:
    scores = []
    for seed in range(3):
        data = make_misleading_seeds(seed)
        # Swapped columns fail a solution that has learnt by heart which of them matters.
        features = replace(data.features, matrix=np.roll(data.features.matrix, seed, axis=1))
        found = perceive(features, data.seeds, lambda X, y, P: solution(X, y, P))
        scores.append(found.score(data.truth)["f"].iloc[0])
    outcome = f"On three sets of misleading seeds your lowest F is {min(scores):.2f}."
    if min(scores) < 0.9:
        raise _Wrong(
            f"{outcome} Fit the map on the seeds' rows alone, with no intercept, apply it to every item, "
            "and measure distances only after that."
        )
    return outcome


_TASKS = (_all_alike, _edge_entropy, _hasty_worker, _beats_spectral, _nearest_centre, _embedding)
