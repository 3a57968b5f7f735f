"""Whether new answers go on with a study, or begin another. Many studies number their items alike."""

import re
from collections.abc import Collection

import numpy as np

from explorer.data import Answers, Features

_SAMPLED = 500


def overlap(one: Collection[str], other: Collection[str]) -> float:
    return len(set(one) & set(other)) / max(len(set(one) | set(other)), 1)


def is_same_study(old: Answers, new: Answers) -> bool:
    shared = set(old.items) & set(new.items)
    if 2 * len(shared) < min(old.n_items, new.n_items):
        return False
    if not are_serial(shared) or overlap(old.items, new.items) > 0.9:
        return True
    fewer, more = sorted((old, new), key=len)
    some = _queries(fewer.take(slice(_SAMPLED)))
    return 2 * len(some & _queries(more)) > len(some)


def are_serial(ids: Collection[str]) -> bool:
    """Whether the ids differ only by a number, and so say nothing about their items."""
    return len({re.sub(r"\d+", "", item) for item in ids}) == 1


def are_other_items(old: Collection[str], new: Collection[str]) -> bool:
    """True if few ids are shared, or if each side numbers its items from first to last, and the counts differ."""
    if 4 * len(set(old) & set(new)) < min(len(old), len(new)):
        return True
    return overlap(old, new) <= 0.9 and _is_numbering(old) and _is_numbering(new)


def same_items(old: Features, new: Features) -> dict[str, str]:
    """The new id of each old item that is still there: by its content, or else by an id that is no mere number."""
    contents = dict(zip(new.items, _contents(new), strict=True))
    by_content, trust_ids = {content: item for item, content in contents.items()}, not are_serial(old.items)
    found = {}
    for item, content in zip(old.items, _contents(old), strict=True):
        if item in contents and (trust_ids or contents[item] == content):
            found[item] = item
        elif content in by_content:
            found[item] = by_content[content]
    return found


def _contents(features: Features) -> list[object]:
    if any(features.texts) or any(features.pictures):
        content = features.content
        return list(zip(content.texts, content.pictures, strict=True))
    matrix = features.matrix
    if isinstance(matrix, np.ndarray):
        return [row.tobytes() for row in matrix]
    spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    return [(matrix.indices[span].tobytes(), matrix.data[span].tobytes()) for span in spans]


def _is_numbering(ids: Collection[str]) -> bool:
    numbers = [int(found[0]) for item in ids if (found := re.search(r"\d{1,9}", item))]
    return bool(numbers) and are_serial(ids) and len(set(numbers)) > 0.9 * (max(numbers) - min(numbers) + 1)


def _queries(answers: Answers) -> set[frozenset[str]]:
    return set(map(frozenset, _shown(answers)))


def _shown(answers: Answers) -> list[list[str]]:
    """The ids in each query, with "" for padding."""
    return np.array([*answers.items, ""], object)[answers.queries].tolist()
