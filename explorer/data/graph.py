"""The graph that joins each item to its nearest neighbours, and how things spread along it."""

import numpy as np
from scipy import sparse

from explorer.data.neighbours import nearest_neighbours


def neighbour_graph(points: np.ndarray, count: int, seed: int, twins: np.ndarray) -> sparse.csr_array:
    """Symmetric weights W, with each item's distances measured against its own neighbourhood.

    Items with one label in `twins` count as one, or they would have only each other for neighbours. They share its
    links, and are linked to the first of them.
    """
    n, (_, first, copies) = len(points), np.unique(twins, return_index=True, return_counts=True)
    neighbours, distances = nearest_neighbours(points if len(first) == n else points[first], count, seed)
    reach = np.sqrt(np.where(np.isfinite(distances), distances, 0).max(axis=1)) + 1e-3
    weights = np.exp(-np.minimum(distances / (reach[:, None] * reach[neighbours]), 20))
    weights = np.column_stack([weights[twins], first[twins] != np.arange(n)]) / copies[twins, None]
    ends = np.column_stack([first[neighbours][twins], first[twins]])
    graph = sparse.csr_array(
        (weights.ravel().astype(points.dtype), ends.ravel(), np.arange(n + 1) * (count + 1)), shape=(n, n)
    )
    return sparse.csr_array(graph + graph.T)


def symmetric_walk(graph: sparse.csr_array) -> sparse.csr_array:
    """D^-½ W D^-½."""
    scale = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    return sparse.csr_array(scale @ graph @ scale)


def resolvent(walk: sparse.csr_array, damping: float, block: np.ndarray) -> np.ndarray:
    """((1 + damping) I - walk)⁻¹ @ block by its Chebyshev series, which unlike an iterative solver stays linear."""
    root = float(np.sqrt((1 + damping) ** 2 - 1))
    decay = 1 + damping - root
    block = np.ascontiguousarray(block, walk.dtype)
    earlier, term = block, walk @ block
    total = block + 2 * decay * term
    for step in range(2, int(np.log(0.005) / np.log(decay)) + 1):
        earlier, term = term, 2 * (walk @ term) - earlier
        total += 2 * decay**step * term
    return total / root
