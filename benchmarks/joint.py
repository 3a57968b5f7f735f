"""Answers and features in one model, beside three peers that get the same inputs.

EXPLORER_TEST_DATA=… python -m benchmarks.joint [accuracy] [topics] [asking] [scale]

VI is over all items, with K given, except for `topics`. Times are CPU seconds on one thread.
"""

import os
import resource
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from benchmarks.likelihood import RANDOM_SETS
from explorer.crowd import AnswerModel, Answers, cluster, next_queries, sample_queries, simulate_answers
from explorer.crowd.asked_pairs import AskedPairs
from explorer.data import Features
from explorer.data.neighbours import nearest_neighbours
from explorer.files import read_answers, read_truth
from explorer.metrics import score

CROWD = AnswerModel("tbm", 0.8, 0.15)


def data(path):
    return Path(os.environ["EXPLORER_TEST_DATA"], path)


@cache
def real(name, share=1.0, seed=0):
    vectors = np.load(data(f"images/{name.split('-')[0]}-dinov2.npy")).astype(np.float32)
    answers = read_answers(data(f"crowd/{name}/answers.csv")).with_items(range(len(vectors)))
    truth = pd.factorize(read_truth(data(f"crowd/{name}/truth.csv"))[list(answers.items)])[0]
    workers = np.random.default_rng(seed).permutation(np.unique(answers.workers))
    return answers.take(np.isin(answers.workers, workers[: round(share * len(workers))])), vectors, truth


def shuffled(name, seed):
    answers, vectors, truth = real(name)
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


def constrained_kmeans(points, answers, start):
    """PCKMeans (Basu et al., 2004), with the best of three weights by the truth: an oracle, in the peer's favour."""
    asked, k = AskedPairs.of(answers), start.max() + 1
    links = asked.matrix(np.subtract(*asked.totals()))
    for weight in (0.01, 0.05, 0.25):
        labels, rng = start.copy(), np.random.default_rng(0)
        for _ in range(30):
            members = np.eye(k)[labels]
            centres = members.T @ points / (members.sum(axis=0)[:, None] + 1e-9)
            gains = points @ centres.T - (centres**2).sum(axis=1) / 2 + weight * (links @ members)
            labels = np.where(rng.random(len(labels)) < 0.5, gains.argmax(axis=1), labels)
        yield labels


def is_calibrated(found, truth):
    wrong = score(truth, found.labels).misplaced
    return wrong / 2 - 10 <= found.expected_misplaced <= 2 * wrong + 10


def row(answers, vectors, truth):
    k, points, start = truth.max() + 1, normalize(vectors - vectors.mean(axis=0)), time.process_time()
    both = cluster(answers, k, features=vectors)
    seconds, start = time.process_time() - start, time.process_time()
    alone = cluster(answers, k).labels
    ratio = seconds / (time.process_time() - start)
    by_items = KMeans(k, n_init=10, random_state=0).fit_predict(points)
    known = alone >= 0
    taught = LogisticRegression().fit(points[known], alone[known]).predict(points) if alone.max() else alone
    found = {"both": both.labels, "answers": alone, "k-means": by_items, "classifier": taught}
    return {name: score(truth, labels).vi for name, labels in found.items()} | {
        "constrained": min(
            score(truth, labels).vi for labels in constrained_kmeans(points, answers, by_items)
        ),
        "used": both.guide.used,
        "expected": both.expected_misplaced,
        "misplaced": score(truth, both.labels).misplaced,
        "calibrated": is_calibrated(both, truth),
        "seconds": seconds,
        "× answers": ratio,
    }


def accuracy():
    cases = {name: [real(name)] for name in RANDOM_SETS} | {
        "5% of workers": [real(name, 0.05, seed) for name in RANDOM_SETS for seed in range(5)],
        "25% of workers": [real(name, 0.25, seed) for name in RANDOM_SETS for seed in range(2)],
        "shuffled": [shuffled(name, seed) for name in RANDOM_SETS for seed in range(2)],
        "crossed, 500": [crossed(500, seed) for seed in range(8)],
        "crossed, 2,000": [crossed(2000, seed) for seed in range(8)],
    }
    table = pd.DataFrame(
        {name: pd.DataFrame(row(*each) for each in some).mean() for name, some in cases.items()}
    )
    table.insert(5, "mean of five", table[list(RANDOM_SETS)].mean(axis=1))
    print(table.T.round(3).to_string(), flush=True)


def topics():
    """Without K. The peer is k-means, which is told K."""
    cases = [{}, {"nearest": 5}, {"nearest": 20}, {"nearest": None}, {"wrong": 0.05}, {"count": 200}]
    cases += [{"count": 5000}, {"intents": 10}, {"unequal": True}]
    table = {
        str(case): pd.DataFrame(topics_row(*banking(**case, seed=seed)) for seed in range(3)).mean()
        for case in cases
    }
    print(pd.DataFrame(table).T.round(2).to_string(), flush=True)


def topics_row(answers, vectors, truth):
    start = time.process_time()
    found = cluster(answers, features=vectors)
    seconds, scores = time.process_time() - start, score(truth, found.labels)
    by_items = KMeans(truth.max() + 1, n_init=3, random_state=0).fit_predict(normalize(vectors))
    return {
        "ARI": scores.ari,
        "k-means": score(truth, by_items).ari,
        "clusters": found.k,
        "expected": found.expected_misplaced,
        "misplaced": scores.misplaced,
        "calibrated": is_calibrated(found, truth),
        "seconds": seconds,
    }


def asking(first=300, step=100):
    curves = {"random": [], "chosen": []}
    for seed in range(5):
        answers, vectors, truth = crossed(first, seed)
        features, curve = Features(vectors), {}
        while len(answers) <= 1000:
            batch = next_queries(answers, step, 4, features=features, seed=seed)
            curve[len(answers)] = score(truth, batch.clustering.labels).vi
            answers = answers.followed_by(
                simulate_answers(truth, batch.queries, CROWD, 1000 * seed + len(answers))
            )
        curves["chosen"].append(curve)
        fits = {
            count: cluster(crossed(count, seed)[0], 4, features=features) for count in range(800, 2001, 200)
        }
        curves["random"].append({count: score(truth, found.labels).vi for count, found in fits.items()})
    for name, runs in curves.items():
        curve = pd.DataFrame(runs).mean()
        needed = np.interp(-0.2, np.maximum.accumulate(-curve), curve.index, right=np.inf)
        print(f"{name}: VI 0.2 after {needed:.0f} triangles; {curve.round(2).to_dict()}", flush=True)


def scale(n=50_000, k=10):
    rng, truth = np.random.default_rng(0), np.arange(n) % k
    latent = (rng.normal(size=(3 * k, 24))[np.arange(n) % (3 * k)] + rng.normal(size=(n, 24))).astype(
        np.float32
    )
    vectors = latent @ rng.standard_normal((24, 384), np.float32) + 3 * rng.standard_normal(
        (n, 384), np.float32
    )
    answers, start = simulate_answers(truth, sample_queries(n, 3, 20_000, 0), CROWD), time.process_time()
    found = cluster(answers, k, features=vectors)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    start = time.process_time()
    KMeans(k, n_init=10, random_state=0).fit(vectors)
    ratio = seconds / (time.process_time() - start)
    print(
        f"{n:,} items: {seconds:.0f} s ({ratio:.1f}× k-means), {peak:.2f} GB, VI {score(truth, found.labels).vi:.2f}"
    )


PARTS = {"scale": scale, "accuracy": accuracy, "topics": topics, "asking": asking}

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
