"""A user's word on single items, and what follows from it for the rest."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from explorer.core import InputError, check_whole, counted
from explorer.crowd.clustering import LARGE_CLUSTERS, UNASKED, Clustering
from explorer.crowd.joint.guide import ANSWERS, PIN
from explorer.crowd.joint.held_out import Votes
from explorer.crowd.joint.revised import revised
from explorer.data.answers import Answers
from explorer.data.twins import mean_over_twins
from explorer.inputs import AnswersLike, as_answers
from explorer.topics.space import ItemSpace

_STEPS = 4  # how many links, of answers or of likeness, a pin's news travels


def pin_items(answers: AnswersLike, clustering: Clustering, pins: Mapping[str, int]) -> Clustering:
    """Put some items in clusters of your choice. Among large clusters, the other items follow.

    Parameters
    ----------
    answers : those that were clustered.
    clustering : their result, with or without features.
    pins : by item id, its cluster's label, from 0.

    Returns
    -------
    A `Clustering` in which the clusters keep their labels.
    """
    answers = as_answers(answers)
    if not pins:
        return clustering
    rows = pd.Index(clustering.items).get_indexer(pd.Index([str(item) for item in pins]))
    if (rows < 0).any():
        raise InputError(f"There is no item {list(pins)[rows.argmin()]!r} to pin.")
    wanted = [check_whole("A pin's cluster", label, 0, clustering.k - 1) for label in pins.values()]
    found = revised(clustering, rows, np.equal.outer(wanted, np.arange(clustering.k)) * 1.0)
    if clustering.structure == LARGE_CLUSTERS and isinstance(clustering.probabilities, np.ndarray):
        found = _followed(answers, clustering, found, rows)
    placed_by = np.where(found.labels == UNASKED, "", ANSWERS) if found.placed_by is None else found.placed_by
    placed_by = np.where(np.isin(np.arange(len(placed_by)), rows), PIN, placed_by)
    followed = int(np.sum((found.labels != clustering.labels) & (placed_by != PIN)))
    note = f"You pinned {counted(len(rows), 'item')}, and {counted(followed, 'other')} moved as a result."
    return replace(found, placed_by=placed_by, notes=(note, *clustering.notes))


def _followed(answers: Answers, before: Clustering, pinned: Clustering, rows: np.ndarray) -> Clustering:
    """Each other item's chances shift by as much as those that its partners and look-alikes give it."""
    guide = before.guide
    answers = answers.with_items(before.items).with_items(guide.items if guide else ())
    order = pd.Index(answers.items).get_indexer(pd.Index(before.items))
    old, beliefs = (
        np.nan_to_num(np.asarray(each.over(answers.items).probabilities)).T for each in (before, pinned)
    )
    votes = Votes.of(answers, np.ones(len(answers), bool))
    rates = votes.rates(before.over(answers.items).labels)

    def said(beliefs: np.ndarray) -> np.ndarray:
        logs = votes.logs(beliefs, *rates)
        logs[before.k :] = votes.logs(np.zeros_like(beliefs[:1]), *rates)  # an outlier is like nobody
        if guide and guide.trust:
            twins = guide.features.twins
            by_features = guide.trust.logs(ItemSpace.of(guide.features).scores(beliefs))[:, : len(twins)]
            logs[:, : len(twins)] += mean_over_twins(by_features.T, twins, np.ones(len(twins), bool)).T
        return np.asarray(softmax(logs, axis=0))

    free = np.setdiff1d(np.flatnonzero(before.labels != UNASKED), rows)
    own = old - said(old)
    for _ in range(_STEPS):
        shifted = (own + said(beliefs))[:, order[free]].clip(0)
        beliefs[:, order[free]] = shifted * (old[:, order[free]].sum(axis=0) / shifted.sum(axis=0))
    changed = np.r_[free, rows]
    found = revised(before, changed, beliefs[:, order[changed]].T)
    return replace(found, guide=replace(guide, beliefs=beliefs)) if guide and guide.trust else found
