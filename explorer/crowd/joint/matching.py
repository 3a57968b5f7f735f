"""Record matching with features: alike records are likelier to match, and so are worth asking about.

Asked pairs are decided by the answers alone. People err on alike records too, so likeness would count twice: as a term
of the prior, it overruled three "different" answers, and lowered the ARI on the sample records from 0.95 to 0.92.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from explorer.crowd.asked_pairs import AskedPairs, pair_keys
from explorer.crowd.clustering import UNASKED, Clustering, largest_first
from explorer.crowd.joint.guide import Guide, subject_of
from explorer.crowd.joint.held_out import standard_errors
from explorer.crowd.method import ClusterRequest
from explorer.data.features import Features
from explorer.topics.space import ItemSpace

_SUREST_UNASKED = 0.9  # the asked pairs were chosen, so what holds for them may not hold for others


def likeness(space: ItemSpace, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Minus the distance of each pair, or NaN without features. Rare words count, which the main axes leave out."""
    rows = space.projection.rows if sparse.issparse(space.projection.rows) else space.points
    distances, known = np.full(len(first), np.nan), np.flatnonzero(np.maximum(first, second) < space.n)
    for part in np.array_split(known, len(known) // 50_000 + 1):
        distances[part] = ((rows[first[part]] - rows[second[part]]) ** 2).sum(axis=1)
    return -np.sqrt(distances)


def neighbouring_pairs(space: ItemSpace) -> np.ndarray:
    """(2, pairs): each item with its nearest neighbours, the most alike first."""
    pairs = np.array(sparse.triu(space.graph, 1, format="coo").coords)
    return pairs[:, np.argsort(-likeness(space, *pairs), kind="stable")]


def match_with_features(request: ClusterRequest, alone: Clustering, features: Features) -> Clustering | None:
    """None if likeness does not foretell the matches of `alone`, which the answers found without it."""
    from sklearn.linear_model import LogisticRegression

    space, asked, items = ItemSpace.of(features), request.asked, request.answers.items
    near = likeness(space, asked.first, asked.second)
    middle, spread = np.nanmean(near), np.nanstd(near) + 1e-9
    near, matched = np.nan_to_num((near - middle) / spread), asked.together(alone.labels)
    if standard_errors(near * (matched - matched.mean())) < 1.5:
        return None
    curve = LogisticRegression().fit(near[:, None], matched)

    pairs = neighbouring_pairs(space)
    pairs = pairs[
        :, ~np.isin(pair_keys(pairs[0], pairs[1], asked.n), pair_keys(asked.first, asked.second, asked.n))
    ]
    log_odds = curve.coef_[0, 0] * (likeness(space, *pairs) - middle) / spread + curve.intercept_[0]
    chance, ids = np.minimum(expit(log_odds), _SUREST_UNASKED), np.array(items, object)
    candidates = pd.DataFrame({"item_a": ids[pairs[0]], "item_b": ids[pairs[1]], "probability": chance})
    verdict = f"Alike {subject_of(features)} match more often, so they propose new pairs to ask about."
    guide = Guide(features, items, verdict, candidates=candidates)
    return replace(_with_unasked(alone, pairs, chance, asked), guide=guide)


def _with_unasked(found: Clustering, pairs: np.ndarray, chance: np.ndarray, asked: AskedPairs) -> Clustering:
    """An item without answers joins its nearest neighbour if they probably match, and otherwise stays alone."""
    new = found.labels == UNASKED
    if not new.any() or found.confidence is None:
        return found
    labels, confidence = np.where(new, found.k + np.arange(asked.n), found.labels), found.confidence.copy()
    confidence[new] = _SUREST_UNASKED
    ends = np.stack([pairs.T, pairs.T[:, ::-1]], axis=1).reshape(-1, 2)
    nearest = np.unique(ends[:, 0], return_index=True)[1]
    for row in np.sort(nearest[new[ends[nearest, 0]]]):
        (item, other), sure = ends[row], chance[row // 2]
        labels[item] = labels[other] if sure > 0.5 and labels[other] >= 0 else labels[item]
        confidence[item] = min(max(sure, 1 - sure), _SUREST_UNASKED)
    labels = largest_first(labels)
    width = labels.max() + 1 + int((labels < 0).any())
    probabilities = sparse.csr_array(
        (confidence, (np.arange(asked.n), labels % width)), shape=(asked.n, width)
    )
    return replace(found, labels=labels, confidence=confidence, probabilities=probabilities)
