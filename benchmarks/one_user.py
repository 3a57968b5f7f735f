"""One user's groups among texts and pictures, beside three standard methods on the same vectors.

pip install -e ".[encoders]"
EXPLORER_TEST_DATA=… python -m benchmarks.one_user [accuracy] [asking] [leaving_out] [scale]

Scores are the paper's F with seeds left out, over five draws of seeds. Times are CPU seconds on one thread.
"""

import os
import resource
import sys
import time
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading
from threadpoolctl import threadpool_limits

from explorer.data.features import dense
from explorer.encoders import encode
from explorer.files import read_features, read_truth
from explorer.metrics import f_score
from explorer.perception import Features, next_items, perceive

DRAWS = range(5)


def data(path):
    return Path(os.environ["EXPLORER_TEST_DATA"], path)


@cache
def banking(encoder):
    path = data("texts/banking77.csv")
    return read_features(path, encoder=encoder), pd.read_csv(path)["label"].to_numpy(object)


@cache
def photos(name, answers):
    features, truth = read_features(data(f"images/{name}"), encoder="auto"), read_truth(data(answers))
    return features, truth[[Path(item).stem for item in features.items]].to_numpy(object)


def drawn(labels, each, draw, groups=None):
    rng, groups = np.random.default_rng(draw), sorted(set(labels) - {"outlier"}) if groups is None else groups
    return np.array([row for g in groups for row in rng.permutation(np.flatnonzero(labels == g))[:each]], int)


def hints(features, labels, rows):
    groups = labels[rows] if len(rows) else np.unique(labels)
    items = [features.items[row] for row in rows] or ""
    return pd.DataFrame({"group": groups, "item": items, "words": [g.replace("_", " ") for g in groups]})


def f(labels, rows, members):
    kept, groups = ~np.isin(np.arange(len(labels)), rows), np.array(sorted(set(labels) - {"outlier"}))
    return f_score((labels[:, None] == groups)[kept], members[kept]).f


def peers(features, labels, rows):
    """Each peer gets the seeds, and the encoded names as further examples."""
    points, groups = dense(features.matrix), np.unique(labels[rows] if len(rows) else labels)
    examples, known = points[rows], np.searchsorted(groups, labels[rows])
    if features.reads_words:
        names = dense(features.vectors_of([group.replace("_", " ") for group in groups]))
        examples, known = np.vstack([examples, names]), np.r_[known, np.arange(len(groups))]
    examples, points = normalize(examples - points.mean(axis=0)), normalize(points - points.mean(axis=0))
    spreading = LabelSpreading("knn", n_neighbors=10, alpha=0.8, max_iter=200)
    spreading.fit(np.vstack([points, examples]), np.r_[np.full(len(points), -1), known])
    one_hot = np.eye(len(groups), dtype=bool)
    found = {
        "centroid": (points @ normalize(one_hot[known].T @ examples).T).argmax(axis=1),
        "logistic": LogisticRegression(C=10, max_iter=500).fit(examples, known).predict(points),
        "spreading": spreading.transduction_[: len(points)],
    }
    return {name: f(labels, rows, one_hot[guess]) for name, guess in found.items()}


def calibration(found, labels, rows):
    kept = ~np.isin(np.arange(len(labels)), rows) & (labels != "outlier")
    sure, right = (
        found.confidence.max(axis=1),
        found.groups["group"].to_numpy()[found.scores.argmax(axis=1)] == labels,
    )
    error = np.bincount((10 * sure[kept]).astype(int), (sure - right)[kept])
    return {
        "confidence": sure[kept].mean(),
        "right": right[kept].mean(),
        "ECE": np.abs(error).sum() / kept.sum(),
    }


