"""`cluster` with features: lining the items up, and choosing the model that suits the answers."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from explorer.core import InputError, counted
from explorer.crowd.clustering import NO_STRUCTURE, SMALL_CLUSTERS, UNASKED, Clustering
from explorer.crowd.joint.guide import ANSWERS, BOTH, FEATURES, Guide, subject_of
from explorer.crowd.joint.large import fit_jointly
from explorer.crowd.joint.matching import match_with_features
from explorer.crowd.joint.unasked import place_unasked
from explorer.crowd.method import ClusterRequest
from explorer.data.answers import Answers
from explorer.data.features import Features
from explorer.data.pictures import rows_of

_SURE_OF_COUNT = 0.75  # the mean confidence above which the answers alone decide K


def lined_up(answers: Answers, features: Features) -> Answers:
    """The same answers, about the features' items in their order, and then any that have no features."""
    rows, ids = rows_of(answers.items, features.items), list(features.items)
    if len(answers) and (rows[answers.times_shown > 0] < 0).all():
        raise InputError(
            f"The features describe none of the items in the answers. They have {', '.join(map(repr, ids[:3]))}, …, "
            f"and the answers {', '.join(map(repr, answers.items[:3]))}, …; ids are compared as text."
        )
    for item, row in zip(answers.items, rows, strict=True):
        if row >= 0:
            ids[row] = item
    return answers.with_items(ids)


def cluster_with_features(
    request: ClusterRequest, features: Features, by_answers: Callable[[], Clustering], independent_votes: bool
) -> Clustering:
    """`request` has the answers `lined_up`. Only `independent_votes` enter a joint model."""
    answers, k = request.answers, request.k
    alone, found = cache(by_answers), None
    if not independent_votes:
        found = place_unasked(alone().over(answers.items), features)
    elif (not k or k**2 >= answers.n_items) and _is_matching(alone()):
        found = match_with_features(request, alone().over(answers.items), features)
    elif k != 1 or request.outliers:
        found = fit_jointly(request if k else replace(request, k=_clear_count(alone())), features)
        if found and not k:
            found = replace(found, notes=(_count_note(found.k, alone()), *found.notes))
    if found is None:
        verdict = f"The {subject_of(features)} were not used: they do not foretell what people answered."
        found = replace(
            alone().over(answers.items), guide=Guide(features, answers.items, verdict, used=False)
        )
    return _marked(found, answers, len(features), independent_votes)


def _is_matching(alone: Clustering) -> bool:
    return alone.structure == SMALL_CLUSTERS and alone.k > min(
        2 * math.sqrt(len(alone.items)), len(alone.items) / 4
    )


def _clear_count(alone: Clustering) -> int | None:
    is_clear = alone.structure != NO_STRUCTURE and alone.k > 1 and alone.confidence is not None
    return alone.k if is_clear and np.nanmean(np.asarray(alone.confidence)) > _SURE_OF_COUNT else None


def _count_note(count: int, alone: Clustering) -> str:
    note = f"The number of clusters was estimated: {count:,}."
    if _clear_count(alone) is None:
        note += " The answers are too few to be sure of it, so give it if you know it."
    return f"{note} The confidences assume that it is right, and that no cluster holds two look-alike groups."


def _marked(found: Clustering, answers: Answers, described: int, jointly: bool) -> Clustering:
    """With what placed each item. The first `described` items have features."""
    guide, asked = found.guide, answers.times_shown > 0
    assert guide is not None
    has_features = (np.arange(answers.n_items) < described) & guide.used
    placed_by = np.select(
        [asked & has_features & jointly, asked, has_features], [BOTH, ANSWERS, FEATURES], ""
    )
    notes = [
        guide.verdict,
        *(note for note in found.notes if not guide.used or "so in no cluster" not in note),
    ]
    if new := int(np.sum(placed_by == FEATURES)):
        notes.append(f"Without any answer, so placed by the {guide.subject} alone: {counted(new, 'item')}.")
    if lacking := answers.n_items - described:
        notes.append(f"Without features: {counted(lacking, 'item')}, such as {answers.items[described]!r}.")
    unknown = placed_by == ""
    confidence = None if found.confidence is None else np.where(unknown, np.nan, found.confidence)
    labels = np.where(unknown, UNASKED, found.labels)
    return replace(found, labels=labels, confidence=confidence, placed_by=placed_by, notes=tuple(notes))
