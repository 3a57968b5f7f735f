"""Stated confidence against the share of items that are placed rightly."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.crowd.large_clusters import with_mean
from benchmarks.crowd.report import show
from benchmarks.crowd.sets import RANDOM_SETS, real, simulated
from explorer.crowd import cluster
from explorer.metrics import misplaced


def reliability(runs):
    """Items, mean confidence and the share that is right, in ten equal bins of confidence."""
    frames = []
    for answers, truth in runs:
        found = cluster(answers, int(truth.max()) + 1)
        frames.append(
            pd.DataFrame({"confidence": found.confidence, "right": ~misplaced(truth, found.labels)})
        )
    items = pd.concat(frames, ignore_index=True).dropna()
    bins = items.groupby(np.minimum(items["confidence"] * 10 // 1, 9).to_numpy())
    return bins.mean().assign(items=bins.size())


def calibration():
    curves = {
        f"simulated, {m:,} triangles": reliability(simulated(450, 3, m, seed) for seed in range(10))
        for m in (2000, 1200)
    }
    curves |= {name: reliability([real(name)]) for name in RANDOM_SETS}
    rows = {
        name: {
            "ECE": np.average((bins["confidence"] - bins["right"]).abs(), weights=bins["items"]),
            "expected misplaced": (1 - bins["confidence"]) @ bins["items"],
            "misplaced": (1 - bins["right"]) @ bins["items"],
        }
        for name, bins in curves.items()
    }
    table = with_mean(pd.DataFrame(rows).T)
    show("Expected calibration error, 10 bins; ten crowds pooled in each simulation", table)
    plot_reliability(curves, table["ECE"])


def plot_reliability(curves, errors):
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    simulation, people = figure.subplots(1, 2, sharey=True)
    for name, bins in curves.items():
        axes, bins = people if name in RANDOM_SETS else simulation, bins[bins["items"] >= 10]
        (line,) = axes.plot(
            bins["confidence"], bins["right"], lw=1.2, label=f"{name} (ECE {errors[name]:.3f})"
        )
        axes.scatter(
            bins["confidence"], bins["right"], 4 * np.sqrt(bins["items"]), color=line.get_color(), alpha=0.6
        )
    for axes, title in ((simulation, "Simulated answers"), (people, "Real answers")):
        axes.axline((0, 0), slope=1, color="grey", ls="--", lw=1, zorder=0)
        axes.set(title=title, xlabel="Stated confidence", xlim=(0.25, 1.04), ylim=(0, 1.05))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="lower right", frameon=False, fontsize=8)
    simulation.set_ylabel("Share of items in the right cluster")
    figure.savefig(Path(__file__).parents[2] / "assets" / "reliability.png", dpi=110)
