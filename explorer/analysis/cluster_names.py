"""A user's names for clusters. A name belongs to a set of items, so it outlives a recompute."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from explorer.core import InputError
from explorer.crowd import Clustering
from explorer.crowd.clustering import UNASKED
from explorer.crowd.trust import cluster_names

MAX_NAME_LENGTH = 80
Named = Mapping[str, frozenset[str]]
"""The items that each name was given to, oldest name first."""


class Members(frozenset[str]):
    """A named cluster's items. `among` are all that had been placed by then; later ones do not count against it."""

    among: frozenset[str] | None

    def __new__(cls, items: Iterable[str], among: Iterable[str] | None = None) -> "Members":
        members = super().__new__(cls, items)
        members.among = None if among is None else frozenset(among)
        return members


def names_by_label(named: Named, clustering: Clustering) -> dict[int, str]:
    """A name goes to the cluster that shares more than half of their joint items; the newest name wins."""
    names = {label: name for name, label in _labels(named, clustering).items()}
    # A name such as "2" gives way to the unnamed cluster of that number.
    while clashes := [
        label
        for label, name in names.items()
        if name.isdecimal() and 0 < int(name) <= clustering.k and int(name) - 1 not in names
    ]:
        del names[clashes[0]]
    return names


def renamed(named: Named, clustering: Clustering, label: int, name: str) -> Named:
    """With one cluster's name set, or taken away if it is empty."""
    name = " ".join(name.split())[:MAX_NAME_LENGTH]
    if name and name in np.delete(cluster_names(clustering, names_by_label(named, clustering)), label):
        raise InputError(f"“{name}” already stands for other items. Choose another name.")
    labels = _labels(named, clustering)
    kept = {old: items for old, items in named.items() if old != name and labels.get(old) != label}
    ids = np.array(clustering.items, object)
    members = Members(ids[clustering.labels == label], ids[clustering.labels != UNASKED])
    return kept | {name: members} if name else kept


def _labels(named: Named, clustering: Clustering) -> dict[str, int]:
    if not named or not clustering.k:
        return {}
    items, found = pd.Index(clustering.items), {}
    for name, members in named.items():
        rows = items.get_indexer(pd.Index(list(members)))
        labels = clustering.labels[rows[rows >= 0]]
        among = getattr(members, "among", None)
        known = clustering.labels if among is None else clustering.labels[items.isin(among)]
        shared, sizes = (np.bincount(each[each >= 0], minlength=clustering.k) for each in (labels, known))
        overlap = shared / np.maximum(len(members) + sizes - shared, 1)
        if overlap.max() > 0.5:
            found[name] = int(overlap.argmax())
    return found
