"""The number of clusters, read from the spectrum."""

from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import LinearOperator

from explorer.crowd.adjacency import Adjacency
from explorer.crowd.sampling import random_stream
from explorer.crowd.spectral import top_eigenpairs
from explorer.data.answers import Answers

_SHUFFLES = 5
_MARGIN = 1.03
_MOST = 256


def count_clusters(answers: Answers, seed: int = 0) -> int:
    """One more than the number of eigenvalues that stand out from those of shuffled answers.

    Shuffling the answers among the queries keeps the graph of asked pairs and the dependence within a
    triangle, and destroys any clusters (Horn's parallel analysis).
    """
    graph = Adjacency.from_answers(answers, seed)
    if graph.same.all():
        return 1
    if not graph.same.any():
        return min(graph.n, _MOST)
    rng = random_stream(seed, "shuffled answers")
    shuffles = _SHUFFLES if len(graph) < 500_000 else 1
    shuffled = (Adjacency.from_answers(_shuffled(answers, rng), seed) for _ in range(shuffles))
    noise = _MARGIN * max(top_eigenpairs(_centred(other), 1, tol=1e-2)[0][0] for other in shuffled)
    matrix, count = _centred(graph), 8
    while True:
        standing_out = int((top_eigenpairs(matrix, count, tol=1e-2)[0] > noise).sum())
        if standing_out < count or count >= _MOST:
            return standing_out + 1
        count *= 2


def _shuffled(answers: Answers, rng: np.random.Generator) -> Answers:
    groups = answers.groups.copy()
    for size in np.unique(answers.sizes):
        groups[answers.sizes == size] = rng.permutation(groups[answers.sizes == size])
    return replace(answers, groups=groups)


def _centred(graph: Adjacency) -> LinearOperator:
    """Asked pairs less their mean, evened out for how often items were shown, without the constant direction."""
    degree = np.bincount(np.concatenate([graph.first, graph.second]), minlength=graph.n)
    scale = 1 / np.sqrt(degree + degree.mean())
    matrix = graph.weighted((graph.same - graph.same.mean()) * scale[graph.first] * scale[graph.second])

    def times(vectors: np.ndarray) -> np.ndarray:
        product = matrix @ (vectors - vectors.mean(axis=0))
        return product - product.mean(axis=0)

    return LinearOperator(matrix.shape, matvec=times, matmat=times, dtype=float)
