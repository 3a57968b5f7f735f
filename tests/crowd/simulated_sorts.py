"""Simulated sorts: people merge and split the true groups, misplace some items and leave some out."""

import numpy as np

from explorer.data.answers import Answers, QuestionKind


def sorts_of(labels):
    """From (people, items) piles, with -1 for an item that was left out."""
    queries = [np.flatnonzero(row >= 0) for row in labels]
    piles = [row[row >= 0].tolist() for row in labels]
    answers = Answers.from_groupings(queries, piles, range(len(labels)), kind=QuestionKind.SORT)
    return answers.with_items(range(len(labels[0])))


def noisy_piles(truth, people, noise=0.2, left_out=0.0, seed=0):
    rng, k = np.random.default_rng(seed), truth.max() + 1
    labels = np.tile(truth, (people, 1))
    for row in labels:
        if rng.random() < 0.3:
            row[row == rng.integers(k)] = rng.integers(k)
        if rng.random() < 0.3:
            row[(row == rng.integers(k)) & (rng.random(len(row)) < 0.5)] = k
    labels = np.where(rng.random(labels.shape) < noise, rng.integers(k, size=labels.shape), labels)
    return np.where(rng.random(labels.shape) < left_out, -1, labels)
