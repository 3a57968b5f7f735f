"""Labellings to start from."""

import heapq

import numpy as np
from scipy import sparse

from explorer.data.answers import Answers


def centred_answers(answers: Answers) -> sparse.csr_array:
    """Asked pairs less their worker's rate of "same", evened out for how often items were shown."""
    pairs, n = answers.pairs(), answers.n_items
    mean = pairs.same.mean()
    if answers.workers is not None:
        by = answers.workers[pairs.answer]
        mean = ((np.bincount(by, pairs.same) + 5 * mean) / (np.bincount(by) + 5))[by]
    cells = (pairs.first, pairs.second)
    upper, asked = (
        sparse.csr_array((v.astype(np.float32), cells), shape=(n, n))
        for v in (pairs.same - mean, np.ones(len(pairs.same)))
    )
    upper.data /= np.sqrt(asked.data)
    degree = np.diff(asked.indptr) + np.bincount(asked.indices, minlength=n)
    scale = sparse.diags_array((degree + degree.mean()).astype(np.float32) ** -0.5)
    upper = scale @ upper @ scale
    return sparse.csr_array(upper + upper.T)


def softened(labels: np.ndarray, k: int) -> np.ndarray:
    """(k, n) beliefs; a label outside 0 … k − 1 means no opinion."""
    return (labels == np.arange(k)[:, None]) + np.float32(0.1 / k)


def agglomerate(answers: Answers) -> np.ndarray:
    """Join the two groups with the largest majority for "same" between them, while there is one."""
    pairs, n = answers.pairs(), answers.n_items
    votes = sparse.coo_array(
        sparse.csr_array((2 * pairs.same - 1, (pairs.first, pairs.second)), shape=(n, n))
    )
    links: list[dict[int, int]] = [{} for _ in range(n)]
    heap = []
    for one, other, vote in zip(votes.row.tolist(), votes.col.tolist(), votes.data.tolist(), strict=True):
        links[one][other] = links[other][one] = vote
        if vote > 0:
            heap.append((-vote, one, other))
    heapq.heapify(heap)
    members = [[item] for item in range(n)]
    while heap:
        vote, kept, gone = heapq.heappop(heap)
        if links[kept].get(gone) != -vote:
            continue
        if len(links[kept]) < len(links[gone]):
            kept, gone = gone, kept
        for other, more in links[gone].items():
            del links[other][gone]
            if other != kept:
                total = links[kept][other] = links[other][kept] = links[kept].get(other, 0) + more
                if total > 0:
                    heapq.heappush(heap, (-total, kept, other))
        members[kept] += members[gone]
        links[gone], members[gone] = {}, []
    labels = np.empty(n, int)
    for label, group in enumerate(sorted(members, key=len, reverse=True)):
        labels[group] = label
    return labels
