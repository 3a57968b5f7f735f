"""One clustering from many samples, whose clusters differ in number and order."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from explorer.crowd.forced_choice.sampler import Sample


def consensus(chains: list[list[Sample]]) -> np.ndarray:
    """(n, K) chances for the clustering that misplaces the fewest items across the samples.

    A row's sum falls short of 1 by the chance that the item belongs to a cluster that is not among these.
    """
    samples = [sample for chain in chains for sample in chain]
    found = [_aligned(samples, chain[-1].labels) for chain in chains]
    best = max(found, key=lambda chances: chances.max(axis=1).sum())
    return _aligned(samples, best.argmax(axis=1))


def _aligned(samples: list[Sample], labels: np.ndarray) -> np.ndarray:
    members = labels[:, None] == np.unique(labels)
    total = np.zeros(members.shape)
    for sample in samples:
        ours, theirs = linear_sum_assignment(members.T @ sample.chances, maximize=True)
        total[:, ours] += sample.chances[:, theirs]
    return total / len(samples)
