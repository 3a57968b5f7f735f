"""The likelihood method beside the paper's three, scikit-learn's SpectralClustering and signed Leiden.

pip install -e ".[benchmarks]"
EXPLORER_TEST_DATA=… python -m benchmarks.likelihood [PART…], with the parts listed at the end of this file

Items are shuffled, and times are CPU seconds on one thread. `calibration` writes assets/reliability.png.
"""

import os
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import SpectralClustering
from threadpoolctl import threadpool_limits

from explorer.crowd import Adjacency, AnswerModel, cluster, sample_queries, simulate_answers
from explorer.crowd.population import Population
from explorer.crowd.truth import true_classes
from explorer.crowd.workers import with_random_clickers
from explorer.experiments.measures import genie
from explorer.files import read_answers, read_truth
from explorer.metrics import misplaced, score

RANDOM_SETS = (
    "dogs3-radio-pairs",
    "dogs3-radio-triangles",
    "birds5-drag-pairs",
    "birds5-drag-triangles",
    "birds5-drag-quads",
)
SETS = (*RANDOM_SETS, "birds20-all-pairs", "dogs3-active", "allsports")
PEERS = ("spectral", "kmeans", "convex", "scikit-learn", "leiden", "one cluster")
TBM = AnswerModel("tbm", 0.7, 0.25)


def simulated(n, k, triangles, seed):
    truth = np.random.default_rng(seed).permutation(Population.of(n, k).labels())
    return simulate_answers(truth, sample_queries(n, 3, triangles, seed), TBM, seed), truth


@cache
def real(name, seed=0):
    folder = Path(os.environ["EXPLORER_TEST_DATA"], "crowd", name)
    answers = read_answers(folder / "answers.csv")
    answers = answers.with_items(np.random.default_rng(seed).permutation(answers.items))
    return answers, pd.factorize(true_classes(answers.items, read_truth(folder / "truth.csv")))[0]


def signed_leiden(answers):
    """Modularity of the "same" answers less that of the "different" ones (Traag and Bruggeman, 2009), with any K."""
    import igraph
    import leidenalg

    pairs, layers = answers.pairs(), []
    for rows in (pairs.same, ~pairs.same):
        edges, counts = np.unique(np.c_[pairs.first, pairs.second][rows], axis=0, return_counts=True)
        graph = igraph.Graph(answers.n_items, edges.tolist())
        layers.append(leidenalg.RBConfigurationVertexPartition(graph, weights=counts.tolist()))
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(0)
    optimiser.optimise_partition_multiplex(layers, layer_weights=[1, -1])
    return np.array(layers[0].membership)


def labels_by(method, answers, truth):
    """Only the genie sees more of the truth than K."""
    k = int(truth.max()) + 1
    if method == "genie":
        return genie(answers, truth, TBM).labels
    if method == "leiden":
        return signed_leiden(answers)
    if method == "one cluster":
        return np.zeros_like(truth)
    if method == "scikit-learn":
        with warnings.catch_warnings(action="ignore"):  # of graphs that are not connected
            peer = SpectralClustering(k, affinity="precomputed", random_state=0)
            return peer.fit_predict(Adjacency.from_answers(answers).to_numpy(0))
    if method == "likelihood without K":
        return cluster(answers).labels
    return cluster(answers, k, method).labels


def measured(method, answers, truth):
    start = time.process_time()
    labels = labels_by(method, answers, truth)
    seconds, scores = time.process_time() - start, score(truth, labels)
    return {"method": method, "VI": scores.vi, "ARI": scores.ari, "seconds": seconds, "K": labels.max() + 1}


def show(title, table):
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def with_mean(table):
    return pd.concat([table, table.loc[list(RANDOM_SETS)].mean().to_frame("mean of the five").T])


def near_the_genie():
    runs = [simulated(450, 3, 2000, seed) for seed in range(20)]
    rows = [measured(method, *run) for method in ("genie", "likelihood") for run in runs]
    rows += [measured(method, *run) for method in PEERS for run in runs[:3]]
    table = pd.DataFrame(rows).groupby("method", sort=False).mean()
    show(
        "2,000 triangles on 450 items; 20 crowds, peers 3",
        table.assign(ratio=table["VI"] / table["VI"]["genie"]),
    )


