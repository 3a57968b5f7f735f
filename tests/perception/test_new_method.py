"""A new method is one file and one line: add both to a copy of the package, and use it everywhere."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
FILE = '''\
"""Each item joins the group whose seeds' mean is nearest."""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from explorer.perception.baselines.space import Space, group_means


def nearest_centroid(space: Space, seeded: np.ndarray) -> np.ndarray:
    nearest = pairwise_distances_argmin(space.points, group_means(space.points, seeded))
    return np.eye(seeded.shape[1], dtype=bool)[nearest]
'''
LINE = (
    '    PerceptionMethod("centroid", "Nearest centroid", "baselines.centroid:nearest_centroid", "plain"),\n'
)
USE = """
import pandas as pd
from explorer.cli import commands
from explorer.datasets import sample_path
from explorer.models import PerceptionModel
from explorer.perception import METHODS, perceive
from explorer.plots.perception_scores import comparison_table

paths = [str(sample_path(f"perception-{name}.csv")) for name in ("features", "seeds", "truth")]
features, seeds, truth = map(pd.read_csv, paths)
found = perceive(features, seeds, "centroid")
assert "centroid" in METHODS and (found.members.sum(axis=1) == 1).all()

commands.main(["perceive", *paths[:2], "--method", "centroid", "--out", "out.csv"], standalone_mode=False)
assert pd.read_csv("out.csv")["item"].tolist() == found.to_frame()["item"].tolist()

model = PerceptionModel(method="centroid")
assert model.param["method"].names["Nearest centroid"] == "centroid"
assert {"beta", "gamma", "kernel", "pool", "leave_out"} <= model.ignored()
model.use(features, seeds, truth)
assert model.result.headline.startswith("Nearest centroid put 18 of 18 items")

model.view = "comparison"
scores = model.result.own
assert scores.set_index("method")["f"]["centroid"] == found.score(truth)["f"].item()
assert "Nearest centroid" in comparison_table(scores, None, "you", False)
"""


def test_one_file_and_one_line_reach_the_library_the_command_the_menu_and_the_comparison(tmp_path):
    for folder in ("explorer", "assets/samples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "explorer/perception/baselines/centroid.py").write_text(FILE, encoding="utf-8")
    table = tmp_path / "explorer/perception/method_table.py"
    added = table.read_text(encoding="utf-8").replace("    *_PAPER,\n", "    *_PAPER,\n" + LINE)
    table.write_text(added, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, env=environment, check=True)
