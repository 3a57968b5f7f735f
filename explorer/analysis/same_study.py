"""Whether new answers go on with a study, or begin another. Many studies number their items alike."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from explorer.data import Answers

_SAMPLED = 500


def overlap(one: Collection[str], other: Collection[str]) -> float:
    return len(set(one) & set(other)) / max(len(set(one) | set(other)), 1)


def is_same_study(old: Answers, new: Answers) -> bool:
    shared = set(old.items) & set(new.items)
    if 2 * len(shared) < min(old.n_items, new.n_items):
        return False
    are_serial = len({re.sub(r"\d+", "", item) for item in shared}) == 1
    if not are_serial or overlap(old.items, new.items) > 0.9:
        return True
    fewer, more = sorted((old, new), key=len)
    some = _queries(fewer.take(slice(_SAMPLED)))
    return 2 * len(some & _queries(more)) > len(some)


def timed_answers(answers: Answers) -> Counter:
    """Counts each answer with its time, so that it is not met again in another study of the same items."""
    seconds = np.zeros(len(answers)) if answers.seconds is None else np.nan_to_num(answers.seconds)
    return Counter(
        zip(map(tuple, _shown(answers)), map(tuple, answers.groups.tolist()), seconds, strict=True)
    )


def _queries(answers: Answers) -> set[frozenset[str]]:
    return set(map(frozenset, _shown(answers)))


def _shown(answers: Answers) -> list[list[str]]:
    """The ids in each query, with "" for padding."""
    return np.array([*answers.items, ""], object)[answers.queries].tolist()
