"""Apply each example of CONTRIBUTING.md to a copy of the source, and use what it adds."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.test_docs import FENCE, ROOT, text

_, *PARTS = re.split(r"^## (.*)$", text(ROOT / "CONTRIBUTING.md"), flags=re.M)
SECTIONS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))

CROWD = """
import pandas as pd
from explorer.files import read_truth
from explorer.metrics import adjusted_rand_index
from explorer.models import CompareModel

found = pd.read_csv("clusters.csv", index_col="item")["cluster"]
assert adjusted_rand_index(read_truth("assets/samples/truth.csv")[found.index], found) > 0.5

model = CompareModel(method="ward", n=60)
assert model.param["method"].names["Ward"] == "ward"
assert model.result["T_B"].clustering.method == "ward"
"""
PERCEPTION = """
import pandas as pd
from explorer.datasets import sample_path
from explorer.models import PerceptionModel
from explorer.perception import METHODS, perceive
from explorer.plots.perception_scores import comparison_table

paths = [str(sample_path(f"perception-{name}.csv")) for name in ("features", "seeds", "truth")]
features, seeds, truth = map(pd.read_csv, paths)
found = perceive(features, seeds, "centroid")
assert "centroid" in METHODS and (found.members.sum(axis=1) == 1).all()

assert pd.read_csv("groups.csv")["item"].tolist() == found.to_frame()["item"].tolist()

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
LAYOUT = """
import pandas as pd
from explorer.files import read_answers

assert pd.read_csv("clusters.csv").groupby("cluster")["item"].sum().tolist() == ["ab", "cd"]
answers = read_answers(pd.read_csv("duplicates.csv"))
assert answers.to_frame().to_numpy().tolist() == [["a", "b", "same"], ["c", "d", "same"]]
assert len(read_answers("assets/samples/pairs.csv")) == 3000
"""
CHECKS = {"Add a crowd method": CROWD, "Add a perception method": PERCEPTION, "Add a file layout": LAYOUT}


def patched(source, diff):
    for hunk in diff.split("\n\n"):
        before, after = (
            "".join(f"{line[1:]}\n" for line in hunk.splitlines() if line[0] != sign) for sign in "+-"
        )
        assert source.count(before) == 1, before
        source = source.replace(before, after)
    return source


@pytest.mark.parametrize("heading", SECTIONS)
@pytest.mark.slow
def test_the_example_works(heading, tmp_path):
    for folder in ("explorer", "assets/samples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    script = "from explorer.cli import commands\n"
    for language, code in FENCE.findall(SECTIONS[heading]):
        if language == "sh":
            _, *arguments = shlex.split(code.replace("\\\n", " "))
            script += f"commands.main({arguments}, standalone_mode=False)\n"
        else:
            name, content = code.removeprefix("# ").split("\n", 1)
            file = tmp_path / name
            file.write_text(patched(text(file), content) if language == "diff" else content, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run(
        [sys.executable, "-c", script + CHECKS[heading]], cwd=tmp_path, env=environment, check=True
    )
