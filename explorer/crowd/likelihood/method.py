"""From the best fit to labels, probabilities and a table of workers."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from explorer.core import Progress, counted, progress_between
from explorer.crowd.clustering import Clustering, largest_first
from explorer.crowd.likelihood.positions import beliefs_from_positions, dispersion
from explorer.crowd.likelihood.propagation import MANY_FACTORS, Fit
from explorer.crowd.likelihood.search import Search
from explorer.crowd.likelihood.small_clusters import are_small, fit_small_clusters, small_without_k
from explorer.crowd.likelihood.starts import agglomerate, softened
from explorer.crowd.method import ClusterRequest
from explorer.crowd.population import OUTLIER
from explorer.data.answers import Answers

_CLEARLY_DISPERSED = 3.0  # standard errors
_MOST_POSITIONED_CLUSTERS = 12
_MOST_COOLING = 2.5
# Where items vary, a few lie wholly inside another cluster, and no number of answers shows which.
_MISLEADING_PER_DISPERSION, _MOST_MISLEADING = 0.2, 0.08


def cluster_by_likelihood(request: ClusterRequest) -> Clustering:
    answers, k, outliers = request.answers, request.k, request.outliers
    beliefs, fit, notes = _fitted(answers, k, outliers, request.seed, request.progress)
    best = beliefs.argmax(axis=0)
    labels = largest_first(np.where(fit.outliers & (best == fit.k - 1), OUTLIER, best))
    found = int(labels.max()) + 1
    rows = best[np.unique(labels, return_index=True)[1][-found:]] if found else best[:0]
    outlying = beliefs[-1:] if fit.outliers else np.zeros((int(outliers), answers.n_items), beliefs.dtype)
    probabilities = np.vstack([beliefs[rows], outlying]).T
    if k is None:
        notes.append(f"The number of clusters was estimated from the answers: {found}.")
    elif found < k:
        notes.append(f"The answers tell apart only {counted(found, 'cluster')}, not {k}.")
    if found == 1 and k != 1:
        notes.append(
            "No structure was found: the items may be all alike, or the answers too few or too noisy."
        )
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    # If the user's K clusters exist but none shows, an item's place is a guess.
    confidence = probabilities.max(axis=1) / (k if k and found == 1 and not outliers else 1)
    return Clustering(
        answers.items, labels, "", False, confidence, tuple(notes), probabilities, _workers(answers, fit)
    )


def _fitted(
    answers: Answers, k: int | None, outliers: bool, seed: int, progress: Progress
) -> tuple[np.ndarray, Fit, list[str]]:
    """(K, n) beliefs, the fit that rates the workers, and notes."""
    only_same = answers.groups.max() == 0
    if k and not outliers and not only_same and are_small(answers, k):
        known = fit_small_clusters(answers, agglomerate(answers), k, seed, progress)
        return known.beliefs, known.fit, []
    fit = Search(answers, k, outliers, seed, progress).best()
    if not k and not outliers:
        small = small_without_k(
            fit.beliefs.argmax(axis=0), answers, seed, progress_between(progress, 0.95, 1)
        )
        if small is not None:
            return small.beliefs, small.fit, []
    if k and not outliers and only_same:
        # With no "different" at all there is nothing to learn, but parts that never met can be the K asked for.
        return softened(parts := np.minimum(agglomerate(answers), k - 1), parts.max() + 1), fit, []
    if 1 < fit.k <= _MOST_POSITIONED_CLUSTERS and fit.factors.n_factors <= MANY_FACTORS:
        spread = dispersion(answers, fit)
        if spread > 1 + _CLEARLY_DISPERSED * np.sqrt(2 / (answers.n_items * fit.k)):
            progress(0.95, "Placing items within their clusters")
            beliefs = softmax(
                np.log(beliefs_from_positions(answers, fit)) / min(spread**2, _MOST_COOLING), axis=0
            )
            misleading = min(_MISLEADING_PER_DISPERSION * (spread - 1), _MOST_MISLEADING)
            note = "Some items look unlike their cluster to every worker, so confidences were lowered."
            return (1 - misleading) * beliefs + misleading / fit.k, fit, [note]
    return fit.beliefs, fit, []


def _workers(answers: Answers, fit: Fit) -> pd.DataFrame | None:
    """Posterior means and 90% intervals."""
    if answers.workers is None or fit.factors.n_workers < 2:
        return None
    codes, kinds, beliefs = fit.factors.worker_codes, fit.model.kinds, fit.worker_beliefs.astype(float)
    table = pd.DataFrame(
        {
            "worker": np.array(answers.worker_ids, object)[codes],
            "answers": np.bincount(answers.workers)[codes],
        }
    )
    for name, values in zip(("skill", "bias"), kinds.T, strict=False):
        levels = np.unique(values)
        # Each level stands for the stretch halfway to its neighbours.
        edges = np.concatenate([levels[:1], (levels[1:] + levels[:-1]) / 2, levels[-1:]])
        shares = (values == levels[:, None]) @ beliefs + 1e-9
        cumulative = np.vstack([np.zeros(len(codes)), shares.cumsum(axis=0)])
        low, high = np.array([np.interp((0.05, 0.95), column, edges) for column in cumulative.T]).T
        table[name] = mean = values @ beliefs
        table[f"{name}_low"], table[f"{name}_high"] = np.minimum(low, mean), np.maximum(high, mean)
    return table.assign(random=(kinds[:, 0] == 0) @ beliefs)
