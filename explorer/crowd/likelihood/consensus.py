"""One clustering from many sampled ones, whose labels need not correspond, and how sure each item's place is."""

import heapq

import numpy as np
from scipy import sparse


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


def membership(labels: np.ndarray) -> sparse.csr_array:
    """(n, K): 1 where an item has that label."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (np.arange(len(labels)), labels)))


def placements(labels: np.ndarray, samples: np.ndarray, rng: np.random.Generator) -> sparse.csr_array:
    """(n, K): the share of the (samples, n) in which an item's cluster is the counterpart of each of `labels`.

    A row falls short of 1 by the share in which the item's cluster has no counterpart.
    """
    n, k = len(labels), labels.max() + 1
    placed = np.array([_counterparts(sample, labels, rng)[sample] for sample in samples])
    sample, item = np.nonzero(placed >= 0)
    shares = np.full(len(item), 1 / len(samples))
    return sparse.csr_array((shares, (item, placed[sample, item])), shape=(n, k))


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
