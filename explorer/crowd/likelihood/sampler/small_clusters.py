"""Clusters of any size, from samples of partitions to one array of probabilities."""

import numpy as np
from scipy import sparse

from explorer.core import Progress
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.likelihood.sampler.chain import sample_partitions
from explorer.crowd.likelihood.sampler.consensus import consensus
from explorer.crowd.likelihood.sampler.crumbs import chance_shuffled, share_missing
from explorer.crowd.method import ClusterRequest
from explorer.data.random_streams import random_stream

_ONLY_NOISE, _GUESSWORK = 0.8, 0.55
"""Clusters are no finding past this chance of shuffled answers, or below this mean confidence.

Random triangles on 12 items have a chance of 0.76 to 1, and answers that can confirm nothing a confidence near half.
"""
_FOR_RATING = 20_000
"""Answers about settled items only serve to rate the workers, and this many are enough."""


def fit_small_clusters(request: ClusterRequest, settled: np.ndarray, progress: Progress) -> Explanation:
    """An item with a label from 0 in `settled` stays in that cluster."""
    answers, asked, rng = request.answers, request.asked, random_stream(request.seed, "small clusters")
    needed, beside_large_clusters = answers, settled.min() < 0 <= settled.max()
    if beside_large_clusters:
        is_open = np.append(settled < 0, False)[answers.queries].any(axis=1)
        needed = answers.take(is_open | (rng.permutation(len(answers)) < _FOR_RATING))
    samples, workers = sample_partitions(needed, settled, request.k, rng, progress)
    match = sum(map(asked.together, samples), np.zeros(len(asked))) / len(samples)
    labels, chances = consensus(asked, samples, match, request.k or asked.n, rng)
    shuffled = 0.0 if beside_large_clusters else chance_shuffled(answers, asked, rng)
    chances = sparse.csr_array(chances * (1 - shuffled * share_missing(asked, labels))[:, None])
    # Noise can make up any clusters. Answers without it are believed, as far as they go.
    is_guess = shuffled > _ONLY_NOISE and settled.max() < 0
    is_guess |= chances[np.arange(asked.n), labels].mean() < _GUESSWORK
    return Explanation(labels, chances, match, workers, is_guess=bool(is_guess))
