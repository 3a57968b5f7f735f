"""The time of one user's comparison of methods: `python benchmarks/comparison.py`.

EXPLORER_TEST_DATA names the folder that holds perception/<set>/{features,seeds,truth}.csv.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import SpectralClustering

from explorer.experiments import compare_methods
from explorer.inputs import as_features
from explorer.perception import Features, Seeds

SIMULATED = ["digit-classes", "digit-tags", "emotions"]


def load(folder: Path) -> tuple[Features, Seeds, pd.DataFrame]:
    features, seeds, truth = (pd.read_csv(folder / f"{name}.csv") for name in ("features", "seeds", "truth"))
    return as_features(features), Seeds(seeds), truth


def time_one_user(title: str, features: Features, seeds: Seeds, truth: pd.DataFrame) -> None:
    start = time.process_time()
    compare_methods(features, seeds, truth, user=seeds.users[0])
    middle = time.process_time()
    SpectralClustering(3, gamma=1 / features.matrix.var(axis=0).sum(), random_state=0).fit(features.matrix)
    own, peer = middle - start, time.process_time() - middle
    print(f"{title}: all 16 rows {own:.2f} s, one SpectralClustering {peer:.2f} s, ratio {own / peer:.1f}")


def main(root: Path) -> None:
    for name in SIMULATED:
        time_one_user(name, *load(root / name))
    features, seeds, truth = load(root / SIMULATED[0])
    wide = (features.matrix @ np.random.default_rng(0).normal(size=(len(features.names), 10_783))).clip(0)
    time_one_user("530 × 10,783", Features(wide, features.items), seeds, truth)


if __name__ == "__main__":
    if "EXPLORER_TEST_DATA" not in os.environ:
        sys.exit(__doc__)
    main(Path(os.environ["EXPLORER_TEST_DATA"]) / "perception")
