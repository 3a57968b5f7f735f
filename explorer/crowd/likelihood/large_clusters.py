"""A few large clusters, as in the first paper: from the best fit to labels and confidences."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from explorer.core import Progress
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.clustering import LARGE_CLUSTERS, largest_first
from explorer.crowd.consistency import CLEARLY
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.positions import beliefs_from_positions, dispersion
from explorer.crowd.likelihood.propagation import MANY_FACTORS, Fit
from explorer.crowd.likelihood.search import Search
from explorer.crowd.likelihood.starts import softened
from explorer.crowd.likelihood.worker_table import worker_table
from explorer.crowd.population import OUTLIER
from explorer.data.answers import Answers

_MOST_POSITIONED_CLUSTERS = 12
_MOST_COOLING = 2.5
_REFIT_STEPS = 30
# Where items vary, a few lie wholly inside another cluster, and no number of answers shows which.
_MISLEADING = 0.07


def fit_large_clusters(
    answers: Answers, asked: AskedPairs, k: int | None, outliers: bool, seed: int, progress: Progress
) -> Explanation:
    search = Search(answers, k, outliers, seed, progress)
    fit, notes = search.best(), []
    beliefs, items_vary = fit.beliefs, False
    if fit.k > 1 and fit.factors.n_factors <= MANY_FACTORS:
        spread = dispersion(answers, fit)
        if items_vary := spread > 1 + CLEARLY * np.sqrt(2 / (answers.n_items * fit.k)):
            if fit.k <= _MOST_POSITIONED_CLUSTERS:
                beliefs = beliefs_from_positions(answers, asked, fit)
            beliefs = softmax(np.log(beliefs) / min(spread**2, _MOST_COOLING), axis=0)
            beliefs = (1 - _MISLEADING) * beliefs + _MISLEADING / fit.k
            notes.append("Some items look unlike their cluster to every worker, so confidences were lowered.")

    best = beliefs.argmax(axis=0)
    labels = largest_first(np.where(fit.outliers & (best == fit.k - 1), OUTLIER, best))
    found = int(labels.max()) + 1
    rows = best[np.unique(labels, return_index=True)[1][-found:]] if found else best[:0]
    outlying = beliefs[-1:] if fit.outliers else np.zeros((int(outliers), answers.n_items), beliefs.dtype)
    probabilities = np.vstack([beliefs[rows], outlying]).T
    confidence = probabilities.max(axis=1)
    if found != k and len(rivals := search.rivals(fit)) > 1:
        confidence = np.minimum(confidence, _allowing_for_other_counts(fit, best, rivals))
    if k and found < k and items_vary:
        # The user expects more clusters, and these do not explain all. At even odds, the rest hide among them.
        confidence = confidence * (1 - (k - found) / k / 2)
    real = beliefs[: fit.k - fit.outliers]
    match = sum((cluster[asked.first] * cluster[asked.second] for cluster in real), np.zeros(len(asked)))
    workers = worker_table(fit.model.kinds, fit.worker_beliefs, fit.factors.worker_codes)
    return Explanation(LARGE_CLUSTERS, labels, probabilities, confidence, match, workers, tuple(notes))


def predict_hidden(
    answers: Answers, asked: AskedPairs, hidden: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """What large clusters foretell, refitted without the `hidden` answers; see `contest.Predictor`.

    A whole search for each fold would be slow. But `labels` have seen the hidden answers, so only half of them
    start the refit.
    """
    classes = labels - labels.min()  # outliers are one more
    start = softened(np.where(rng.random(len(labels)) < 0.5, classes, -1), classes.max() + 1)
    beliefs = Fit(Factors(answers.take(~hidden)), start).run(_REFIT_STEPS).beliefs
    yes, no = (beliefs @ (asked.matrix(said) @ beliefs.T) for said in asked.hiding(hidden).totals())
    density = (yes + asked.share_same) / (yes + no + 1)
    between = (yes.sum() - yes.trace() + asked.share_same) / ((yes + no).sum() - (yes + no).trace() + 1)
    by_membership = np.where(np.eye(len(beliefs), dtype=bool), density, between)
    one, other = beliefs[:, asked.first], beliefs[:, asked.second]
    return np.stack([np.sum(chances @ one * other, axis=0) for chances in (density, by_membership)])


def _allowing_for_other_counts(best: Fit, labels: np.ndarray, rivals: list[tuple[Fit, float]]) -> np.ndarray:
    """Each item's chance of being in the right cluster, averaged over the numbers of clusters by their evidence."""
    fits, log_odds = zip(*rivals, strict=True)
    weights = softmax(log_odds)
    kept = np.zeros(len(labels))
    for fit, weight in zip(fits, weights, strict=True):
        padded = np.vstack([fit.beliefs, np.zeros((best.k, len(labels)))])
        counterpart = linear_sum_assignment(np.eye(best.k)[labels].T @ padded.T, maximize=True)[1]
        kept += weight * padded[counterpart[labels], np.arange(len(labels))]
    return kept
