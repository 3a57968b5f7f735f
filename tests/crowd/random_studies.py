"""Small simulated studies of random shape, for tests and benchmarks, and the simple method to hold ours against."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import expit, logit

from explorer.data import Answers

SHAPES = {
    "large groups": lambda n: [max(n // count, 1) for count in (2, 3, 4, 5)],
    "twins": lambda n: [2],
    "twins and loners": lambda n: [1, 1, 2],
    "small groups": lambda n: [2, 3, 4, 5],
    "groups and loners": lambda n: [max(n // 4, 1), 1, 1, 1, 1],
    "mixture": lambda n: [max(n // 3, 1), 5, 3, 2, 2, 1, 1, 1],
}


class RandomStudy(NamedTuple):
    answers: Answers
    truth: np.ndarray
    shape: str
    share_asked: float
    noise: float


def random_study(seed, share_asked=None, noise=None):
    """2 to 60 items. Some or all pairs are asked 1 to 5 times, of workers who differ or of nobody in particular."""
    rng = np.random.default_rng(seed)
    n, shape = int(rng.integers(2, 61)), str(rng.choice(list(SHAPES)))
    truth = rng.permutation(np.repeat(np.arange(n), rng.choice(SHAPES[shape](n), n))[:n])
    share_asked = rng.choice([1, 1, 0.6, 0.3]) if share_asked is None else share_asked
    noise = rng.choice([0, 0.02, 0.05, 0.1, 0.2, 0.3]) if noise is None else noise
    pairs = rng.permutation(np.column_stack(np.triu_indices(n, 1)))
    pairs = np.repeat(pairs[: max(round(share_asked * len(pairs)), 1)], rng.choice([1, 1, 2, 3, 5]), axis=0)
    said, workers = np.equal(*truth[pairs].T), None
    errors = np.full(len(pairs), float(noise))
    if rng.random() < 0.5:
        count = int(rng.integers(2, 20))
        workers = rng.integers(count, size=len(pairs))
        errors = expit(logit(errors) * rng.lognormal(0, 0.3, count)[workers])
    said = said ^ (rng.random(len(pairs)) < errors)
    answers = Answers(
        tuple(f"i{item}" for item in range(n)), pairs, np.c_[said, np.ones_like(said)] * 1, workers
    )
    return RandomStudy(answers.only_asked(), truth[answers.times_shown > 0], shape, share_asked, noise)


def average_linkage(answers):
    """On each pair's share of "same", cut at one half. A pair that was not asked counts as even."""
    pairs, n = answers.pairs(), answers.n_items
    same, votes = (np.bincount(pairs.first * n + pairs.second, each, n * n) for each in (pairs.same, None))
    distance = np.where(votes > 0, 1 - same / np.maximum(votes, 1), 0.5).reshape(n, n)
    return fcluster(linkage(squareform(distance, checks=False), "average"), 0.5 - 1e-9, "distance") - 1
