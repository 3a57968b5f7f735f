"""A user's word on single items, and what follows from it for the rest."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core import InputError, check_whole, counted
from explorer.crowd.clustering import LARGE_CLUSTERS, UNASKED, Clustering
from explorer.crowd.joint.guide import ANSWERS, PIN
from explorer.crowd.joint.prior import FeaturePrior, pinned
from explorer.crowd.joint.space import ItemSpace
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.population import OUTLIER
from explorer.data.answers import Answers

_STEPS = 8


def pin_items(answers: Answers, clustering: Clustering, pins: Mapping[str, int]) -> Clustering:
    """Put some items in clusters of your choice. Among a few large clusters, the other items follow.

    Parameters
    ----------
    answers : those that were clustered.
    clustering : their result, with or without features.
    pins : by item id, its cluster's label, from 0.

    Returns
    -------
    A `Clustering` in which the clusters keep their labels.
    """
    if not pins:
        return clustering
    rows = pd.Index(clustering.items).get_indexer(pd.Index([str(item) for item in pins]))
    if (rows < 0).any():
        raise InputError(f"There is no item {list(pins)[rows.argmin()]!r} to pin.")
    wanted = [check_whole("A pin's cluster", label, 0, clustering.k - 1) for label in pins.values()]
    labels, confidence, chances = clustering.labels.copy(), clustering.confidence, clustering.probabilities
    if isinstance(chances, np.ndarray) and confidence is not None:
        chances, before = chances.copy(), np.nan_to_num(chances).max(axis=1)
        if clustering.structure == LARGE_CLUSTERS:
            chances = (
                chances + _effect(answers, clustering, dict(zip(map(str, pins), wanted, strict=True)))
            ).clip(1e-9)
            chances /= chances.sum(axis=1, keepdims=True)
            best = np.nan_to_num(chances).argmax(axis=1)
            labels = np.select([labels == UNASKED, best == clustering.k], [UNASKED, OUTLIER], best)
        chances[rows] = np.eye(chances.shape[1])[wanted]
        confidence = (confidence + chances.max(axis=1) - before).clip(0, 1)
    labels[rows] = wanted
    if confidence is not None:
        confidence = np.where(np.isin(np.arange(len(labels)), rows), 1.0, confidence)
    placed_by = (
        np.where(labels == UNASKED, "", ANSWERS) if clustering.placed_by is None else clustering.placed_by
    )
    placed_by = np.where(np.isin(np.arange(len(labels)), rows), PIN, placed_by)
    followed = int(np.sum((labels != clustering.labels) & (placed_by != PIN)))
    note = f"You pinned {counted(len(rows), 'item')}, and {counted(followed, 'other')} moved as a result."
    changes = {"labels": labels, "confidence": confidence, "probabilities": chances, "placed_by": placed_by}
    return replace(clustering, notes=(note, *clustering.notes), **changes)  # type: ignore[arg-type]


def _effect(answers: Answers, clustering: Clustering, pins: Mapping[str, int]) -> np.ndarray:
    """(n, K): the difference between two refits, with the pins and without. So a refit alone moves nothing."""
    guide = clustering.guide
    answers = answers.with_items(clustering.items).with_items(guide.items if guide else ())
    ids, factors = pd.Index(answers.items), Factors(answers)
    start = np.nan_to_num(np.asarray(clustering.over(answers.items).probabilities)).T + 1e-6

    def refitted(held: Mapping[int, int]) -> np.ndarray:
        if guide and guide.trust:
            prior = FeaturePrior(ItemSpace.of(guide.features), guide.trust, start, held)
            Fit(factors, prior.beliefs, prior=prior).run(_STEPS)
            return prior.beliefs
        shares = pinned(np.tile(start.mean(axis=1, keepdims=True), len(ids)), held)
        return Fit(factors, pinned(start.copy(), held), prior=lambda _: shares).run(_STEPS).beliefs

    held = dict(zip(ids.get_indexer(pd.Index(list(pins))).tolist(), pins.values(), strict=True))
    return np.asarray((refitted(held) - refitted({})).T[ids.get_indexer(pd.Index(clustering.items))])
