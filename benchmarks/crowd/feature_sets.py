"""Sets with features. Each is its answers, its items' vectors and their true classes."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from benchmarks.crowd.sets import data
from explorer.crowd import AnswerModel, Answers, sample_queries, simulate_answers
from explorer.data.neighbours import nearest_neighbours
from explorer.files import read_answers, read_truth

CROWD = AnswerModel("tbm", 0.8, 0.15)


@cache
def pictured(name, share=1.0, seed=0):
    vectors = np.load(data(f"images/{name.split('-')[0]}-dinov2.npy")).astype(np.float32)
    answers = read_answers(data(f"crowd/{name}/answers.csv")).with_items(range(len(vectors)))
    truth = pd.factorize(read_truth(data(f"crowd/{name}/truth.csv"))[list(answers.items)])[0]
    workers = np.random.default_rng(seed).permutation(np.unique(answers.workers))
    return answers.take(np.isin(answers.workers, workers[: round(share * len(workers))])), vectors, truth


def shuffled(name, seed):
    answers, vectors, truth = pictured(name)
    return answers, np.random.default_rng(seed).permutation(vectors), truth


def crossed(triangles, seed):
    """The texts of 24 random intents, dealt into four groups."""
    intents = pd.factorize(pd.read_csv(data("texts/banking77.csv"))["label"])[0]
    groups = np.full(77, -1)
    groups[np.random.default_rng(seed).permutation(77)[:24]] = np.arange(24) % 4
    truth, vectors = groups[intents], np.load(data("texts/banking77-minilm.npy")).astype(np.float32)
    vectors, truth = vectors[truth >= 0], truth[truth >= 0]
    return (
        simulate_answers(truth, sample_queries(len(truth), 3, triangles, seed), CROWD, seed),
        vectors,
        truth,
    )


def banking(count=1000, nearest=10, wrong=0.0, intents=77, unequal=False, seed=0):
    """Questions to a bank. Each answer is on an item and one of its `nearest` neighbours, or any item if None."""
    rng, truth = (
        np.random.default_rng(seed),
        pd.factorize(pd.read_csv(data("texts/banking77.csv"))["label"])[0],
    )
    sizes = np.zeros(77, int)
    sizes[rng.permutation(77)[:intents]] = np.geomspace(1, 40, intents).round() if unequal else 40
    kept = pd.Series(truth).groupby(truth).cumcount().to_numpy() < sizes[truth]
    vectors, truth = np.load(data("texts/banking77-minilm.npy")).astype(np.float32)[kept], truth[kept]
    if nearest is None:
        pairs = sample_queries(len(truth), 2, count, seed)
    else:
        neighbours = nearest_neighbours(normalize(vectors), nearest, seed)[0]
        pairs = np.column_stack([np.repeat(np.arange(len(truth)), nearest), neighbours.ravel()])
        pairs = rng.permutation(np.unique(np.sort(pairs, axis=1), axis=0))[:count]
    same = (truth[pairs[:, 0]] == truth[pairs[:, 1]]) ^ (rng.random(len(pairs)) < wrong)
    groups = np.column_stack([np.zeros(len(pairs), int), ~same])
    return Answers(tuple(map(str, range(len(truth)))), pairs, groups), vectors, pd.factorize(truth)[0]
