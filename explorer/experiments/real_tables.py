"""The equivalents of the paper's Tables 3 to 5, on real answers to pairs and to triangles."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import product

import pandas as pd

from explorer.core import Progress, no_progress
from explorer.crowd import Answers, at_equal_time, cluster, summarise
from explorer.crowd.designs import DESIGNS
from explorer.crowd.methods import CROWD_METHODS
from explorer.crowd.summary import random_subset
from explorer.experiments.pool import run_tasks

REAL_SETS = {
    "dogs3": ("dogs3-radio-pairs", "dogs3-radio-triangles"),
    "birds5": ("birds5-drag-pairs", "birds5-drag-triangles"),
}
"""The published pairs and triangles about the images of the paper's Tables 4 and 5."""


def real_designs(pairs: Answers, triangles: Answers, seed: int = 0) -> dict[str, Answers]:
    """The pairs (E), and triangles that reveal as many edges (T_E) or took as long (T_B)."""
    edges, equal_time, _ = at_equal_time(pairs, triangles, seed)
    equal_edges = random_subset(triangles, math.ceil(len(edges) / 3), seed)
    return {"E": edges, "T_E": equal_edges, "T_B": equal_time}


def answers_table(pairs: Answers, triangles: Answers, truth: pd.Series, seed: int = 0) -> pd.DataFrame:
    """Table 3: what each design reveals, and how much of it is wrong."""
    designs = real_designs(pairs, triangles, seed)
    return pd.DataFrame({"design": name} | asdict(summarise(a, truth, seed)) for name, a in designs.items())


def scores_table(
    pairs: Answers,
    triangles: Answers,
    truth: pd.Series,
    *,
    methods: Sequence[str] = tuple(CROWD_METHODS),
    repeats: int = 5,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Tables 4 and 5: each method on each design, with K estimated and with K given.

    A repeat draws the workers that are kept, the answer kept for a repeated pair and the method's starts
    anew. All repeats share the same people's answers, so `vi_sd` understates how a new study would vary.
    """
    drawn = [real_designs(pairs, triangles, (seed + repeat) % 2**32) for repeat in range(repeats)]
    cells = list(product((None, truth.nunique()), DESIGNS, methods, range(repeats)))
    tasks = (
        partial(_scored, place, drawn[repeat][design], truth, k, method, (seed + repeat) % 2**32)
        for place, (k, design, method, repeat) in enumerate(cells)
    )
    scores: dict[int, dict[str, float]] = {}

    def report() -> None:
        progress(len(scores) / len(cells), "Clustering real answers")

    with closing(run_tasks(tasks, jobs, report)) as results:
        for result in results:
            scores |= result or {}
            report()
    runs = pd.DataFrame(
        {"k": "given" if k else "estimated", "design": design, "method": method, **scores[place]}
        for place, (k, design, method, _) in enumerate(cells)
    )
    return runs.groupby(["k", "design", "method"], sort=False, as_index=False).agg(
        vi=("vi", "mean"),
        vi_sd=("vi", "std"),
        ari=("ari", "mean"),
        k_found=("k_found", lambda found: found.mode()[0]),
        k_least=("k_found", "min"),
        k_most=("k_found", "max"),
        one_cluster_vi=("one_cluster_vi", "mean"),
    )


def _scored(
    place: int, answers: Answers, truth: pd.Series, k: int | None, method: str, seed: int, progress: Progress
) -> dict[int, dict[str, float]]:
    found = cluster(answers, k, method, seed=seed, progress=progress)
    return {place: asdict(found.score(truth)) | {"k_found": found.k}}
