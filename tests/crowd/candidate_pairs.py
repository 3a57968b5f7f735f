"""Simulated record matching, for tests and benchmarks: a blocking step proposes pairs, and a crowd judges them."""

import numpy as np
from scipy.special import expit, logit

from explorer.data import Answers


def candidate_pairs(
    n, sizes=(2, 3, 4, 5, 6, 7, 8), *, design="near", recall=0.9, decoys=3.0, repeats=3, miss=0.1, false_alarm=0.1,
    workers=40, unevenness=0.5, difficulty=0.0, clickers=0.0, seed=0,
):  # fmt: skip
    """Answers about roughly n records, and each record's entity. Entities draw their size from `sizes`.

    `recall` of the true matches are asked. `design` says which other pairs are, about `decoys` a record: "near" ones,
    "random" ones, all within "blocks", or those of "hubs", records that resemble many. `difficulty` is the spread,
    in log-odds, of how alike a pair looks to all workers.
    """
    rng = np.random.default_rng(seed)
    counts = rng.choice(sizes, round(n / np.mean(sizes)))
    truth = np.repeat(np.arange(len(counts)), counts)
    n = len(truth)
    nearby = np.vstack([np.c_[np.arange(n - step), np.arange(step, n)] for step in range(1, min(n, 25))])
    same = truth[nearby[:, 0]] == truth[nearby[:, 1]]
    matches = nearby[same & (rng.random(len(nearby)) < recall)]
    wanted = round(decoys * n)
    if design == "blocks":
        block = truth // max(2, round(1 + 2 * decoys / np.mean(sizes)))
        others = nearby[block[nearby[:, 0]] == block[nearby[:, 1]]]
    elif design == "random":
        others = rng.integers(n, size=(wanted, 2))
    else:
        weights = rng.lognormal(0, 1.2 if design == "hubs" else 0, len(counts))[truth]
        chance = weights[nearby].prod(axis=1) * ~same
        others = nearby[rng.random(len(nearby)) < chance * wanted / chance.sum()]
    others = others[truth[others[:, 0]] != truth[others[:, 1]]]
    pairs = np.unique(np.sort(np.vstack([matches, others]), axis=1), axis=0)

    looks = np.where(truth[pairs[:, 0]] == truth[pairs[:, 1]], logit(1 - miss), logit(false_alarm))
    looks = np.repeat(looks + difficulty * rng.normal(size=len(pairs)), repeats)
    load = rng.lognormal(0, 2 * unevenness, workers)
    by = rng.choice(workers, len(looks), p=load / load.sum())
    skill = rng.lognormal(0, unevenness / 2, workers) * (rng.random(workers) >= clickers)
    said = rng.random(len(looks)) < expit(skill[by] * looks + rng.normal(0, unevenness, workers)[by])

    order = rng.permutation(n)
    queries = np.argsort(order)[np.repeat(pairs, repeats, axis=0)]
    answers = Answers(tuple(f"r{i}" for i in range(n)), queries, np.c_[said, np.ones_like(said)] * 1, by)
    return answers.only_asked(), truth[order][answers.times_shown > 0]
