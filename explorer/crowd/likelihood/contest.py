"""Explanations compete on one criterion: how well they foretell answers that they were not shown."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from explorer.core import Progress
from explorer.crowd.asked_pairs import AskedPairs, components
from explorer.crowd.consistency import CLEARLY
from explorer.crowd.likelihood.search import CLEAR_GAIN
from explorer.data.answers import Answers

FOLDS = 5
Predictor = Callable[[np.ndarray], np.ndarray]
"""From a mask of the answers to hide, to two forecasts of each asked pair's chance of being called the same.

The first may use which clusters are alike. The second may only use whether two items share a cluster: by the first
alone, crumbs of a cluster would do as well as the cluster.
"""


def held_out_gains(
    answers: Answers, asked: AskedPairs, predictors: Mapping[str, Predictor], seed: int, progress: Progress
) -> dict[str, float]:
    """The nats by which each predictor beats the plain share of "same" on hidden answers, scaled to all answers.

    All answers to one query are hidden together, so that remembering a pair earns nothing. After each fold, whoever
    is clearly behind, or clearly gains nothing, drops out.
    """
    queries = pd.DataFrame(np.sort(answers.queries, axis=1))
    query = queries.groupby(list(queries.columns)).ngroup().to_numpy()
    count = query.max() + 1
    fold = (np.random.default_rng(seed).permutation(count) % FOLDS)[query]
    racing, result = {name: np.zeros(count) for name in predictors}, dict.fromkeys(predictors, 0.0)
    for done in range(1, FOLDS + 1 if count >= FOLDS else 0):
        progress(done / FOLDS, "Testing the explanations on hidden answers")
        hidden = fold == done - 1
        votes = hidden[asked.answer]
        same, plain = asked.same[votes], asked.hiding(hidden).share_same
        for name, gains in racing.items():
            chances = predictors[name](hidden)[:, asked.pair[votes]]
            logs = np.log(np.where(same, chances / plain, (1 - chances) / (1 - plain))).mean(axis=0)
            import os
            if os.environ.get("V"): print("      ",name,(np.log(np.where(same, chances / plain, (1 - chances) / (1 - plain)))@asked.weight[votes]*5).round(),end="")
            gains += np.bincount(query[asked.answer[votes]], asked.weight[votes] * logs, count)
            result[name] = float(gains.sum() * FOLDS / done)
        leader = racing[max(racing, key=result.__getitem__)]
        needed = CLEAR_GAIN * done / FOLDS
        racing = {name: gains for name, gains in racing.items() if _could_reach(gains - leader, 0) and _could_reach(gains, needed)}
        if not racing or (len(racing) == 1 and not _could_reach(-leader, -needed)):
            break
    return result


def _could_reach(gains: np.ndarray, total: float) -> bool:
    return bool(gains.sum() + CLEARLY * np.linalg.norm(gains) >= total)


def repeats_confirm_matches(asked: AskedPairs) -> bool:
    """Whether people agree on which pairs are the same, and those pairs stand alone.

    Random pairs from large clusters are agreed on too, but they form chains whose ends were never compared.
    """
    (yes, no), share = asked.counts, asked.share_same
    residual = yes * (1 - share) - no * share
    agreement = np.sum(residual**2 - yes * (1 - share) ** 2 - no * share**2) / (2 * share * (1 - share))
    if agreement <= CLEARLY * np.sqrt(np.sum((yes + no) * (yes + no - 1)) / 2):
        return False
    group = components(asked.n, asked.first[yes > no], asked.second[yes > no])
    sizes = np.bincount(group)
    compared = np.bincount(group[asked.first[asked.together(group)]], minlength=len(sizes))
    # Beyond the pairs that link a group, a random design asks its share of the rest, and no more.
    closing, possible = compared - (sizes - 1), (sizes - 1) * (sizes - 2) / 2
    by_chance = possible.sum() * len(asked) / math.comb(asked.n, 2)
    in_chains = sizes[closing < possible].sum()
    return bool(in_chains <= sizes[sizes > 1].sum() / 2 or closing.sum() > by_chance + CLEARLY * np.sqrt(by_chance))


def neighbourhood(answers: Answers, asked: AskedPairs, count: int, seed: int) -> Answers:
    """About `count` answers on items that lie close together in the graph of asked pairs.

    A random sample of many answers would tear small clusters apart.
    """
    links = sparse.csr_matrix(asked.matrix(np.ones(len(asked), np.int8)))
    part = components(asked.n, asked.first, asked.second)
    depth = np.argsort(reverse_cuthill_mckee(links, symmetric_mode=True)[::-1])
    rank = np.argsort(np.lexsort((depth, np.random.default_rng(seed).permutation(part.max() + 1)[part])))
    reached = np.append(rank, -1)[answers.queries].max(axis=1)
    return answers.take(reached <= np.partition(reached, count)[count]).only_asked()
