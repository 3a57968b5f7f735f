"""Fits for a running study. In the server's own process they would make every participant wait for the interpreter."""

from functools import partial

from explorer.core import Progress
from explorer.crowd import Answers, Clustering, cluster
from explorer.data import Features
from explorer.experiments.pool import at_low_priority


def cluster_apart(
    answers: Answers, k: int | None, *, features: Features | None = None, seed: int
) -> Clustering:
    """`cluster`. Features stay here, where what has been derived from them is kept."""
    found = at_low_priority(partial(_cluster, answers, k, seed)) if features is None else None
    return found or cluster(answers, k, features=features, seed=seed)


def _cluster(answers: Answers, k: int | None, seed: int, progress: Progress) -> Clustering:
    return cluster(answers, k, seed=seed, progress=progress)
