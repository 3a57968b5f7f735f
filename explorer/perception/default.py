"""The default method: which evidence it uses, and how beliefs become groups."""

from dataclasses import replace

import numpy as np

from explorer.core import progress_between
from explorer.data.projection import are_directions
from explorer.perception.evidence import Evidence, Tuning
from explorer.perception.problem import Assignment, Beliefs, GroupingProblem
from explorer.perception.rivals import with_rivals
from explorer.perception.self_training import SelfTraining

_USUAL = Tuning()


def group_by_default(problem: GroupingProblem, tuning: Tuning = _USUAL) -> Assignment:
    """The groups of all the problem's users. Where words have no meaning of their own, users' seeds are pooled."""
    problem.progress(0.0, "Finding each item's neighbours")
    hints, users = problem.hints, _columns_by_user(problem)
    # A lone group has nothing else to be told from.
    has_rivals = [problem.leave_out or len(columns) == 1 for columns in users]
    if has_rivals == [True]:
        found = [_among_rivals(problem, hints.users[0], tuning)]
    else:
        found = [
            replace(beliefs, outdone=_among_rivals(problem, user, tuning).outdone) if rivalled else beliefs
            for beliefs, user, rivalled in zip(
                _beliefs(problem, tuning), hints.users, has_rivals, strict=True
            )
        ]
    overlap = hints.overlap if problem.overlap is None else problem.overlap
    members, unlike, far = np.zeros((3, *problem.given.shape), bool)
    scores, confidence = np.zeros((2, *members.shape), np.float32)
    for columns, beliefs in zip(users, found, strict=True):
        given = problem.given[:, columns]
        is_seed = given.any(axis=1, keepdims=True)
        chosen = _chosen(beliefs, tuning.overlap if overlap else 0)
        members[:, columns], scores[:, columns] = np.where(is_seed, given, chosen), beliefs.scores
        confidence[:, columns] = np.where(is_seed, given, beliefs.chances if len(columns) > 1 else np.nan)
        far[:, columns] = beliefs.far & ~is_seed
        unlike[:, columns] = (beliefs.outdone | beliefs.far) & ~is_seed
    notes = tuple(dict.fromkeys(note for beliefs in found for note in beliefs.notes))
    return Assignment(members, scores, unlike, notes, confidence, far)


def _columns_by_user(problem: GroupingProblem) -> list[np.ndarray]:
    return [np.asarray(rows) for rows in problem.hints.groups.groupby("user", sort=False).indices.values()]


def _beliefs(problem: GroupingProblem, tuning: Tuning) -> list[Beliefs]:
    features, hints, users = problem.features, problem.hints, _columns_by_user(problem)
    has_own_words = features.encode_texts is not None or (hints.table["item"] == "").any()
    if not are_directions(features) or (len(users) > 1 and not (features.reads_words and has_own_words)):
        pooled = Evidence(features, problem.seeds, problem.seed, tuning).beliefs(problem.progress)
        return [pooled.of_groups(columns) for columns in users]
    return [
        SelfTraining(problem.of_user(user)).beliefs(
            progress_between(problem.progress, at / len(users), (at + 1) / len(users))
        )
        for at, user in enumerate(hints.users)
    ]


def _among_rivals(problem: GroupingProblem, user: str, tuning: Tuning) -> Beliefs:
    """The user's groups from one fit with the topics that she has not claimed."""
    features, hints = problem.features, problem.hints.of_user(user)
    rivalled = with_rivals(features, hints, problem.seed)
    rivals = len(rivalled.groups) - len(hints.groups)
    contest = GroupingProblem(features, rivalled, seed=problem.seed, progress=problem.progress, rivals=rivals)
    (beliefs,) = _beliefs(contest, tuning)
    outdone = beliefs.scores.argmax(axis=1, keepdims=True) >= len(hints.groups)
    return replace(beliefs.of_groups(np.arange(len(hints.groups))), outdone=outdone)


def _chosen(beliefs: Beliefs, tolerance: float) -> np.ndarray:
    """The best group, and any other whose score is within `tolerance` standard deviations of it."""
    scores, each = beliefs.scores, np.arange(beliefs.scores.shape[1])
    best = each == scores.argmax(axis=1)[:, None]
    if tolerance:
        real = scores[:, np.isfinite(scores[0])]
        best |= scores >= scores.max(axis=1, keepdims=True) - tolerance * np.sqrt(real.var(axis=1).mean())
    return np.asarray(best & ~beliefs.far & ~beliefs.outdone)
