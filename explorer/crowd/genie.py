"""The genie: an oracle that places each item knowing the answer model and every other item's true cluster.

On average no method can misplace fewer items, so it shows how much of an error is the data's and how much the method's.
"""

import numpy as np
from scipy.special import softmax

from explorer.core import InputError
from explorer.crowd.answer_models import GROUPS, AnswerModel
from explorer.crowd.clustering import UNASKED, Clustering, largest_first
from explorer.crowd.population import OUTLIER
from explorer.crowd.sampling import random_stream
from explorer.data.answers import Answers


def genie(answers: Answers, truth: np.ndarray, model: AnswerModel, seed: int = 0) -> Clustering:
    """Each item in its likeliest cluster; `seed` breaks ties. `truth` follows `answers.items`, -1 for outliers."""
    chances, asked = genie_probabilities(answers, truth, model), answers.times_shown > 0
    tied = np.isclose(chances, chances.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
    best = np.where(tied, random_stream(seed, "genie's ties").random(chances.shape), -1).argmax(axis=1)
    labels = np.where(asked, np.where(best == chances.shape[1] - 1, OUTLIER, best), UNASKED)
    confidence = np.where(asked, chances.max(axis=1), np.nan)
    return Clustering(answers.items, largest_first(labels), "genie", confidence=confidence)


def genie_probabilities(answers: Answers, truth: np.ndarray, model: AnswerModel) -> np.ndarray:
    """(n, K + 1) chances of each true cluster and, last, of being an outlier. The prior is the clusters' shares."""
    truth = np.asarray(truth)
    if truth.shape != (answers.n_items,):
        raise InputError(f"The genie needs the true cluster of each of the {answers.n_items:,} items.")
    if answers.sizes.max(initial=2) not in GROUPS:
        raise InputError("The answer models take queries of 2 or 3 items.")
    k = int(truth.max(initial=0)) + 1
    counts = np.bincount(truth % (k + 1), minlength=k + 1)
    with np.errstate(divide="ignore"):
        logs = np.tile(np.log(counts), (len(truth), 1))
    for size in np.unique(answers.sizes).tolist():
        queries, groups = (a[answers.sizes == size, :size] for a in (answers.queries, answers.groups))
        said = (groups[:, None] == GROUPS[size]).all(axis=2)
        for candidate in np.flatnonzero(counts):
            for place in range(size):
                labels = truth[queries]
                labels[:, place] = OUTLIER if candidate == k else candidate
                chance = np.maximum(model.answer_probabilities(labels, k)[said], 1e-300)
                logs[:, candidate] += np.bincount(queries[:, place], np.log(chance), len(truth))
    return softmax(logs, axis=1)
