"""Pairs and triangles about pictures, real and simulated, and the crowd paper's methods on them."""

import pandas as pd

from benchmarks.crowd.peers import PEERS
from benchmarks.crowd.report import beside_peers, measured, show, show_fits
from benchmarks.crowd.sets import RANDOM_SETS, SETS, TBM, half_of, real, simulated
from explorer.crowd import cluster
from explorer.crowd.workers import with_random_clickers
from explorer.experiments.measures import genie
from explorer.metrics import score

PAPERS_METHODS = ("spectral", "kmeans", "convex")


def with_mean(table):
    return pd.concat([table, table.loc[list(RANDOM_SETS)].mean().to_frame("mean of the five").T])


def with_k(answers, truth):
    return measured(answers, truth, len(set(truth)))


def scored(method, answers, truth):
    return score(truth, cluster(answers, len(set(truth)), method).labels)


def real_sets():
    for title, fit in (("with K", with_k), ("without K", beside_peers)):
        fits = pd.DataFrame({"set": name, **fit(*real(name))} for name in SETS)
        show_fits(f"Real sets {title}", fits, "set")
        print(
            "Mean of the five:",
            fits[fits["set"].isin(RANDOM_SETS)].mean(numeric_only=True).round(3).to_dict(),
        )


def halves():
    for title, fit in (("with K", with_k), ("without K", beside_peers)):
        fits = [
            {"set": name, **fit(*half_of(*real(name), seed))}
            for name in SETS
            for seed in range(5 if name == "dogs3-active" else 1)
        ]
        show_fits(f"A random half of the answers, {title}; five halves of dogs3-active", fits, "set")


def papers_methods():
    runs = pd.DataFrame(
        {"set": name, "method": method, "VI": scores.vi, "ARI": scores.ari}
        for name in SETS
        for method in PAPERS_METHODS
        for scores in [scored(method, *real(name))]
    )
    show(
        "The paper's methods, with K", with_mean(runs.pivot_table(["VI", "ARI"], "set", "method", sort=False))
    )


def near_the_genie():
    crowds = [simulated(450, 3, 2000, seed) for seed in range(20)]
    vi = {
        "genie (oracle)": [score(truth, genie(answers, truth, TBM).labels).vi for answers, truth in crowds],
        "likelihood": [scored("likelihood", *crowd).vi for crowd in crowds],
    }
    vi |= {method: [scored(method, *crowd).vi for crowd in crowds[:3]] for method in PAPERS_METHODS}
    vi |= {
        name: [score(truth, peer(answers)).vi for answers, truth in crowds[:3]]
        for name, peer in PEERS.items()
    }
    means = pd.Series({name: sum(each) / len(each) for name, each in vi.items()})
    table = pd.DataFrame({"VI": means, "ratio": means / means["genie (oracle)"]})
    show("2,000 triangles on 450 items; 20 crowds, and 3 of them for the peers", table)
    found = {k: [cluster(simulated(400, k, 6000, seed)[0]).k for seed in range(2)] for k in (1, 2, 4, 7)}
    show("K found from 6,000 triangles on 400 items; a column for each true K", pd.DataFrame(found))


def clickers():
    rows = {}
    for name in RANDOM_SETS:
        answers, truth = real(name)
        crowds = {"honest": answers, "with clickers": with_random_clickers(answers)}
        rows[name] = {
            (method, crowd): scored(method, crowds[crowd], truth).vi
            for method in ("likelihood", "spectral")
            for crowd in crowds
        }
    show("VI after adding as many random clickers as there are workers", with_mean(pd.DataFrame(rows).T))
