"""Answers and features in one model, beside peers that get the same inputs."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from benchmarks.crowd.feature_sets import CROWD, banking, crossed, pictured, shuffled
from benchmarks.crowd.peers import peer_scores
from benchmarks.crowd.report import measured, show_fits
from benchmarks.crowd.sets import RANDOM_SETS
from explorer.crowd import cluster, next_queries, simulate_answers
from explorer.crowd.asked_pairs import AskedPairs
from explorer.data import Features
from explorer.metrics import score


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


def with_k(answers, vectors, truth):
    """Ours, and each peer's VI."""
    k, points = truth.max() + 1, normalize(vectors - vectors.mean(axis=0))
    alone, by_items = cluster(answers, k).labels, KMeans(k, n_init=10, random_state=0).fit_predict(points)
    known = alone >= 0
    taught = LogisticRegression().fit(points[known], alone[known]).predict(points) if alone.max() else alone
    peers = {"answers": alone, "k-means": by_items, "classifier": taught}
    vi = {name: score(truth, labels).vi for name, labels in peers.items()}
    vi["constrained"] = min(
        score(truth, labels).vi for labels in constrained_kmeans(points, answers, by_items)
    )
    return measured(answers, truth, k, features=vectors) | vi


def pictures():
    fits = pd.DataFrame({"set": name, **with_k(*pictured(name))} for name in RANDOM_SETS)
    show_fits("The five real sets with their pictures and K; the peers' figures are VI", fits, "set")
    print("Mean of the five:", fits.mean(numeric_only=True).round(3).to_dict())


def hard_cases():
    cases = {
        "5% of workers": [pictured(name, 0.05, seed) for name in RANDOM_SETS for seed in range(2)],
        "shuffled": [shuffled(name, 0) for name in RANDOM_SETS],
        "crossed, 500": [crossed(500, seed) for seed in range(4)],
        "crossed, 2,000": [crossed(2000, seed) for seed in range(4)],
    }
    fits = [{"case": name, **with_k(*each)} for name, some in cases.items() for each in some]
    show_fits("Few answers, or features that mislead, with K; the peers' figures are VI", fits, "case")


def without_k(answers, vectors, truth):
    """Ours, and each peer's ARI. Only k-means sees the vectors, and it is told K."""
    by_items = KMeans(truth.max() + 1, n_init=3, random_state=0).fit_predict(normalize(vectors))
    peers = {"k-means": score(truth, by_items).ari} | peer_scores(answers, truth)
    return measured(answers, truth, features=vectors) | peers


def topics():
    cases = [{"seed": seed} for seed in range(3)]
    cases += [
        {"nearest": None},
        {"wrong": 0.05},
        {"count": 200},
        {"count": 5000},
        {"intents": 10},
        {"unequal": True},
    ]
    fits = [{"case": str(case), **without_k(*banking(**case))} for case in cases]
    show_fits("Banking77 with its vectors: 1,000 right answers on near pairs, unless stated", fits, "case")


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