def count():
    found = {k: [cluster(simulated(400, k, 6000, seed)[0]).k for seed in range(5)] for k in (1, 2, 4, 7)}
    show("K found from 6,000 triangles on 400 items; a column for each true K", pd.DataFrame(found))


def half_of(answers, seed):
    return answers.take(np.random.default_rng(seed).random(len(answers)) < 0.5)


def thinned():
    methods = ("likelihood", "likelihood without K", "spectral", "leiden")
    runs = pd.DataFrame(
        {"set": name, **measured(method, half_of(real(name)[0], seed), real(name)[1])}
        for name in SETS
        for seed in range(3)
        for method in methods
    )
    show("Mean ARI of three random halves", with_mean(runs.pivot_table("ARI", "set", "method", sort=False)))


def honesty():
    rows = {}
    for name in (*SETS, "restaurants"):
        answers, truth = real(name)
        rows[name] = {}
        for share, some in (("all", answers), ("half", half_of(answers, 0))):
            for told, k in (("K", int(truth.max()) + 1), ("no K", None)):
                found, asked = cluster(some, k), some.times_shown > 0
                wrong = misplaced(truth[asked], found.labels[asked]).sum()
                rows[name][share, told] = f"{found.expected_misplaced:.0f} / {wrong}"
    show("Misplaced items, expected / actual", pd.DataFrame(rows).T)


def peak_gigabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def at_scale(method, n):
    with threadpool_limits(1):
        row = measured(method, *simulated(n, 5, 10 * n, 0))
    return {"items": n, **row, "peak GB": peak_gigabytes()}


def scale():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        methods = ("likelihood", "likelihood without K", "spectral")
        jobs = [fresh.submit(at_scale, m, n) for m in methods for n in (10_000, 100_000)]
        show(
            "Ten triangles an item, K = 5; the peak is the whole process's",
            pd.DataFrame(j.result() for j in jobs),
        )


def accuracy():
    runs = pd.DataFrame(
        {"set": name, **measured("likelihood", *real(name, seed))} for name in SETS for seed in range(3)
    )
    by_set = runs.drop(columns="method").groupby("set", sort=False)
    show(
        "K given; mean and worst of 3 shuffles",
        with_mean(by_set.mean().join(by_set[["VI", "seconds"]].max().add_suffix(" worst"))),
    )


def peers():
    runs = pd.DataFrame({"set": name, **measured(method, *real(name))} for name in SETS for method in PEERS)
    for figure in ("VI", "ARI", "seconds"):
        show(figure, with_mean(runs.pivot_table(figure, "set", "method", sort=False)))


def real_count():
    rows = {}
    for name in SETS:
        (answers, truth), start = real(name), time.process_time()
        found = cluster(answers)
        seconds, scores = time.process_time() - start, score(truth, found.labels)
        rows[name] = {
            "true K": truth.max() + 1,
            "found": found.k,
            "VI": scores.vi,
            "ARI": scores.ari,
            "seconds": seconds,
        }
    show("K not given", pd.DataFrame(rows).T)


def clickers():
    rows = {}
    for name in RANDOM_SETS:
        answers, truth = real(name)
        crowds = {"honest": answers, "with clickers": with_random_clickers(answers)}
        rows[name] = {
            (method, crowd): measured(method, crowds[crowd], truth)["VI"]
            for method in ("likelihood", "spectral")
            for crowd in crowds
        }
    show("VI after adding as many random clickers as there are workers", with_mean(pd.DataFrame(rows).T))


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
    from matplotlib.figure import Figure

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
    figure.savefig(Path(__file__).parents[1] / "assets" / "reliability.png", dpi=110)


PARTS = {
    "genie": near_the_genie,
    "count": count,
    "scale": scale,
    "real": accuracy,
    "peers": peers,
    "real-count": real_count,
    "thinned": thinned,
    "honesty": honesty,
    "clickers": clickers,
    "calibration": calibration,
}

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
