"""Simulated grades, and votes on pairs from two tables. Each study is its answers and its items' true classes."""

import numpy as np
import pandas as pd
from scipy.special import expit

from explorer.files import read_answers

SHAPES = {
    "ratings, 4 clusters": (200, 4, 3_000),
    "ratings, 15 clusters": (60, 15, 3_500),
    "similarities, 5 clusters": (150, 5, 1_500),
    "similarities, 20 clusters": (60, 20, 1_770),
    "probabilities, records": (1_200, 800, 3_600),
}
"""The items, the clusters, and the pairs that are drawn at random. Of records, all matches are asked too."""


def graded_study(shape, seed):
    (n, k, count), rng = SHAPES[shape], np.random.default_rng(seed)
    truth, pairs = rng.permutation(n) % k, np.column_stack(np.triu_indices(n, 1))
    pairs = rng.choice(pairs, count, replace=count > len(pairs))
    if shape.endswith("records"):
        pairs = np.unique(np.vstack([pairs, np.argwhere(np.triu(truth[:, None] == truth, 1))]), axis=0)
    signal, noise = np.equal(*truth[pairs.T]) - 0.5, rng.normal(size=len(pairs))
    if shape.startswith("ratings"):
        worker = rng.integers(8, size=len(pairs))
        rating = (3 + 2 * signal + rng.normal(0, 0.5, 8)[worker] + noise).round().clip(1, 5)
        columns = {"rating": rating, "worker": worker}
    elif shape.startswith("similarities"):
        columns = {"similarity": 0.7 + 0.12 * signal + 0.04 * noise}
    else:
        columns = {"match_probability": expit(3 * (3 * signal + noise) - 2)}
    answers = read_answers(
        pd.DataFrame({"item_a": pairs[:, 0], "item_b": pairs[:, 1], **columns}), higher="alike"
    )
    return answers, truth[np.array(answers.items, int)]


def two_tables(n, votes, seed):
    """Half of the left records match the right one of their number. Each has four candidates; a tenth of votes err."""
    rng = np.random.default_rng(seed)
    left, right = np.repeat(np.arange(n), 4), rng.integers(n, size=(n, 4))
    right[::2, 0] = np.arange(0, n, 2)
    left, right = np.tile(np.unique([left, right.ravel()], axis=1), votes)
    said = ((left == right) & (left % 2 == 0)) ^ (rng.random(len(left)) < 0.1)
    answers = read_answers(pd.DataFrame({"ltable_id": left, "rtable_id": right, "label": said}))
    records = [item.split(":") for item in answers.items]
    return answers, pd.factorize(np.array([number + side * (int(number) % 2) for side, number in records]))[0]
