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
LARGE, MATCHING, BLOCKS = "large", "matching", "blocks"
BY_LIKENESS, BY_MEMBERSHIP = 0, 1
Predictor = Callable[[np.ndarray], np.ndarray]
"""From a mask of the answers to hide, to two forecasts of each asked pair's chance of being called the same.

The first may use which clusters are alike. The second may only use whether two items share a cluster: by the first
alone, crumbs of a cluster would do as well as the cluster.
"""


def best_predictor(
    answers: Answers,
    asked: AskedPairs,
    predictors: Mapping[str, Predictor],
    lumpy: bool,
    seed: int,
    progress: Progress,
) -> str | None:
    """The name of the one that best foretells hidden answers; None if none beats the plain share of "same".

    All answers to one query are hidden together, so that remembering a pair earns nothing. After each fold, whoever
    is clearly behind, or clearly gains nothing, drops out. The large clusters are `lumpy` if their own members
    are mostly called different.
    """
    queries = pd.DataFrame(np.sort(answers.queries, axis=1))
    query = queries.groupby(list(queries.columns)).ngroup().to_numpy()
    count = query.max() + 1
    if count < FOLDS:
        return None
    fold = (np.random.default_rng(seed).permutation(count) % FOLDS)[query]
    racing = {name: np.zeros((2, count)) for name in predictors}  # the nats gained on each query
    for done in range(1, FOLDS + 1):
        progress(done / FOLDS, "Testing the explanations on hidden answers")
        hidden = fold == done - 1
        votes = hidden[asked.answer]
        same, plain = asked.same[votes], asked.hiding(hidden).share_same
        for name, gains in racing.items():
            chances = predictors[name](hidden)[:, asked.pair[votes]]
            logs = asked.weight[votes] * np.log(np.where(same, chances / plain, (1 - chances) / (1 - plain)))
            gains += [np.bincount(query[asked.answer[votes]], row, count) for row in logs]
        racing = _survivors(racing, lumpy, CLEAR_GAIN * done / FOLDS, CLEARLY if done < FOLDS else 0)
        if len(racing) < 2 and not any(
            _could_reach(-gains[BY_LIKENESS], -CLEAR_GAIN, CLEARLY) for gains in racing.values()
        ):
            break
    return next(iter(racing), None)


def _survivors(
    racing: dict[str, np.ndarray], lumpy: bool, needed: float, errors: float
) -> dict[str, np.ndarray]:
    """Those that could gain the `needed` nats, and lose no duel by more than so many standard `errors`."""
    left = {name: gains for name, gains in racing.items() if _could_reach(gains[BY_LIKENESS], needed, errors)}
    if LARGE in left and BLOCKS in left and not lumpy:
        # Blocks whose membership accounts for less than half of their gain are crumbs of the large clusters.
        own = left[BLOCKS][BY_MEMBERSHIP] - left[BLOCKS][BY_LIKENESS] / 2
        if not _could_reach(own, 0, errors):
            del left[BLOCKS]
    duels = ((MATCHING, BLOCKS, BY_MEMBERSHIP), (LARGE, MATCHING, BY_LIKENESS), (LARGE, BLOCKS, BY_LIKENESS))
    for one, other, forecast in duels:
        if one in left and other in left:
            lead = left[one][forecast] - left[other][forecast]
            if abs(lead.sum()) >= errors * np.linalg.norm(lead):
                del left[other if lead.sum() > 0 else one]
    return left


def _could_reach(gains: np.ndarray, total: float, errors: float) -> bool:
    return bool(gains.sum() + errors * np.linalg.norm(gains) >= total)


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
    return bool(
        in_chains <= sizes[sizes > 1].sum() / 2 or closing.sum() > by_chance + CLEARLY * np.sqrt(by_chance)
    )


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
