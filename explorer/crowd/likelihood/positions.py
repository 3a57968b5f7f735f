"""Real items are not interchangeable within a cluster: a black poodle looks like a Bouvier to everybody.

Where the answers show that, each item gets a position of its own, and is judged by where it lies.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, softmax

from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.likelihood.propagation import Fit
from explorer.data.answers import Answers

_POSITION_PRECISION, _LIKING_PRECISION = 2.0, 4.0
_STEPS = 15  # short of the optimum, where neighbours would have fitted each other's noise
_ANCHOR = 0.15  # the weight left to the first fit, so that what it was sure of stays


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Every revealed pair, with its worker's expected skill and bias."""

    first: np.ndarray
    second: np.ndarray
    same: np.ndarray
    skill: np.ndarray
    bias: np.ndarray
    answer: np.ndarray

    @classmethod
    def of(cls, answers: Answers, fit: Fit) -> "_Pairs":
        pairs = answers.pairs()
        skill, bias, _ = fit.traits_behind(answers)[:, pairs.answer]
        return cls(pairs.first, pairs.second, pairs.same * 1.0, skill, bias, pairs.answer)


def dispersion(answers: Answers, fit: Fit) -> float:
    """How much more items vary within their clusters than chance explains; about 1 if they are interchangeable.

    An item's residuals with one cluster are summed. If they are independent, the sum's square is on average the
    sum of their squares.
    """
    pairs, labels, n = _Pairs.of(answers, fit), fit.beliefs.argmax(axis=0), answers.n_items
    own, other = np.concatenate([pairs.first, pairs.second]), np.concatenate([pairs.second, pairs.first])
    expected = expit(pairs.bias + pairs.skill * fit.model.theta[labels[pairs.first], labels[pairs.second]])
    residual, skill = np.tile(pairs.same - expected, 2), np.tile(pairs.skill, 2)
    cell = labels[own] * fit.k + labels[other]
    residual = skill * (
        residual - (np.bincount(cell, skill * residual) / (np.bincount(cell, skill) + 1e-9))[cell]
    )
    # The pairs of one query depend on each other, so they are summed first.
    in_query, which = np.unique(
        (np.tile(pairs.answer, 2) * n + own) * fit.k + labels[other], return_inverse=True
    )
    residual = np.bincount(which, residual)
    totals = np.bincount(np.unique(in_query % (n * fit.k), return_inverse=True)[1], residual)
    return float(totals @ totals) / max(float(residual @ residual), 1e-9)


def beliefs_from_positions(answers: Answers, asked: AskedPairs, fit: Fit) -> np.ndarray:
    """(K, n) beliefs from  logit Pr(same) = bias + skill · (xᵢ·xⱼ + aᵢ + aⱼ + c), with normal clusters of (x, a)."""
    pairs, n, beliefs = _Pairs.of(answers, fit), answers.n_items, fit.beliefs.T.astype(float)
    theta, shares, width = fit.model.theta, beliefs.mean(axis=0), fit.k
    centring = np.eye(fit.k) - shares
    values, vectors = np.linalg.eigh(centring @ theta @ centring.T)
    centres = np.column_stack([(vectors * np.sqrt(np.maximum(values, 0)))[:, 1:], centring @ theta @ shares])
    precision = np.append(np.full(width - 1, _POSITION_PRECISION), _LIKING_PRECISION)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        points = flat[:-1].reshape(n, width)
        one, other = points.take(pairs.first, axis=0), points.take(pairs.second, axis=0)
        likeness = np.einsum("md,md->m", one[:, :-1], other[:, :-1]) + one[:, -1] + other[:, -1] + flat[-1]
        logit = pairs.bias + pairs.skill * likeness
        chance = expit(np.clip(logit, -30, 30))
        slope = (chance - pairs.same) * pairs.skill * asked.weight
        slopes = sparse.coo_array((slope, (pairs.first, pairs.second)), shape=(n, n))
        partners = np.column_stack([points[:, :-1], np.ones(n)])
        gradient = slopes @ partners + slopes.T @ partners + precision * points
        value = -asked.weight @ np.log(np.abs(1 - pairs.same - chance)) + np.sum(precision * points**2) / 2
        return value, np.append(gradient, slope.sum())

    start = np.append(beliefs @ centres, shares @ theta @ shares)
    points = (
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
        .x[:-1]
        .reshape(n, width)
    )
    from_clusters = np.log(beliefs)
    for _ in range(30):
        centres = beliefs.T @ points / beliefs.sum(axis=0)[:, None]
        distances = np.sum(centres**2, axis=1) - 2 * points @ centres.T + np.sum(points**2, axis=1)[:, None]
        variance = np.sum(beliefs * distances) / (n * (width - 1)) + 1e-9
        logs = (1 - _ANCHOR) * -distances / (2 * variance) + _ANCHOR * from_clusters
        beliefs = softmax(logs, axis=1) + 1e-12
    return beliefs.T
