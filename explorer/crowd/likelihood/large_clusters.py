"""A few large clusters, as in the first paper: from the best fit to one array of probabilities."""

from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from explorer.core import Progress, progress_between
from explorer.crowd.asked_pairs import AskedPairs, components
from explorer.crowd.clustering import largest_first
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.likelihood.positions import beliefs_from_positions, items_vary
from explorer.crowd.likelihood.search import CLEAR_GAIN, Search
from explorer.crowd.likelihood.worker_table import worker_table
from explorer.crowd.population import OUTLIER
from explorer.data.answers import Answers

_NEGLIGIBLE = 0.01
# Chains this long held at most 19% of the items of real sets of small clusters, and at least 93% of large ones.
_LONG_CHAIN = 15


def fit_large_clusters(
    answers: Answers, asked: AskedPairs, k: int | None, outliers: bool, seed: int, progress: Progress
) -> Explanation:
    """The beliefs are averaged over the numbers of clusters that came close, so a row may sum to less than 1."""
    search = Search(
        answers,
        k or (None if answers.is_forced.all() or _hang_together(asked) else 1),
        outliers,
        seed,
        progress_between(progress, 0, 0.9),
    )
    fit = search.best()
    varied = items_vary(answers, fit)
    rivals = [(rival, chance) for rival, chance in search.rivals(fit) if chance > _NEGLIGIBLE or rival is fit]
    beliefs = np.zeros(fit.beliefs.shape)
    for rival, chance in rivals:
        own = (
            beliefs_from_positions(rival, partial(progress, 0.9, "Placing the items"))
            if varied
            else rival.beliefs
        )
        ours, theirs = linear_sum_assignment(fit.beliefs @ own.T, maximize=True)
        beliefs[ours] += chance * own[theirs]
    beliefs = np.minimum(beliefs / sum(chance for _, chance in rivals), 1)
    # If the answers are only noise, an item is as likely in one cluster as in another.
    noise = float(expit(CLEAR_GAIN - search.lead_over_noise(fit)))
    beliefs += noise * (1 / fit.k - beliefs)

    best = beliefs.argmax(axis=0)
    labels = largest_first(np.where(outliers & (best == fit.k - 1), OUTLIER, best))
    classes, first = np.unique(labels, return_index=True)
    clusters = beliefs[best[first[classes != OUTLIER]]]
    probabilities = np.vstack([clusters, beliefs[fit.k - outliers :]]).T
    match = sum((cluster[asked.first] * cluster[asked.second] for cluster in clusters), np.zeros(len(asked)))
    workers = worker_table(fit.model.kinds, fit.worker_beliefs, fit.factors.worker_codes)
    notes = ("Some items look unlike their cluster to every worker, so confidences are lower.",) * varied
    return Explanation(labels, probabilities, match, workers, notes, is_guess=noise > 0.5)


def _hang_together(asked: AskedPairs) -> bool:
    """Whether pairs that were mostly called the same link most items into chains that could be large clusters."""
    links = np.greater(*asked.counts)
    chains = components(asked.n, asked.first[links], asked.second[links])
    return bool(np.median(np.bincount(chains)[chains]) >= _LONG_CHAIN)
