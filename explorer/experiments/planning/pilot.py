"""What the likelihood method's fit to a pilot says about the crowd, without truth."""

import math

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from explorer.crowd import Clustering
from explorer.crowd.answer_models import EDGES
from explorer.crowd.designs import DOGS3_SECONDS
from explorer.crowd.likelihood.factors import Factors, Form
from explorer.crowd.likelihood.positions import dispersion
from explorer.crowd.likelihood.propagation import Fit
from explorer.data.answers import Answers
from explorer.experiments.planning.evolution import Behaviour

_DISPERSION_PER_PAIR = 0.004  # in the real sets, for each revealed pair an item
_LONGEST_TIME = 20  # times the median; beyond that the worker was away


def fit_with_features(answers: Answers, joint: Clustering | None) -> tuple[Fit, float] | None:
    """A fit whose prior is what the features say, and the share of items that they alone would misplace."""
    if not (
        joint and (guide := joint.guide) and guide.trust and guide.by_features is not None and joint.k > 1
    ):
        return None
    prior = guide.trust.as_seen(guide.by_features)[
        :, pd.Index(guide.items).get_indexer(pd.Index(answers.items))
    ]
    fit = Fit(Factors(answers), prior, prior=lambda _: prior).run(30)
    right = fit.beliefs[prior.argmax(axis=0), np.arange(answers.n_items)]
    return fit, float(1 - right.mean())


def fitted_behaviour(fit: Fit, form: Form) -> Behaviour:
    """The fitted chances of each answer, averaged over the clusters that make up each true grouping."""
    shares, size = fit.sizes / fit.sizes.sum(), form.size
    weights = fit.truths.chances(np.tile(shares[:, None], (size, 1, 1)))[:, 0] + 1e-12
    inside = fit.truths.cell_is_inside[fit.truths.cells(size)]
    of_truth = (inside == EDGES[size][:, None]).all(axis=2) * weights
    table = np.einsum("ygc,tc->gty", fit.model.tables()[form].astype(float), of_truth)
    if not of_truth[-1].any():  # two clusters make no triangle of three
        table[:, -1] = table[:, 1:-1].mean(axis=1)
    return Behaviour(size, fit.kind_shares / fit.kind_shares.sum(), table / table.sum(axis=2, keepdims=True))


def densities(behaviour: Behaviour, attentive: np.ndarray, k: int) -> tuple[float, float]:
    """The p and q whose answers are most like the attentive workers'."""
    table = np.tensordot(behaviour.shares * attentive, behaviour.table, 1)
    truths = np.array([1, k - 1] if behaviour.size == 2 else [1, k - 1, k - 1, k - 1, (k - 1) * (k - 2)])

    def loss(odds: np.ndarray) -> float:
        chances = Behaviour.of(behaviour.size, expit(odds[0]), expit(odds[1]), 0).table[0]
        return float(-truths @ (table * np.log(chances)).sum(axis=1) / truths.sum())

    p, q = expit(minimize(loss, [1.0, -1.0], method="Nelder-Mead").x).tolist()
    return max(p, q), q


def cluster_signals(fit: Fit, pilot_weight: float) -> tuple[tuple[float, float], ...]:
    """Each cluster's share, and how far its row of θ is from the others'. A weak pilot's differences are shrunk."""
    shares = pilot_weight * fit.sizes / fit.sizes.sum() + (1 - pilot_weight) / fit.k
    angles = np.arcsin(np.sqrt(expit(fit.model.theta))) * np.sqrt(shares)
    lengths = (angles**2).sum(axis=1)
    distances = np.maximum(lengths[:, None] + lengths - 2 * angles @ angles.T, 1e-6)
    others = shares * (1 - np.eye(fit.k))
    harmonic_mean = others.sum(axis=1) / (others / distances).sum(axis=1)
    overall_mean = shares @ ((others * distances).sum(axis=1) / others.sum(axis=1))
    relative_signal = (harmonic_mean / overall_mean) ** pilot_weight
    return tuple(zip(shares.tolist(), relative_signal.tolist(), strict=True))


def chance_varied(answers: Answers, fit: Fit, prior: float) -> float:
    """Whether the residuals look more like the real sets' or like those of interchangeable items."""
    excess, noise = dispersion(answers, fit) - 1, math.sqrt(2 / (answers.n_items * fit.k) + 0.05**2)
    usual = _DISPERSION_PER_PAIR * float(answers.sizes @ (answers.sizes - 1)) / answers.n_items
    wide = math.hypot(noise, usual / 2)
    support = (max(excess, 0) / noise) ** 2 / 2 - (min(max(excess, 0) - usual, 0) / wide) ** 2 / 2
    return float(expit(math.log(prior / (1 - prior) * noise / wide) + support))


def mean_seconds(answers: Answers) -> tuple[tuple[float, float], list[str]]:
    """Mean times for a pair and a triangle. For a size that was not timed, time grows with the items shown."""
    times = np.full(len(answers), np.nan) if answers.seconds is None else answers.seconds
    timed = np.isfinite(times) & (times > 0)
    if not timed.any():
        return DOGS3_SECONDS, ["The pilot has no times, so the paper's times for Dogs3 set the prices."]
    sizes, times = answers.sizes[timed], np.minimum(times[timed], _LONGEST_TIME * np.median(times[timed]))
    pair, triangle = (
        float(
            np.clip(
                times[sizes == size].mean() if size in sizes else size * (times / sizes).mean(), 0.01, 86_400
            )
        )
        for size in (2, 3)
    )
    return (pair, triangle), []
