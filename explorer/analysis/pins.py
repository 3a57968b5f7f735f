"""A user's pins. Each names its cluster by some of its surest members, so it outlives a recompute."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from explorer.core import InputError
from explorer.crowd import Clustering

_COMPANIONS = 25
Pins = Mapping[str, list[str]]


def with_pin(pins: Pins, clustering: Clustering, item: str, label: int) -> dict[str, list[str]]:
    if item not in clustering.items:
        raise InputError(f"There is no item {item[:80]!r}. Ids look like {clustering.items[0][:80]!r}.")
    if not 0 <= label < clustering.k:
        raise InputError(f"There is no label {label}: labels run from 0 to {clustering.k - 1}.")
    rows = np.flatnonzero(clustering.labels == label)
    if clustering.confidence is not None:
        rows = rows[np.argsort(-clustering.confidence[rows], kind="stable")]
    members = [clustering.items[row] for row in rows[: _COMPANIONS + len(pins)]]
    unpinned = [member for member in members if member not in pins]
    return {**pins, item: (unpinned or members)[:_COMPANIONS]}


def pinned_labels(pins: Pins, clustering: Clustering) -> dict[str, int]:
    """A pin whose item is gone, or whose companions no longer share a cluster, is left out."""
    ids, found = pd.Index(clustering.items), {}
    for item, companions in pins.items():
        labels = np.append(clustering.labels, -1)[ids.get_indexer(pd.Index(companions))]
        votes = np.bincount(labels[labels >= 0], minlength=1)
        if item in ids and 2 * votes.max() > len(companions):
            found[item] = int(votes.argmax())
    return found
