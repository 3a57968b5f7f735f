"""`cluster` with features: lining the items up, and choosing the model that suits the answers."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from explorer.core import InputError, counted
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.clustering import NO_STRUCTURE, SMALL_CLUSTERS, UNASKED, Clustering
from explorer.crowd.joint.dealing import are_near_pairs
from explorer.crowd.joint.guide import ANSWERS, BOTH, FEATURES, Guide, subject_of
from explorer.crowd.joint.held_out import put_back
from explorer.crowd.joint.large import are_chosen, fit_jointly, fit_regrown
from explorer.crowd.joint.matching import likeness, match_with_features, neighbouring_pairs
from explorer.crowd.joint.revised import revised
from explorer.crowd.joint.twins import alike_for_twins
from explorer.crowd.method import ClusterRequest
from explorer.data.answers import Answers
from explorer.data.features import Features
from explorer.data.pictures import rows_of, spelled_like
from explorer.topics.space import ItemSpace
from explorer.topics.tree import MOST_TOPICS

_SAME_AN_ITEM = 1.5
"""With fewer pairs an item called "same", the answers cannot find clusters of more than a few items by themselves."""
_CLEAR_CONFIDENCE = 0.75  # on average
_JOINED_NEIGHBOURS = 0.9  # of those that would be called the same. With fewer, the features have more to join
_MATCHING_NEIGHBOURS = 1 / 3
"""The share of an item's neighbours that are called the same as it is about 0.7 on Banking77, and 0.2 on records."""
_SMALLEST_CORE, _IN_CORES = 4, 2 / 3
"""On Banking77, cores that held 80% of the items raised the ARI from 0.65 to 0.81, and with 52% they gained nothing."""
_LEAST_LEAD = 2.0  # standard errors. Little is at stake, as no answered item moves


def lined_up(answers: Answers, features: Features) -> Answers:
    """The same answers, about the features' items in their order, and then any that have no features."""
    rows, ids = (
        rows_of(answers.items, features.items),
        spelled_like(answers.items, features.items, features.items),
    )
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
    fitted = cache(by_answers)
    alone, found = cache(lambda: fitted().spread_over(answers.items)), None
    if not independent_votes:
        found = _place_unasked(alone(), features, answers)
    elif not k and are_chosen(answers):
        found = fit_regrown(request, features)
    elif (not k or k**2 >= answers.n_items) and _is_matching(request.asked, ItemSpace.of(features), alone):
        found = match_with_features(request, alone(), features)
    elif k != 1 or request.outliers:
        found = fit_jointly(request, features, _clear_clusters(request.asked, ItemSpace.of(features), alone))
    if found is None:
        verdict = f"The {subject_of(features)} were not used: they do not foretell what people answered."
        found = replace(
            fitted().over(answers.items), guide=Guide(features, answers.items, verdict, used=False)
        )
    return _marked(found, answers, len(features), independent_votes)


def _is_matching(asked: AskedPairs, space: ItemSpace, alone: Callable[[], Clustering]) -> bool:
    """Whether the answers' many small clusters are real, and not scraps of topics that were seldom asked about."""
    neighbours = neighbouring_pairs(space)
    same = _called_same(asked, space, neighbours)
    if same >= _MATCHING_NEIGHBOURS and not (
        _are_many(asked) and np.equal(*alone().labels[neighbours]).mean() >= _JOINED_NEIGHBOURS * same
    ):
        return False
    return alone().structure == SMALL_CLUSTERS and alone().k > min(2 * math.sqrt(asked.n), asked.n / 4)


def _are_many(asked: AskedPairs) -> bool:
    return bool(
        asked.counts[0] @ (1 / asked.counts.sum(axis=0)) >= _SAME_AN_ITEM * np.count_nonzero(asked.partners)
    )


def _called_same(asked: AskedPairs, space: ItemSpace, pairs: np.ndarray) -> float:
    """The share of these pairs that would be called "same", going by asked pairs that are as alike."""
    from sklearn.isotonic import IsotonicRegression

    known = asked.second < space.n
    if not known.any():
        return 0.0
    near, same = (
        likeness(space, asked.first[known], asked.second[known]),
        asked.counts[0] / asked.counts.sum(axis=0),
    )
    curve = IsotonicRegression(out_of_bounds="clip").fit(near, same[known])
    return float(curve.predict(likeness(space, *pairs)).mean())


def _clear_clusters(
    asked: AskedPairs, space: ItemSpace, alone: Callable[[], Clustering]
) -> Clustering | None:
    """The clusters that the answers alone are sure of, or None if they are too few to show any."""
    if are_near_pairs(space, asked):
        # Such answers show the cores of topics, and leave scraps around them. A given K would lump those together.
        if not (found := alone()).k_estimated:
            return None
        in_core = (found.labels >= 0) & (found.labels < np.sum(found.sizes[:MOST_TOPICS] >= _SMALLEST_CORE))
        cores = replace(found, labels=np.where(in_core, found.labels, UNASKED))
        return cores if cores.k > 1 and in_core.mean() > _IN_CORES else None
    if not _are_many(asked):
        return None
    found = alone()
    if found.structure == NO_STRUCTURE or found.k < 2 or found.confidence is None:
        return None
    return found if np.nanmean(found.confidence) > _CLEAR_CONFIDENCE else None


def _marked(found: Clustering, answers: Answers, described: int, jointly: bool) -> Clustering:
    """With what placed each item. The first `described` items have features."""
    guide, asked = found.guide, answers.times_shown > 0
    assert guide is not None
    has_features = (np.arange(answers.n_items) < described) & guide.used
    placed_by = np.select(
        [asked & has_features & jointly, asked, has_features], [BOTH, ANSWERS, FEATURES], ""
    )
    notes = [guide.verdict, *found.notes]
    if new := int(np.sum(placed_by == FEATURES)):
        notes.append(f"Without any answer, so placed by the {guide.subject} alone: {counted(new, 'item')}.")
    if lacking := answers.n_items - described:
        notes.append(f"Without features: {counted(lacking, 'item')}, such as {answers.items[described]!r}.")
    unknown = placed_by == ""
    confidence = None if found.confidence is None else np.where(unknown, np.nan, found.confidence)
    labels = np.where(unknown, UNASKED, found.labels)
    return replace(found, labels=labels, confidence=confidence, placed_by=placed_by, notes=tuple(notes))


def _place_unasked(found: Clustering, features: Features, answers: Answers) -> Clustering | None:
    """For results that features do not change, such as a sort's consensus: place the items that have no answer.

    None if the features cannot put a held-out item back in its cluster. `found` begins with their rows.
    """
    space = ItemSpace.of(features)
    test = put_back(space, found)
    if test.lead < _LEAST_LEAD:
        return None
    verdict = (
        f"The {subject_of(features)} put {test.right:.0%} of the items back in their cluster when each is held "
        f"out, against {test.by_chance:.0%} by chance. They place only the items without answers."
    )
    new = np.flatnonzero(found.labels[: space.n] == UNASKED)
    # An item is right only if the items that it follows are.
    sure = 1.0 if found.confidence is None else np.nanmean(found.confidence)
    guide = Guide(features, found.items, verdict, True, test.trust, test.beliefs, test.by_features)
    is_placed = found.labels[: space.n, None] != UNASKED
    chances = np.where(is_placed, test.beliefs.T[: space.n], test.by_features.T[: space.n])
    return replace(revised(found, new, sure * alike_for_twins(chances, features, answers)[new]), guide=guide)
