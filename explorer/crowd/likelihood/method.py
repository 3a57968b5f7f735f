"""The default method: one model of the crowd, two engines, and the rule that chooses between them.

Belief propagation places the items that fall into a few large clusters, and the sampler places all others.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import MAX_DENSE_ITEMS, counted, progress_between
from explorer.crowd.asked_pairs import AskedPairs, components
from explorer.crowd.clustering import LARGE_CLUSTERS, NO_STRUCTURE, SMALL_CLUSTERS, Clustering, largest_first
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.likelihood.large_clusters import fit_large_clusters
from explorer.crowd.likelihood.one_to_one import fit_one_to_one
from explorer.crowd.likelihood.rule import in_large_cluster
from explorer.crowd.likelihood.sampler.small_clusters import fit_small_clusters
from explorer.crowd.method import ClusterRequest
from explorer.crowd.population import OUTLIER
from explorer.data.answers import Answers


def cluster_by_likelihood(request: ClusterRequest) -> Clustering:
    return _result(request, _explained(request))


def _explained(request: ClusterRequest) -> Explanation:
    answers, asked, k, given = request.answers, request.asked, request.k, _as_given(request)
    if request.one_to_one and (given is None or np.bincount(given).max() > 2):
        return fit_one_to_one(request)
    if (k or request.one_to_one) and given is not None:
        return fit_small_clusters(request, given, request.progress)
    # A forced choice never calls two items the same, only nearer, so nothing could show that a cluster is a lump.
    if (k and k**2 <= asked.n) or answers.is_forced.all():
        return fit_large_clusters(answers, asked, k, request.outliers, request.seed, request.progress)

    first, then = progress_between(request.progress, 0, 0.5), progress_between(request.progress, 0.5, 1)
    large = fit_large_clusters(answers, asked, None, request.outliers, request.seed, first)
    is_outlier = large.labels == OUTLIER
    stands = in_large_cluster(answers, asked, large.labels % large.probabilities.shape[1]) & ~is_outlier
    is_whole = stands.any() and (stands | is_outlier).all()
    if given is not None:
        # Large clusters can also place an item by what it differs from.
        adds_to_it = is_whole and large.labels.max() > 0 and _agrees(asked, large.labels)
        return large if adds_to_it else fit_small_clusters(request, given, then)
    if is_whole:
        return large
    rest = fit_small_clusters(request, np.where(stands, large.labels, -1), then)
    return _combined(asked, large, stands, rest) if stands.any() else rest


def _as_given(request: ClusterRequest) -> np.ndarray | None:
    """What the "same" answers link, if no answer contradicts that and K allows it. The noise is then taken as zero."""
    asked, linked = request.asked, request.asked.counts[0] > 0
    labels = components(asked.n, asked.first[linked], asked.second[linked])
    is_consistent = _agrees(asked, labels) and not request.answers.is_forced.any()
    return labels if is_consistent and labels.max() < (request.k or asked.n) else None


def _agrees(asked: AskedPairs, labels: np.ndarray) -> bool:
    return bool(np.array_equal(asked.together(labels)[asked.pair], asked.grade))


def _combined(asked: AskedPairs, large: Explanation, stands: np.ndarray, rest: Explanation) -> Explanation:
    """The probabilities of belief propagation for the items whose cluster `stands`, and the sampler's for the rest."""
    columns, member = np.unique(large.labels[stands], return_index=True)
    renaming = sparse.csr_array(
        (np.ones(len(columns)), (columns, rest.labels[stands][member])),
        shape=(large.probabilities.shape[1], rest.probabilities.shape[1]),
    )
    chances = sparse.csr_array(large.probabilities * stands[:, None]) @ renaming
    chances = sparse.csr_array(chances + rest.probabilities * ~stands[:, None])
    match = np.where(stands[asked.first] & stands[asked.second], large.match, rest.match)
    return replace(large, labels=rest.labels, probabilities=chances, match=match)


def _result(request: ClusterRequest, explanation: Explanation) -> Clustering:
    asked, k = request.asked, request.k
    labels, chances = explanation.labels, explanation.probabilities
    if sparse.issparse(chances):
        labels, chances = _in_order(labels, chances, request.outliers)
    confidence, found = (
        np.asarray(chances[np.arange(asked.n), labels % chances.shape[1]]),
        int(labels.max()) + 1,
    )
    structure = (
        LARGE_CLUSTERS if np.median(np.bincount(labels + 1)[labels + 1]) ** 2 >= asked.n else SMALL_CLUSTERS
    )
    if why := _why_no_structure(asked, labels, explanation.is_guess):
        structure, notes = NO_STRUCTURE, [f"No structure was found: {why}."] if asked.same.any() else []
    elif k is None:
        notes = [f"The number of clusters was estimated from the answers: {found:,}."]
    else:
        notes = [f"The answers tell apart only {counted(found, 'cluster')}, not {k:,}."] if found < k else []
    return Clustering(
        request.answers.items,
        labels,
        confidence=confidence,
        notes=(*notes, *explanation.notes),
        probabilities=chances,
        workers=named_workers(explanation.workers, request.answers),
        structure=structure,
        matches=asked.upper(explanation.match),
    )


def _why_no_structure(asked: AskedPairs, labels: np.ndarray, is_guess: bool) -> str:
    if not (asked.together(labels) & (asked.counts[0] > 0)).any():
        return "no two items are likely to belong together"
    if labels.min() == labels.max():
        return "the items may be all alike, or the answers too few or too noisy"
    if is_guess:
        return "the answers are too few or too noisy, so these clusters are only a guess"
    return ""


def _in_order(
    labels: np.ndarray, chances: sparse.csr_array, outliers: bool
) -> tuple[np.ndarray, np.ndarray | sparse.csr_array]:
    """Labels from the largest cluster down, with probabilities to match. An item that is alone may be an outlier."""
    ordered = largest_first(np.where(outliers & (np.bincount(labels)[labels] == 1), OUTLIER, labels))
    width = int(ordered.max()) + 1 + outliers
    old, member = np.unique(labels, return_index=True)
    renaming = sparse.csr_array(
        (np.ones(len(old)), (old, ordered[member] % width)), shape=(chances.shape[1], width)
    )
    chances = (chances @ renaming).astype(np.float32)
    return ordered, chances if len(labels) * width > MAX_DENSE_ITEMS**2 else chances.toarray()


def named_workers(workers: pd.DataFrame | None, answers: Answers) -> pd.DataFrame | None:
    if workers is None or answers.workers is None or len(workers) < 2:
        return None
    codes = workers.index.to_numpy()
    who = {
        "worker": np.array(answers.worker_ids, object)[codes],
        "answers": np.bincount(answers.workers)[codes],
    }
    return pd.concat([pd.DataFrame(who), workers.reset_index(drop=True)], axis=1)
