"""`ask`: groups from the items, and from as few of a judge's answers as will do."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.core import (
    MAX_ANSWERS,
    InputError,
    Progress,
    check_seed,
    check_whole,
    counted,
    no_progress,
    progress_between,
)
from explorer.crowd.clustering import Clustering
from explorer.crowd.joint.method import lined_up
from explorer.crowd.journal import Journal, Verdict
from explorer.crowd.methods import cluster
from explorer.crowd.settling_pairs import settling_pairs
from explorer.data.answers import EMPTY, Answers, QuestionKind
from explorer.data.features import Features
from explorer.inputs import AnswersLike, FeaturesLike, as_answers, as_features
from explorer.topics.topics import Topics

_SHORTEST_ROUND, _ROUND_GROWTH = 10, 5  # a round adds a fifth to the answers


def ask(
    features: FeaturesLike,
    judge: Callable[[str, str], bool | None],
    budget: int = 100,
    *,
    answers: AnswersLike | Clustering | None = None,
    worker: str | None = None,
    resume: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Clustering:
    """Find the groups that a judge sees, by asking about the pairs that settle most.

    If the judge raises, or you interrupt, no answer is lost: make the same call again, and it goes on. The exception
    also has them, as its `answers`.

    Parameters
    ----------
    features : texts, pictures or numbers, as for `perceive`.
    judge : called with the ids of two items, as text. It returns True for the same group, False, or None if unsure.
    budget : the most pairs to ask about, besides those in `answers`. Fewer are asked once nothing is in doubt.
    answers : an earlier result, its answers or a file of them, to go on from. None of their pairs is asked again.
    worker : the judge's name in the answers; by default that of the function. Each name has its own estimated skill.
    resume : whether to go on from an unfinished call with the same items and `worker`. False discards its answers.
    seed : the same seed gives the same questions and result.
    progress : called with the share done and a message.

    Returns
    -------
    The `Clustering` that `cluster(result.answers, features=features)` gives, with names as from `discover`.

    Examples
    --------
    >>> texts = ["red apple", "green apple", "ripe pear", "pear pie", "old car", "car door"]
    >>> ask(texts, lambda a, b: (a < "4") == (b < "4"), budget=15).labels.tolist()
    [0, 0, 0, 0, 1, 1]
    """
    check_seed(seed)
    check_whole("The budget", budget, 0, MAX_ANSWERS)
    if not callable(judge):
        raise InputError(f"The judge must be a function of two ids, not a {type(judge).__name__}.")
    worker = worker or getattr(judge, "__name__", type(judge).__name__)
    given, features = features, as_features(features)
    earlier = None if answers is None else lined_up(as_answers(answers), features)
    progress(0.0, "Finding each item's neighbours")
    topics = Topics.of(features, seed)
    with Journal(features, worker) as journal:
        if not resume:
            journal.clear()
        interview = _Interview(features, earlier, worker, journal)
        try:
            interview.run(topics, judge, budget, progress_between(progress, 0.05, 0.9))
            last = progress_between(progress, 0.9, 1)
            found = cluster(interview.answers, features=features, seed=seed, progress=last)
        except BaseException as error:
            kept = error.answers = interview.answers  # type: ignore[attr-defined]
            error.add_note(
                f"Kept: {counted(len(kept), 'answer')}, also in this error's `answers`. The same call goes on."
            )
            raise
    notes = (*(() if given is features else features.notes), *interview.notes(budget), *found.notes)
    return replace(found, notes=notes, chosen_names=topics.namer(found.labels[: len(features)]))


def as_chosen_answers(items: Sequence[str], verdicts: Sequence[Verdict], worker: str) -> Answers:
    """One worker's verdicts on pairs from `settling_pairs`. Those that are unsure count as skipped."""
    row = {item: position for position, item in enumerate(items)}
    pairs = np.array([(row[one], row[other]) for one, other, _ in verdicts], int).reshape(-1, 2)
    is_sure = np.array([same is not None for *_, same in verdicts], bool)
    groups = np.array([(0, not same) for *_, same in verdicts if same is not None], int).reshape(-1, 2)
    return Answers(
        tuple(items),
        pairs[is_sure],
        groups,
        np.zeros(len(groups), int),
        (worker,),
        kinds=np.full(len(groups), QuestionKind.CHOSEN),
        skipped=None if is_sure.all() else pairs[~is_sure],
    )


def verdicts_in(answers: Answers) -> list[Verdict]:
    """What the answers say about the pairs that were shown as such."""
    ids, skipped = answers.items, () if answers.skipped is None else answers.skipped
    said = [
        *zip(answers.queries, (answers.groups[:, 1] == 0).tolist(), strict=True),
        *((row, None) for row in skipped),
    ]
    return [(ids[row[0]], ids[row[1]], same) for row, same in said if (row[2:] == EMPTY).all()]


class _Interview:
    """The `earlier` answers are lined up with the features. The journal's count as this call's own."""

    def __init__(self, features: Features, earlier: Answers | None, worker: str, journal: Journal) -> None:
        self._earlier = as_chosen_answers(features.items, [], worker) if earlier is None else earlier
        self._worker, self._journal, self._ids = worker, journal, features.items
        # The earlier answers may spell an id otherwise, such as without a picture's extension.
        self._spelling = dict(zip(features.items, self._earlier.items, strict=False))
        known = {frozenset(verdict[:2]) for verdict in verdicts_in(self._earlier)}
        self._verdicts = [each for each in journal.read() if frozenset(self._spelled(each)[:2]) not in known]
        self._resumed = len(self._verdicts)

    @property
    def answers(self) -> Answers:
        verdicts = list(map(self._spelled, self._verdicts))
        return self._earlier.followed_by(as_chosen_answers(self._earlier.items, verdicts, self._worker))

    def run(self, topics: Topics, judge: Callable[[str, str], Any], budget: int, progress: Progress) -> None:
        while (left := budget - len(self._verdicts)) > 0:
            answers = self.answers
            pairs = settling_pairs(
                topics, answers, min(left, max(_SHORTEST_ROUND, len(answers) // _ROUND_GROWTH))
            )
            if not len(pairs):
                return
            for one, other in np.array(self._ids, object)[pairs]:
                progress(len(self._verdicts) / budget, "Asking the judge")
                self._verdicts.append((one, other, _checked(judge(one, other))))
                self._journal.add(self._verdicts[-1])

    def notes(self, budget: int) -> list[str]:
        notes, unsure = [], sum(same is None for *_, same in self._verdicts)
        if self._resumed:
            notes.append(f"Went on from an unfinished call, which had {counted(self._resumed, 'answer')}.")
        if len(self._verdicts) < budget:
            notes.append(
                f"Stopped after {counted(len(self._verdicts), 'question')}, as no other would settle much."
            )
        if unsure:
            notes.append(f"The judge was unsure of {counted(unsure, 'pair')}.")
        return notes

    def _spelled(self, verdict: Verdict) -> Verdict:
        return self._spelling[verdict[0]], self._spelling[verdict[1]], verdict[2]


def _checked(said: object) -> bool | None:
    """A text such as "no" would otherwise count as true."""
    if said is None:
        return None
    if isinstance(said, int | np.integer | np.bool_) and said in (0, 1):
        return bool(said)
    raise InputError(f"The judge must return True, False or None, but returned {repr(said)[:80]}.")
