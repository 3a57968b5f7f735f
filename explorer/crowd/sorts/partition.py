"""Find the partition whose joined pairs have the greatest total gain (correlation clustering)."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform


def cut(merges: np.ndarray, k: int) -> np.ndarray:
    """The k branches of a tree in SciPy's form. Unlike a cut by height, this gives exactly k where heights tie."""
    n = len(merges) + 1
    root = np.arange(2 * n - 1)
    root[merges[: n - k, :2].astype(int)] = n + np.arange(n - k)[:, None]
    for _ in range(n.bit_length()):  # each round doubles the steps climbed
        root = root[root]
    return np.asarray(np.unique(root[:n], return_inverse=True)[1])


def best_partition(gains: np.ndarray, k: int | None) -> np.ndarray:
    """Join groups while their mean gain is positive, or until there are k. Then move single items."""
    top = gains.max()
    merges = hierarchy.linkage(squareform(top - gains, checks=False), "average")
    return moved(gains, cut(merges, k or 1 + int((merges[:, 2] >= top).sum())), keep_count=k is not None)


def moved(gains: np.ndarray, labels: np.ndarray, keep_count: bool) -> np.ndarray:
    """Make the best move of one item, until none gains. With `keep_count`, no group is emptied or started."""
    labels, rows = labels.copy(), np.arange(len(labels))
    gains = gains - np.diag(gains.diagonal())
    least = 1e-6 * np.abs(gains).max()
    with_group = gains @ np.eye(labels.max() + 1)[labels]
    while True:
        sizes = np.bincount(labels, minlength=with_group.shape[1])
        if not keep_count and sizes.all():
            with_group = np.column_stack([with_group, np.zeros(len(labels))])
        profit = with_group - with_group[rows, labels, None]
        if keep_count:
            profit[sizes[labels] == 1] = 0
        item, group = np.unravel_index(profit.argmax(), profit.shape)
        if profit[item, group] <= least:
            return np.asarray(np.unique(labels, return_inverse=True)[1])
        with_group[:, labels[item]] -= gains[item]
        with_group[:, group] += gains[item]
        labels[item] = group
