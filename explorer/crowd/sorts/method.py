"""The crowd methods for sorts and for similarity matrices."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.core import Progress, counted
from explorer.crowd.clustering import LARGE_CLUSTERS, NO_STRUCTURE, Clustering
from explorer.crowd.method import ClusterRequest
from explorer.crowd.sorts.consensus import MatrixAgreement, MeanAgreement, consensus
from explorer.crowd.sorts.people import agree_beyond_chance
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.resampling import Resampler, Stability
from explorer.crowd.sorts.similarity import Similarity, Tree
from explorer.data.random_streams import random_stream

CONSENSUS = "consensus"
_FEW_PEOPLE = 15


@dataclass(frozen=True, eq=False)
class SortFit:
    """The consensus of some sorts, in steps: the `groups` are quick, and how sure they are takes longer."""

    piles: Piles
    tree: Tree
    k: int | None
    seed: int

    @cached_property
    def groups(self) -> Clustering:
        labels = consensus(MeanAgreement(self.piles), self.tree, self.k)
        return Clustering(self.piles.items, labels, CONSENSUS, k_estimated=self.k is None)

    @cached_property
    def resampler(self) -> Resampler:
        k = self.groups.k if self.k else None
        return Resampler(self.piles, self.groups.labels, k, random_stream(self.seed, "resamples"))

    def with_confidence(self, progress: Progress) -> tuple[Clustering, Stability]:
        found, stability, people = self.groups, self.resampler.stability(progress), len(self.piles)
        confidence, notes = stability.chances[np.arange(len(found.labels)), found.labels], []
        if found.k_estimated:
            low, high = np.quantile(stability.counts, [0.1, 0.9], method="nearest")
            varied = f" With the people resampled, it is mostly {low} to {high}." if low < high else ""
            notes.append(
                f"The number of groups was chosen to agree best with people's own sorts: {found.k}.{varied}"
            )
        agreed = agree_beyond_chance(self.piles, random_stream(self.seed, "shuffles"))
        if not agreed:
            confidence = np.minimum(confidence, 1 / max(found.k, 2))
            notes.insert(
                0, "These sorts agree no more than chance could explain, so the groups are only a guess."
            )
        if people < _FEW_PEOPLE:
            notes.append(f"With only {counted(people, 'sort')}, the confidences are rough.")
        # What is left is the chance of a group that was not found. Spread evenly, it favours none.
        chances = stability.chances + (1 - stability.chances.sum(axis=1, keepdims=True)) / found.k
        structure = LARGE_CLUSTERS if agreed else NO_STRUCTURE
        details = {"confidence": confidence, "probabilities": chances, "structure": structure}
        return replace(found, notes=tuple(notes), **details), stability


def cluster_sorts(request: ClusterRequest) -> Clustering:
    piles = request.piles
    assert piles is not None, "the table of methods sends only sorts here"
    fit = SortFit(piles, Similarity.of_piles(piles).tree(), request.k, request.seed)
    return _without_outliers(fit.with_confidence(request.progress)[0], request)


def cluster_shares(request: ClusterRequest) -> Clustering:
    similarity = Similarity.of_answers(request.answers)
    return _without_outliers(matrix_consensus(similarity, similarity.tree(), request.k), request)


def matrix_consensus(similarity: Similarity, tree: Tree, k: int | None) -> Clustering:
    note = "A matrix does not say who sorted how, so nothing can be said about how sure these groups are."
    labels = consensus(MatrixAgreement(similarity), tree, k)
    return Clustering(similarity.items, labels, CONSENSUS, k_estimated=k is None, notes=(note,))


def _without_outliers(found: Clustering, request: ClusterRequest) -> Clustering:
    note = "A consensus has no outliers: an item that fits nowhere is a group of its own."
    return replace(found, notes=(*found.notes, note)) if request.outliers else found
