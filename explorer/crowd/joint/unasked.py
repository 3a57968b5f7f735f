"""For results that features do not change, such as a sort's consensus: place the items that have no answer."""

from dataclasses import replace

import numpy as np

from explorer.crowd.clustering import UNASKED, Clustering
from explorer.crowd.joint.guide import Guide, subject_of
from explorer.crowd.joint.held_out import learnt_strength, standard_errors
from explorer.crowd.joint.prior import COMPACT, SCATTERED, Trust
from explorer.crowd.joint.space import ItemSpace
from explorer.crowd.population import OUTLIER
from explorer.data.features import Features

_MOST_BELIEFS = 20_000_000


def place_unasked(found: Clustering, features: Features) -> Clustering | None:
    """None if the features cannot put a held-out item back in its cluster. `found` begins with their rows."""
    space, k = ItemSpace.of(features), found.k + int(OUTLIER in found.labels)
    known = found.labels[: space.n] != UNASKED
    if k < 2 or k * len(found.items) > _MOST_BELIEFS:
        return None
    rows, own = np.flatnonzero(known), found.labels[: space.n][known] % k
    shares = np.bincount(own, minlength=k) / len(own)
    beliefs = np.tile(shares[:, None], space.n).astype(np.float32)
    beliefs[:, rows] = said = np.eye(k, dtype=np.float32)[own].T
    scores = space.scores(beliefs)
    trusts = [learnt_strength(Trust(shape), [(scores[:, :, rows], said)]) for shape in (COMPACT, SCATTERED)]
    trust = max(trusts, key=lambda each: np.log(each.chances(scores)[own, rows]).sum())
    chances = trust.chances(scores)
    right, by_chance = chances[:, rows].argmax(axis=0) == own, shares[chances[:, rows].argmax(axis=0)]
    if standard_errors(right - by_chance) < 1.5:
        return None

    new = np.flatnonzero(~known)
    labels, confidence, probabilities = found.labels.copy(), found.confidence, found.probabilities
    labels[new] = np.where((best := chances[:, new].argmax(axis=0)) == found.k, OUTLIER, best)
    if confidence is not None:
        confidence = confidence.copy()
        confidence[new] = chances[:, new].max(axis=0) * np.nanmean(confidence)
    if isinstance(probabilities, np.ndarray):
        probabilities = probabilities.copy()
        probabilities[new] = np.pad(chances[:, new].T, ((0, 0), (0, probabilities.shape[1] - k)))
    verdict = (
        f"The {subject_of(features)} put {right.mean():.0%} of the items back in their cluster when each is held "
        f"out, against {by_chance.mean():.0%} by chance. They place only the items without answers."
    )
    guide = Guide(features, found.items, verdict, True, trust, beliefs, chances)
    return replace(found, labels=labels, confidence=confidence, probabilities=probabilities, guide=guide)