def accuracy():
    cases = {
        f"Banking77, {encoder}": (*banking(encoder), 2) for encoder in ("auto", "all-MiniLM-L6-v2", "tfidf")
    }
    cases["Banking77, auto, names alone"] = (*banking("auto"), 0)
    cases["Dogs3"] = (*photos("dogs3", "crowd/dogs3-radio-pairs/truth.csv"), 2)
    cases["Birds5"] = (*photos("birds5", "crowd/birds5-drag-pairs/truth.csv"), 2)
    rows = []
    for name, (features, labels, each) in cases.items():
        for draw in DRAWS if each else [0]:
            seeds = drawn(labels, each, draw)
            found = perceive(features, hints(features, labels, seeds))
            scores = {"ours": f(labels, seeds, found.members)} | peers(features, labels, seeds)
            rows.append({"case": name} | scores | calibration(found, labels, seeds))
    print(pd.DataFrame(rows).groupby("case", sort=False).mean().round(3).to_string(), flush=True)


def asking():
    (features, labels), rows = banking("auto"), []
    for draw in DRAWS:
        chosen = first = drawn(labels, 2, draw)
        for _ in range(15):
            asked = next_items(features, perceive(features, hints(features, labels, chosen)), 10)
            chosen = np.r_[chosen, features.positions(asked, "The questions")]
        others = np.random.default_rng(draw).permutation(np.setdiff1d(np.arange(len(labels)), first))
        row = {}
        for name, seeds in {"chosen": chosen, "random": np.r_[first, others[:150]]}.items():
            found = perceive(features, hints(features, labels, seeds))
            row |= {
                name: f(labels, seeds, found.members),
                f"{name} ECE": calibration(found, labels, seeds)["ECE"],
            }
            row[f"{name}, answers counted"] = f(labels, first, found.members)
        rows.append(row)
    print(f"\nAfter 150 answers, ten at a time\n{pd.DataFrame(rows).mean().round(3).to_string()}", flush=True)


def leaving_out():
    """Among 1,000 questions, with groups for three of the intents and for all of them."""
    table, rows = pd.read_csv(data("texts/banking77.csv")).sample(1000, random_state=0), []
    labels = table["label"].to_numpy(object)
    common = [label for label, count in sorted(Counter(labels).items()) if count >= 10]
    for encoder in ("tfidf", "all-MiniLM-L6-v2"):
        features = encode(table["text"].tolist(), encoder)
        for count, each, draw in product((3, 77), (0, 2), DRAWS):
            groups = np.random.default_rng(draw).permutation(common)[:3] if count == 3 else np.unique(labels)
            if count == 77 and not each:
                continue
            seeds = drawn(labels, each, draw, groups)
            given = hints(features, labels if each else groups, seeds)
            for leave_out in (False, True):
                found, free = perceive(features, given, leave_out=leave_out), ~np.isin(range(1000), seeds)
                members, true = (
                    found.members[free],
                    labels[free, None] == found.groups["group"].to_numpy(object),
                )
                right = (members & true).sum()
                scores = right / members.sum(), right / true.sum(), found.members.sum()
                rows.append((encoder, count, each, leave_out, *scores))
    cases = ["encoder", "groups", "seeds", "leave_out"]
    print(
        pd.DataFrame(rows, columns=[*cases, "precision", "recall", "placed"]).groupby(cases).mean().round(2)
    )


def scale():
    for n, k in ((5_000, 77), (50_000, 100)):
        rng, truth = np.random.default_rng(0), np.arange(n) % k
        latent = (rng.normal(size=(k, 32))[truth] + rng.normal(size=(n, 32))).astype(np.float32)
        noise = rng.standard_normal((n, 384), np.float32)
        features = Features(normalize(latent @ rng.standard_normal((32, 384), np.float32) + 3 * noise))
        seconds = []
        for rows in (np.arange(2 * k), np.arange(2 * k + 1)):
            start = time.process_time()
            found = perceive(features, pd.DataFrame({"group": truth[rows], "item": rows}))
            seconds.append(time.process_time() - start)
        peak, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2, time.process_time()
        LabelSpreading("knn").fit(features.matrix, np.where(np.arange(n) < 2 * k, truth, -1))
        print(
            f"{n:,} items, {k} groups: {seconds[0]:.1f} s ({seconds[0] / (time.process_time() - start):.2f}× label "
            f"spreading), {seconds[1]:.2f} s after a correction, {peak:.2f} GB, F {f(truth, rows, found.members):.3f}"
        )


PARTS = {"scale": scale, "accuracy": accuracy, "asking": asking, "leaving_out": leaving_out}

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
