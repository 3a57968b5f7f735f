"""Program 4.1 as a clustering method, with λ and |R| taken from the answers alone."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from explorer.core import Progress, check_dense_size, progress_between
from explorer.crowd.adjacency import Adjacency
from explorer.crowd.clustering import Clustering
from explorer.crowd.convex.program import Recovery, recover
from explorer.crowd.method import ClusterRequest, cluster_graph
from explorer.crowd.spectral import cluster_spectrally, ng_jordan_weiss

_STEP, _MOST_STEPS = 1.2, 14
_NEGLIGIBLE = 0.01


def cluster_convexly(request: ClusterRequest) -> Clustering:
    settings: list[str] = []

    def find_labels(graph: Adjacency, k: int, seed: int) -> np.ndarray:
        labels, note = _solve(graph, k, seed, progress_between(request.progress, 0.3, 1))
        settings.append(note)
        return labels

    found = cluster_graph(find_labels, request)
    return replace(found, notes=(*found.notes, *settings))


def _solve(graph: Adjacency, k: int, seed: int, progress: Progress) -> tuple[np.ndarray, str]:
    """The labels, and a sentence on the settings and the convergence.

    |R| comes from the sizes that spectral clustering finds. λ rises from the noise level until L has rank k.
    """
    check_dense_size(graph.n, "The convex method")
    region = float(np.sum(np.bincount(cluster_spectrally(graph, k, seed)) ** 2))
    matrix, earlier = graph.to_numpy(0), None
    for step in range(1, _MOST_STEPS + 1):
        part = progress_between(progress, 1 - 0.6 ** (step - 1), 1 - 0.6**step)
        earlier = recovery = recover(
            matrix, _noise_lambda(graph) * _STEP**step, region, warm_start=earlier, progress=part
        )
        if recovery.spectrum[k - 1] > _NEGLIGIBLE * recovery.spectrum[0]:
            break
    note = f"Program 4.1 with λ = {recovery.lam:.3g} and |R| = {region:,.0f}, from the answers. {recovery.message}"
    return cluster_recovered(recovery, graph, k, seed), note


def cluster_recovered(recovery: Recovery, graph: Adjacency, k: int, seed: int) -> np.ndarray:
    """Spectral clustering of L."""
    affinity = np.where(recovery.low_rank > 1e-4, recovery.low_rank, 0)
    return ng_jordan_weiss(sparse.csr_array(affinity), graph, k, seed)


def _noise_lambda(graph: Adjacency) -> float:
    """1 / (2σ√n), at which noise with A's variance σ² just stays out of L."""
    density = (2 * graph.same.sum() + graph.n) / graph.n**2
    return 1 / (2 * np.sqrt(max(graph.n * density * (1 - density), 1.0)))
