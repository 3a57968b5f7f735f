"""The default perception method: accuracy, leave-one-set-out settings, and scale.

EXPLORER_TEST_DATA=… python -m benchmarks.perception_default [accuracy|scale]
"""

import os
import resource
import sys
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from explorer.files import read_features, read_groups, read_hints
from explorer.perception import Features, Seeds, perceive
from explorer.perception.default import group_by_default
from explorer.perception.evidence import Tuning
from explorer.perception.problem import GroupingProblem

SETS = ("digit-classes", "digit-tags", "emotions", "dundun")


def accuracy():
    grid = [
        Tuning(graph_share=share, self_training=training, overlap=overlap)
        for share, training, overlap in product((0.5, 0.8, 1.0), (0, 0.3, 0.6), (0.15, 0.35, 0.55))
    ]
    rows, tried = {}, {}
    for name in SETS:
        folder = Path(os.environ["EXPLORER_TEST_DATA"], "perception", name)
        features, seeds = read_features(folder / "features.csv"), read_hints(folder / "seeds.csv")
        truth, start = read_groups(folder / "truth.csv"), time.process_time()
        found = perceive(features, seeds)
        rows[name] = {
            "seconds": time.process_time() - start,
            "pooled": found.score(truth)["f"].mean(),
            "alone": perceive(features, seeds, pool=False).score(truth)["f"].mean(),
        }
        problem = GroupingProblem(features, seeds)
        variants = (replace(found, members=group_by_default(problem, t).members) for t in grid)
        tried[name] = [variant.score(truth)["f"].mean() for variant in variants]
    tried = pd.DataFrame(tried)
    for name in SETS:
        rows[name]["chosen on the other three"] = tried[name][tried.drop(columns=name).mean(axis=1).idxmax()]
    table = pd.DataFrame(rows)
    print(table.assign(**{"mean of simulated": table[list(SETS[:3])].mean(axis=1)}).round(3).to_string())


def scale(n=50_000, width=384):
    rng = np.random.default_rng(0)
    truth = np.arange(n) % 10
    latent = rng.normal(size=(10, 24))[truth] + rng.normal(size=(n, 24))
    points = latent @ rng.normal(size=(24, width)) + 3 * rng.normal(size=(n, width))
    seeds = Seeds(
        pd.DataFrame({"group": truth[:20], "item": range(20), "words": [f"w{g}" for g in truth[:20]]})
    )
    start = time.perf_counter()
    found = perceive(Features(points), seeds)
    ours, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    start = time.perf_counter()
    KMeans(10, n_init=10, random_state=0).fit(points)
    right = np.mean(found.scores.argmax(axis=1) == truth)
    ratio = ours / (time.perf_counter() - start)
    print(f"{n:,} × {width}: {ours:.1f} s ({ratio:.1f}× k-means), {peak:.2f} GB, {right:.1%} right")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "scale"):
        {"accuracy": accuracy, "scale": scale}[part]()
