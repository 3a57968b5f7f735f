"""Real items are not interchangeable within a cluster: a black poodle looks like a Bouvier to everybody.

Where the answers show that, each item gets a position of its own around its cluster's centre.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.special import logit, softmax

from explorer.crowd.answer_models import EDGES
from explorer.crowd.asked_pairs import pair_keys, repeat_weight
from explorer.crowd.likelihood.factors import Block, Form, centred_votes
from explorer.crowd.likelihood.propagation import Fit
from explorer.data.answers import Answers

_SAMPLED_ITEMS = 2_000  # measure the dispersion to about 0.02
_MOST_CURVATURES = 20_000_000  # items × K², for memory
# Of positions around their centre. A learnt spread is near 0.25, and expects a fifth to a half of the real errors:
# the answers show the clusters that people see, and true classes overlap more. At 0.65 the real sets are calibrated.
_SPREAD = 0.65
_STEPS, _INERTIA = 12, 0.3


def dispersion(answers: Answers, fit: Fit) -> float:
    """How much more items vary within their clusters than chance explains; about 1 if they are interchangeable.

    An item's residuals with one cluster are summed. If they are independent, the sum's square is on average the
    sum of their squares. Those of one query are not, nor are those of one pair, so each such lot is summed first.
    """
    n, labels = answers.n_items, fit.beliefs.argmax(axis=0)
    stride = -(-n // _SAMPLED_ITEMS)
    answers = answers.take((answers.queries % stride == 0).any(axis=1)) if stride > 1 else answers
    pairs, votes = centred_votes(answers)
    _, pair, times = np.unique(
        pair_keys(pairs.first, pairs.second, n), return_inverse=True, return_counts=True
    )
    own, other = np.r_[pairs.first, pairs.second], np.r_[pairs.second, pairs.first]
    skill, weight = fit.traits_behind(answers)[0, pairs.answer], repeat_weight(times)[pair]
    own, other, votes, skill, weight, answer, pair = (
        column[own % stride == 0]
        for column in (own, other, *(np.tile(each, 2) for each in (votes, skill, weight, pairs.answer, pair)))
    )
    cell, weight = labels[own] * fit.k + labels[other], weight * skill
    slope = np.bincount(cell, weight * votes) / (np.bincount(cell, weight * skill) + 1e-9)
    residuals, profile = weight * (votes - skill * slope[cell]), own.astype(np.int64) * fit.k + labels[other]

    def squared(lot: np.ndarray) -> float:
        return float(np.sum(np.bincount(np.unique(lot, return_inverse=True)[1], residuals) ** 2))

    by_chance = squared(answer * n * fit.k + profile) + squared(pair * n + own) - residuals @ residuals
    return squared(profile) / max(float(by_chance), 1e-9)


def items_vary(answers: Answers, fit: Fit) -> bool:
    """Whether the dispersion is beyond chance."""
    return fit.k > 1 and dispersion(answers, fit) > 1 + _by_chance(fit)


def variation_of(answers: Answers, fit: Fit) -> float:
    """The number of items, times the share of their differences within clusters that is not chance."""
    n = answers.n_items
    # What chance could have done to the sample is not carried over to the other items.
    sure = dispersion(answers, fit) - _by_chance(fit) * max(1 - _SAMPLED_ITEMS / n, 0)
    return n * (1 - 1 / max(sure, 1))


def _by_chance(fit: Fit) -> float:
    """Two standard errors of the dispersion."""
    return 2 * math.sqrt(2 / (min(fit.factors.n, _SAMPLED_ITEMS) * fit.k))


def beliefs_from_positions(fit: Fit, tick: Callable[[], object] = lambda: None) -> np.ndarray:
    """(K, n) beliefs when θ[cluster, cluster] gives way to xᵢ·xⱼ + aᵢ + aⱼ, with (x, a) normal around a centre.

    The centres start from θ. Each step approximates the likelihood of each item's position by a normal one, given the
    others' means. Its own position can then be integrated out, once for each cluster. Clusters are equally likely
    beforehand: where they overlap, learnt shares let a large one swallow its neighbour.
    """
    n, k, blocks = fit.factors.n, fit.k, fit.factors.blocks
    if k == 1 or n * k**2 > _MOST_CURVATURES:
        return fit.beliefs
    centres, traits = _centres(fit), fit.model.kinds.T @ fit.worker_beliefs
    ends = np.hstack(
        [block.items[np.array(np.triu_indices(block.size, 1))].reshape(2, -1) for block in blocks]
    )
    points, doubts, liking = fit.beliefs.T @ centres, np.zeros((n, k, k)), 0.0

    def over_partners(weights: Sequence[np.ndarray], values: np.ndarray) -> np.ndarray:
        matrix = sparse.coo_array((np.concatenate(weights, axis=None), ends), shape=(n, n))
        return np.asarray(matrix @ values + matrix.T @ values)

    for _ in range(_STEPS):
        tick()
        slopes, curvatures, one_pair = zip(
            *(_terms(block, points, traits, liking) for block in blocks), strict=True
        )
        surplus, variance = np.sum(one_pair, axis=0)
        liking += surplus / (2 * variance + 1)
        partners = np.column_stack([points[:, :-1], np.ones(n)])
        outer = (partners[:, :, None] * partners[:, None]).reshape(n, -1)
        curvature = over_partners(curvatures, outer).reshape(n, k, k)
        # A partner's position has already given way to this item's answers, which must not count twice.
        echo = over_partners([slope**2 for slope in slopes], doubts[:, :-1, :-1].reshape(n, -1))
        pull = over_partners(slopes, partners) + np.einsum("nab,nb->na", curvature, points)
        pull[:, :-1] -= np.einsum("nab,nb->na", echo.reshape(n, k - 1, k - 1), points[:, :-1])
        pulls, doubts = (
            pull[:, None] + centres / _SPREAD**2,
            np.linalg.inv(curvature + np.eye(k) / _SPREAD**2),
        )
        means = pulls @ doubts
        beliefs = softmax(np.sum(means * pulls - centres**2 / _SPREAD**2, axis=2) / 2, axis=1)
        points = _INERTIA * points + (1 - _INERTIA) * np.einsum("nk,nkd->nd", beliefs, means)
        centres = np.einsum("nk,nkd->kd", beliefs, means) / (beliefs.sum(axis=0)[:, None] + 1e-3)
    return np.asarray(beliefs.T)


def _centres(fit: Fit) -> np.ndarray:
    """(K, K): each cluster's x, and then its a."""
    theta, shares = fit.model.theta, fit.sizes / fit.sizes.sum()
    centring = np.eye(fit.k) - shares
    values, vectors = np.linalg.eigh(centring @ theta @ centring.T)
    x = (vectors * np.sqrt(np.maximum(values, 0)))[:, 1:]
    return np.column_stack([x, theta @ shares - shares @ theta @ shares / 2])


