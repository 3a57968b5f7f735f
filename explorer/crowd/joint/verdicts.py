"""A user's final word on pairs: the clusters are changed as little as it takes to agree with her."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import InputError, counted
from explorer.crowd.asked_pairs import components
from explorer.crowd.clustering import SMALL_CLUSTERS, Clustering, largest_first

Verdicts = Mapping[tuple[str, str], bool]
"""By pair of ids, whether they are the same."""

_POSSIBLE = 0.05  # an item that must leave its cluster joins another only if it had this chance of it


def check_verdicts(verdicts: Verdicts) -> None:
    ids = pd.Index(list(dict.fromkeys(item for pair in verdicts for item in pair)))
    pairs, same, chain = _chains(ids, verdicts)
    if len(torn := pairs[~same & np.equal(*chain[pairs.T])]):
        one, other = (item[:80] for item in ids[torn[0]])
        raise InputError(
            f"Not kept: your verdicts would call {one!r} and {other!r} different, and link them by a chain of “same”. "
            "Change one of the others first."
        )


def with_verdicts(found: Clustering, verdicts: Verdicts) -> Clustering:
    """Items that are linked by "same" go where the surest of them is, unless one called different is there first."""
    pairs, same, chain = _chains(pd.Index(found.items), verdicts)
    if not len(pairs):
        return found
    labels, judged = found.labels.copy(), np.unique(pairs)
    sure = np.zeros(len(labels)) if found.confidence is None else np.nan_to_num(found.confidence)
    rivals, placed = chain[np.vstack([pairs[~same], pairs[~same, ::-1]])], dict[int, int]()
    for link in pd.unique(chain[judged[np.argsort(-sure[judged], kind="stable")]]):
        members = np.flatnonzero(chain == link)
        members = members[np.argsort(-sure[members], kind="stable")]
        barred = {placed.get(rival) for rival in rivals[rivals[:, 0] == link, 1]}
        if len(members) > 1 or found.labels[members[0]] >= 0:
            free = (label for label in _homes(found, members) if label not in barred)
            labels[members] = placed[link] = next(free, max(labels.max() + 1, found.k))
    if found.structure == SMALL_CLUSTERS:
        _bring_duplicates(found.labels, labels, judged, np.unique(pairs[~same]))
    note = f"Your verdict is final on {counted(len(pairs), 'pair')}."
    return replace(_relabelled(found, labels, pairs), notes=(note, *found.notes))


def _chains(ids: pd.Index, verdicts: Verdicts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The (pairs, 2) rows of the verdicts on these items, which are "same", and each item's chain of those."""
    pairs = ids.get_indexer(pd.Index([item for pair in verdicts for item in pair])).reshape(-1, 2)
    known = (pairs >= 0).all(axis=1)
    pairs, same = pairs[known], np.array(list(verdicts.values()), bool)[known]
    return pairs, same, components(len(ids), *pairs[same].T)


def _homes(found: Clustering, members: np.ndarray) -> list[int]:
    """Their own clusters, and then others that they may be in."""
    homes = [label for label in found.labels[members].tolist() if label >= 0]
    if found.probabilities is None:
        return homes
    chances = found.probabilities[members].mean(axis=0)[: found.k]
    return homes + [label for label in np.argsort(-chances).tolist() if chances[label] > _POSSIBLE]


def _bring_duplicates(old: np.ndarray, labels: np.ndarray, judged: np.ndarray, parted: np.ndarray) -> None:
    """A record that is matched to another takes its own duplicates along."""
    for label in np.setdiff1d(old[judged], [*old[parted], -1, -2]):
        if len(homes := np.unique(labels[judged[old[judged] == label]])) == 1:
            labels[old == label] = homes[0]


def _relabelled(found: Clustering, labels: np.ndarray, pairs: np.ndarray) -> Clustering:
    """An item that was moved is certain of its new cluster."""
    moved, ordered = labels != found.labels, largest_first(labels)
    if found.probabilities is None or found.confidence is None or found.matches is None:
        return replace(found, labels=ordered)
    k, spare = ordered.max() + 1, found.probabilities.shape[1] - found.k  # the column of outliers
    kept, member = np.unique(np.where(labels < found.k, labels, -1).clip(-1), return_index=True)
    old = np.r_[kept[kept >= 0], found.k + np.arange(spare)]
    new = np.r_[ordered[member[kept >= 0]], k + np.arange(spare)]
    renaming = sparse.csr_array((np.ones(len(old)), (old, new)), (found.k + spare, k + spare))
    certain = sparse.csr_array(
        (np.ones(moved.sum()), (np.flatnonzero(moved), ordered[moved])), (len(labels), k + spare)
    )
    chances = sparse.diags_array(~moved * 1.0) @ found.probabilities @ renaming + certain

    matches = found.matches.copy()
    first, second = matches.coords
    ends = pd.MultiIndex.from_arrays([first, second]).isin(list(map(tuple, np.sort(pairs, axis=1))))
    touched = ends | moved[first] | moved[second]
    matches.data[touched] = ((ordered[first] == ordered[second]) & (ordered[first] >= 0))[touched]
    guide = found.guide
    if guide is not None and guide.beliefs is not None and guide.by_features is not None:
        rows = pd.Index(found.items).get_indexer(pd.Index(guide.items))
        guide = replace(
            guide, beliefs=np.nan_to_num(chances[rows].T), by_features=renaming.T @ guide.by_features
        )
    confidence = np.where(moved, 1.0, found.confidence)
    return replace(
        found, labels=ordered, probabilities=chances, confidence=confidence, matches=matches, guide=guide
    )
