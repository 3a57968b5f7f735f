"""One clustering from many sampled ones, whose labels need not correspond, and how sure each item's place is."""

import heapq

import numpy as np
from scipy import sparse

from explorer.crowd.asked_pairs import AskedPairs, components

_MOST_REVISIONS = 4


def join_greedily(n: int, first: np.ndarray, second: np.ndarray, worth: np.ndarray, most: int) -> np.ndarray:
    """Labels from 0. Joins the two groups whose pairs are worth most in sum, while that is positive.

    If more than `most` groups are left, it goes on with the joins that lose least.
    """
    links: list[dict[int, float]] = [{} for _ in range(n)]
    heap = list(zip((-worth).tolist(), first.tolist(), second.tolist(), strict=True))
    for loss, one, other in heap:
        links[one][other] = links[other][one] = -loss
    heapq.heapify(heap)
    members, count = [[item] for item in range(n)], n
    while heap and (heap[0][0] < 0 or count > most):
        loss, kept, gone = heapq.heappop(heap)
        if links[kept].get(gone) != -loss:
            continue
        if len(links[kept]) < len(links[gone]):
            kept, gone = gone, kept
        for other, more in links[gone].items():
            del links[other][gone]
            if other != kept:
                total = links[kept][other] = links[other][kept] = links[kept].get(other, 0) + more
                heapq.heappush(heap, (-total, kept, other))
        members[kept] += members[gone]
        links[gone], members[gone], count = {}, [], count - 1
    labels = np.empty(n, int)
    # Groups that never met can only be joined blindly: the smallest share the last label.
    for label, group in enumerate(sorted(members, key=len, reverse=True)[:count]):
        labels[group] = min(label, most - 1)
    return labels


def consensus(
    asked: AskedPairs, samples: np.ndarray, match: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, sparse.csr_array]:
    """Labels from 0, and the `placements` in them. Each item's own cluster is its likeliest."""
    labels = _joined(asked, samples, match, most, rng)
    for _ in range(_MOST_REVISIONS):
        chances = placements(labels, samples, rng)
        is_beaten = chances.max(axis=1).toarray().ravel() > chances[np.arange(asked.n), labels]
        labels = np.where(is_beaten, chances.argmax(axis=1), labels)
        used, labels = np.unique(labels, return_inverse=True)
        if not is_beaten.any():
            break
    return labels, chances[:, used]


def _joined(
    asked: AskedPairs, samples: np.ndarray, match: np.ndarray, most: int, rng: np.random.Generator
) -> np.ndarray:
    """Joins the likely matches that somebody called the same.

    Where most people did, the bar is the one that gives the best expected F-score. That is half of this F-score
    (Lipton et al., 2014), and so lower than one half only if the samples differ much.
    """
    likeliest = np.sort(match)[::-1]
    bar = np.max(likeliest.cumsum() / (np.arange(1, len(match) + 1) + match.sum()), initial=1e-9)
    yes, no = asked.counts
    worth = match - np.select([yes > no, yes > 0], [bar, 0.5], np.maximum(match, 0.5))
    # To save time, items that were never parted start as one, and pairs that no join can reach are left out.
    group = np.unique(rng.integers(2**40, size=len(samples)) @ samples, return_inverse=True)[1]
    ends, count = np.sort([group[asked.first], group[asked.second]], axis=0), int(group.max()) + 1
    part = components(count, *ends[:, worth > 0])
    kept = (ends[0] != ends[1]) & ((part[ends[0]] == part[ends[1]]) | (most < count))
    links = sparse.csr_array((worth[kept], tuple(ends[:, kept])), shape=(count, count)).tocoo()
    return np.asarray(join_greedily(count, links.row, links.col, links.data, most)[group])


def placements(labels: np.ndarray, samples: np.ndarray, rng: np.random.Generator) -> sparse.csr_array:
    """(n, K): the share of the (samples, n) in which an item's cluster is the counterpart of each of `labels`.

    A row falls short of 1 by the share in which the item's cluster has no counterpart.
    """
    n, k = len(labels), labels.max() + 1
    # All samples are matched at once, each to its own copy of the labels.
    offsets = n * np.arange(len(samples))[:, None]
    theirs = (samples + offsets).ravel()
    placed = _counterparts(theirs, (labels + offsets).ravel(), rng)[theirs]
    entries = np.flatnonzero(placed >= 0)
    counts = sparse.csr_array((np.ones(len(entries)), (entries % n, placed[entries] % n)), shape=(n, k))
    return counts / len(samples)


def _counterparts(sample: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A one-to-one match of the sample's clusters to labels, largest overlap first; -1 where none is left."""
    k = labels.max() + 1
    cells, overlap = np.unique(sample.astype(np.int64) * k + labels, return_counts=True)
    theirs, ours = np.divmod(cells[np.argsort(rng.random(len(cells)) - overlap)], k)
    counterpart = np.full(sample.max() + 1, -1)
    while len(theirs):
        best = np.intersect1d(np.unique(theirs, return_index=True)[1], np.unique(ours, return_index=True)[1])
        counterpart[theirs[best]] = ours[best]
        free = (counterpart[theirs] < 0) & ~np.isin(ours, ours[best])
        theirs, ours = theirs[free], ours[free]
    return counterpart
