"""At most one match for each item. The sampler learns what the answers are worth, and the matching is then exact."""

import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint, milp

from explorer.crowd.asked_pairs import AskedPairs, components
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.likelihood.sampler.chain import sample_match_odds
from explorer.crowd.method import ClusterRequest
from explorer.crowd.sampling import random_stream

_STEPS, _SUREST = 50, 30.0


def fit_one_to_one(request: ClusterRequest) -> Explanation:
    asked, rng = request.asked, random_stream(request.seed, "one to one")
    log_odds, workers = sample_match_odds(request.answers, rng, request.progress)
    chosen, match = best_matching(asked, log_odds), match_chances(asked, log_odds)
    labels = components(asked.n, asked.first[chosen], asked.second[chosen])
    # A true pair stands for the cluster of either item, and a cluster that is not one for just one of its members.
    halves, members = (
        asked.matrix(match / 2),
        sparse.csr_array((np.ones(asked.n), (np.arange(asked.n), labels))),
    )
    matched = 2 * halves.sum(axis=1)
    own = matched / 2 + (1 - matched).clip(0) / np.bincount(labels)[labels]
    chances = sparse.csr_array((halves + sparse.diags_array(own)) @ members)
    return Explanation(labels, chances, match, workers)


def best_matching(asked: AskedPairs, log_odds: np.ndarray) -> np.ndarray:
    """A mask of the pairs that share no item and have the highest sum of log-odds."""
    chosen, likely = np.zeros(len(asked), bool), np.flatnonzero(log_odds > 0)
    if len(likely):
        cells = (
            np.r_[asked.first[likely], asked.second[likely]],
            np.tile(np.arange(len(likely), dtype=np.int32), 2),
        )
        once_each = LinearConstraint(sparse.csr_array((np.ones(2 * len(likely)), cells)), ub=1)
        best = milp(-log_odds[likely], constraints=once_each, integrality=1, options={"mip_rel_gap": 0})
        chosen[likely] = best.x > 0.5
    return chosen


def match_chances(asked: AskedPairs, log_odds: np.ndarray) -> np.ndarray:
    """Each pair's chance over all matchings, by belief propagation. It is exact where the pairs form no cycle."""
    ends, odds = np.stack([asked.first, asked.second]), np.exp(log_odds.clip(-_SUREST, _SUREST))
    is_free = np.ones(ends.shape)  # the chance that each end has no other match
    for _ in range(_STEPS):
        offers = odds * is_free[::-1]
        rivals = np.bincount(ends.ravel(), offers.ravel())[ends] - offers
        is_free = np.sqrt(is_free / (1 + rivals.clip(0)))  # half a step, as whole ones swing
    offers = odds * is_free[::-1]
    return np.asarray((offers / (1 + np.bincount(ends.ravel(), offers.ravel())[ends])).min(axis=0))