def _terms(
    block: Block, points: np.ndarray, traits: np.ndarray, liking: float
) -> tuple[np.ndarray, np.ndarray, tuple[float, float]]:
    """The slope and curvature of the log-likelihood by each pair's θ, and by the crowd's `liking` for one pair."""
    one, other = (points[block.items[side]] for side in np.triu_indices(block.size, 1))
    theta = np.einsum("pmd,pmd->pm", one[..., :-1], other[..., :-1]) + one[..., -1] + other[..., -1]
    (skill, bias, habit), said = traits[:, block.workers], EDGES[block.size] * 1.0
    one_pair = (said.sum(axis=1) == 1) * float(block.form is Form.TRIANGLE)
    logits = said @ (bias + skill * theta) + one_pair[:, None] * (habit + liking)
    chances = softmax(np.where(block.form.offered[:, None], logits, -np.inf), axis=0)
    same, usual = said.T @ chances, one_pair @ chances
    # Jaakkola and Jordan's bound. The true curvature vanishes where an answer is certain, so any move would seem free.
    odds = np.abs(logit(same.clip(1e-6, 1 - 1e-6))) + 1e-3
    curvature = np.tanh(odds / 2) / (2 * odds) * said[block.form.offered].any(axis=0)[:, None]
    return (
        (said[block.answer, :, None] - same) * skill * block.weights,
        curvature * skill**2 * block.weights,
        (np.sum(one_pair[block.answer] - usual), usual @ (1 - usual)),
    )
