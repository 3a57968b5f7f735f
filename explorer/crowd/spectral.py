"""The paper's clustering of the zero-filled adjacency matrix: k-means, Ng–Jordan–Weiss, and K from the spectrum."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, aslinearoperator, eigsh

from explorer.crowd.adjacency import Adjacency
from explorer.data.answers import Answers
from explorer.data.random_streams import random_stream

Symmetric: TypeAlias = np.ndarray | sparse.csr_array | LinearOperator
_RESTARTS = 200
_SHUFFLES = 5
_MARGIN = 1.03
_MOST = 256


def top_eigenpairs(matrix: Symmetric, count: int, tol: float = 1e-6) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of a symmetric matrix, largest first, and their vectors as columns."""
    n = matrix.shape[0]
    if n <= max(150, 8 * count):
        values, vectors = np.linalg.eigh(matrix if isinstance(matrix, np.ndarray) else matrix @ np.eye(n))
    else:
        start = random_stream(0, "lanczos").standard_normal((n,))
        if not (matrix @ start).any():
            return np.zeros(count), np.eye(n, count)
        values, vectors = _lanczos(aslinearoperator(matrix), count, start, tol)
    order = np.argsort(values)[::-1][:count]
    return values[order], vectors[:, order]


def _lanczos(
    matrix: LinearOperator, count: int, start: np.ndarray, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    try:
        return eigsh(matrix, count, which="LA", v0=start, tol=tol, maxiter=_RESTARTS)
    except ArpackNoConvergence:
        # Eigenvalues this close, as in a long chain of items, would take minutes to tell apart.
        return _lanczos(matrix, count, start, tol * 100)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def kmeans(points: np.ndarray | sparse.csr_array, k: int, seed: int, starts: int = 5) -> np.ndarray:
    from sklearn import config_context
    from sklearn.cluster import KMeans

    if isinstance(points, np.ndarray):
        k = min(k, len(np.unique(points.round(9), axis=0)))
    else:
        distinct = {
            points.indices[a:b].tobytes() for a, b in zip(points.indptr, points.indptr[1:], strict=False)
        }
        k, points = min(k, len(distinct)), sparse.csr_matrix(points, dtype=np.float64)
        points.indices, points.indptr = points.indices.astype(np.int32), points.indptr.astype(np.int32)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return KMeans(k, n_init=starts, random_state=seed).fit_predict(points)


def cluster_rows(graph: Adjacency, k: int, seed: int) -> np.ndarray:
    """k-means on the rows of A."""
    return kmeans(graph.zero_filled(), k, seed, starts=10)


def cluster_spectrally(graph: Adjacency, k: int, seed: int) -> np.ndarray:
    return ng_jordan_weiss(graph.zero_filled(), graph, k, seed)


def ng_jordan_weiss(affinity: sparse.csr_array, graph: Adjacency, k: int, seed: int) -> np.ndarray:
    """k-means on the unit rows of the top k eigenvectors of D^-½ · affinity · D^-½.

    Every connected component has the eigenvalue 1, so a few loose items would use up all k vectors.
    Small components are therefore left out, and then join the cluster that their answers contradict least.
    """
    _, component = connected_components(affinity, directed=False)
    sizes = np.bincount(component)
    largest = np.argsort(-sizes, kind="stable")[:k]
    main = largest[sizes[largest] >= graph.n / (10 * k)]
    if sizes[main].sum() < max(k, graph.n / 2):
        main = largest
    embedded = np.isin(component, main)

    # Lanczos misses repeated eigenvalues, so each component is solved alone.
    candidates = []
    for members in (np.flatnonzero(component == index) for index in main):
        block = affinity if len(members) == graph.n else affinity[members][:, members]
        scale = sparse.diags_array(1 / np.sqrt(np.maximum(block.sum(axis=1), 1e-12)))
        values, vectors = top_eigenpairs(scale @ block @ scale, k - len(main) + 1)
        candidates += [(value, members, vector) for value, vector in zip(values, vectors.T, strict=True)]
    embedding = np.zeros((graph.n, k))
    for column, (_, members, vector) in enumerate(sorted(candidates, key=lambda c: -c[0])[:k]):
        embedding[members, column] = vector

    labels = np.full(graph.n, -1)
    labels[embedded] = kmeans(unit_rows(embedding[embedded]), k, seed)
    if not embedded.all():
        labels[~embedded] = _least_contradicted_cluster(graph, labels, component)[~embedded]
    return labels


def _least_contradicted_cluster(graph: Adjacency, labels: np.ndarray, component: np.ndarray) -> np.ndarray:
    sizes = np.bincount(labels[labels >= 0])
    asked, same = graph.counts_by_cluster(labels, len(sizes))
    in_component = sparse.csr_array((np.ones(graph.n), (component, np.arange(graph.n))))
    contradictions = (in_component @ (asked - 2 * same)).toarray()
    return np.argmin((contradictions + 0.5) / np.maximum(sizes, 1e-9), axis=1)[component]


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
