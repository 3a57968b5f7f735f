"""What a crowd method is: a function from a request to a clustering, and a few facts about it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core import Progress, check_whole
from explorer.crowd.adjacency import Adjacency
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.clustering import Clustering, largest_first
from explorer.crowd.population import OUTLIER
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.spectral import count_clusters
from explorer.data.answers import Answers

MAX_CLUSTERS = 1000
"""The most clusters for the paper's methods, which hold a vector for each."""


@dataclass(frozen=True)
class ClusterRequest:
    """The arguments of `cluster`, checked. There is an answer, and without features every item occurs in one."""

    answers: Answers
    k: int | None
    outliers: bool
    seed: int
    progress: Progress
    one_to_one: bool = False

    @cached_property
    def asked(self) -> AskedPairs:
        return AskedPairs.of(self.answers)

    @cached_property
    def piles(self) -> Piles | None:
        return Piles.of(self.answers)


@dataclass(frozen=True)
class CrowdMethod:
    """A row of the table of methods. `cost` is its rough running time, with spectral clustering as 1."""

    label: str
    fit: Callable[[ClusterRequest], Clustering]
    cost: float = 1.0


def cluster_graph(
    find_labels: Callable[[Adjacency, int, int], np.ndarray], request: ClusterRequest
) -> Clustering:
    """Run a method that only labels the paper's graph: `find_labels(graph, k, seed)`, with k from 2 to n.

    This estimates K and finds the outliers for it.
    """
    answers, k = request.answers, request.k
    graph, notes = Adjacency.from_answers(answers, request.seed), []
    if k is not None:
        check_whole("For this method, the number of clusters", k, 1, MAX_CLUSTERS)
    else:
        request.progress(0.0, "Estimating the number of clusters")
        k = count_clusters(answers, request.seed)
        notes.append(
            f"The number of clusters was estimated from the spectrum: {k}. "
            "Small or similar clusters can be missed."
        )
    request.progress(0.3, "Clustering")
    labels = np.zeros(graph.n, int) if k == 1 else find_labels(graph, min(k, graph.n), request.seed)
    if request.outliers:
        labels = np.where(_resembles_no_cluster(graph, labels), OUTLIER, labels)
    return Clustering(answers.items, largest_first(labels), notes=tuple(notes))


def _resembles_no_cluster(graph: Adjacency, labels: np.ndarray) -> np.ndarray:
    """Items whose answers with their own cluster look more like those between clusters than inside."""
    inside = labels[graph.first] == labels[graph.second]
    rates = [(graph.same[pairs].sum() + 0.5) / (pairs.sum() + 1) for pairs in (inside, ~inside)]
    p, q = rates if (~inside).any() else (rates[0], rates[0] / 3)
    evidence = np.where(graph.same, np.log(p / q), np.log((1 - p) / (1 - q))) * inside
    return graph.weighted(evidence).sum(axis=1) < 0 if p > q else np.zeros(graph.n, bool)
