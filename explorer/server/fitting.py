"""Fits for a running study. In the server's own process they would make every participant wait for the interpreter."""

from dataclasses import replace
from functools import partial

from explorer.core import Progress
from explorer.crowd import Answers, Clustering, cluster
from explorer.data import Features
from explorer.experiments.pool import run_task


def cluster_apart(
    answers: Answers, k: int | None, *, features: Features | None = None, seed: int
) -> Clustering:
    """`cluster`, in another process if one is ready."""
    # A fit needs only the vectors; the model and the pictures would be slow to send.
    light = features and replace(features, encode_texts=None, pictures=(None,) * len(features.pictures))
    found = run_task(partial(_cluster, answers, k, light, seed))
    if found.guide and features:  # what has been derived from these features is kept with them
        return replace(found, guide=replace(found.guide, features=features))
    return found


def _cluster(
    answers: Answers, k: int | None, features: Features | None, seed: int, progress: Progress
) -> Clustering:
    return cluster(answers, k, features=features, seed=seed, progress=progress)
