"""A crowd's quality from the likelihood method's fit to a pilot, without truth."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from explorer.core import InputError, Progress, check_seed, check_whole, counted, no_progress
from explorer.crowd import Clustering, cluster
from explorer.crowd.answer_models import EDGES
from explorer.crowd.designs import DOGS3_SECONDS
from explorer.crowd.likelihood.factors import Factors, Form
from explorer.crowd.likelihood.positions import dispersion
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.likelihood.search import Search
from explorer.data.answers import Answers, QuestionKind
from explorer.data.features import Features
from explorer.experiments.planning.crowd import (
    CROWD_PRESETS,
    REAL_TRIANGLES,
    USUALLY_VARIED,
    Crowd,
    misleading_share,
)
from explorer.experiments.planning.evolution import SHOWINGS, Behaviour, error_curve

_CLEAR_EVIDENCE = 20.0  # nats over one cluster
_LEAST_LOG_SD, _OTHER_SIZE_LOG_SD, _UNMEASURED_LOG_SD = 0.1, 0.35, 0.9
_DISPERSION_PER_PAIR = 0.004  # in the real sets, for each revealed pair an item
_BEST_UNSEEN = 1.5  # the median gain over the default crowd, where a pilot is too sparse to say anything
_DENSER = 4  # a suggested pilot's density, relative to that at which clusters begin to show
_LONGEST_TIME = 20  # times the median; beyond that the worker was away


def measure_crowd(
    answers: Answers, k: int, seed: int, progress: Progress, features: Features | None = None
) -> Crowd:
    check_whole("K", k, 2)
    check_seed(seed)
    if not len(answers):
        raise InputError("The pilot has no answers.")
    answers = answers.take(~answers.is_kind(QuestionKind.ODD_ONE_OUT, QuestionKind.NEARER)).only_asked()
    if not len(answers):
        raise InputError('The pilot has only forced choices, which do not show how often people say "same".')
    seconds, notes = _seconds(answers)
    joint = None if features is None else cluster(answers, k, features=features, seed=seed, progress=progress)
    fit, feature_error = _with_features(answers, joint) or (
        Search(answers, k, False, seed, progress).best(),
        None,
    )
    notes += [joint.guide.verdict] if joint and joint.guide else []
    evidence = fit.evidence - Search(answers, 1, False, seed, no_progress).best().evidence
    found = len(np.unique(fit.beliefs.argmax(axis=0)))
    about = f"{counted(len(answers), 'answer')} about {counted(answers.n_items, 'item')}"
    if found < 2 or evidence < _CLEAR_EVIDENCE:
        return _unmeasured(answers, k, seconds, about, notes)

    measured = {form.size: _behaviour(fit, form) for form in fit.factors.forms}
    attentive = fit.model.kinds[:, 0] > 0
    p, q = _densities(measured[min(measured)], attentive, k)
    random_share = float(np.clip(fit.kind_shares[~attentive].sum(), 0, 0.99))
    gains = {
        size: behaviour.worth(k) / Behaviour.of(size, p, q, random_share).worth(k)
        for size, behaviour in measured.items()
    }
    log_sds = []
    for size, name in ((2, "pairs"), (3, "triangles")):
        share = np.mean(answers.sizes == 3) if size == 3 else np.mean(answers.sizes != 3)
        log_sd = math.sqrt(_LEAST_LOG_SD**2 + 3 / evidence + 0.5 / max(fit.factors.n_workers, 25))
        if share < 0.2:
            gains[size] = gains[2] * REAL_TRIANGLES if size == 3 else min(gains[3], 1.0)
            log_sd = math.hypot(log_sd, _OTHER_SIZE_LOG_SD)
            notes.append(f"The pilot has few or no {name}, so their forecast is inferred and less sure.")
        log_sds.append(log_sd)
    if answers.sizes.max() > 3:
        notes.append("Groups of more than three items were read as pairs.")
    pilot_weight = float(evidence / (evidence + 2 * answers.n_items))
    if found < k:
        notes.append(
            f"The pilot tells apart only {found} of {k} clusters; more answers may not find the rest."
        )
    summary = f"Measured on {about}, without truth: p = {p:.2f}, q = {q:.2f}, and {random_share:.0%} random clickers."
    return Crowd(
        p,
        q,
        random_share,
        *seconds,
        notes=(summary, *notes),
        gains=(gains[2], gains[3]),
        doubts=(log_sds[0], log_sds[1]),
        varied=_chance_varied(answers, fit),
        misleading=misleading_share(p, q),
        clusters=_clusters(fit, pilot_weight) if found == fit.k == k else (),
        merged=((k - found) / k, pilot_weight),
        feature_error=feature_error,
    )


def _with_features(answers: Answers, joint: Clustering | None) -> tuple[Fit, float] | None:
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


def _behaviour(fit: Fit, form: Form) -> Behaviour:
    """The fitted chances of each answer, averaged over the clusters that make up each true grouping."""
    shares, size = fit.sizes / fit.sizes.sum(), form.size
    weights = fit.truths.chances(np.tile(shares[:, None], (size, 1, 1)))[:, 0] + 1e-12
    inside = fit.truths.cell_is_inside[fit.truths.cells(size)]
    of_truth = (inside == EDGES[size][:, None]).all(axis=2) * weights
    table = np.einsum("ygc,tc->gty", fit.model.tables()[form].astype(float), of_truth)
    if not of_truth[-1].any():  # two clusters make no triangle of three
        table[:, -1] = table[:, 1:-1].mean(axis=1)
    return Behaviour(size, fit.kind_shares / fit.kind_shares.sum(), table / table.sum(axis=2, keepdims=True))


def _densities(behaviour: Behaviour, attentive: np.ndarray, k: int) -> tuple[float, float]:
    """The p and q whose answers are most like the attentive workers'."""
    table = np.tensordot(behaviour.shares * attentive, behaviour.table, 1)
    truths = np.array([1, k - 1] if behaviour.size == 2 else [1, k - 1, k - 1, k - 1, (k - 1) * (k - 2)])

    def loss(odds: np.ndarray) -> float:
        chances = Behaviour.of(behaviour.size, expit(odds[0]), expit(odds[1]), 0).table[0]
        return float(-truths @ (table * np.log(chances)).sum(axis=1) / truths.sum())

    p, q = expit(minimize(loss, [1.0, -1.0], method="Nelder-Mead").x).tolist()
    return max(p, q), q


def _clusters(fit: Fit, pilot_weight: float) -> tuple[tuple[float, float], ...]:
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


def _chance_varied(answers: Answers, fit: Fit) -> float:
    """Whether the residuals look more like the real sets' or like those of interchangeable items."""
    excess, noise = dispersion(answers, fit) - 1, math.sqrt(2 / (answers.n_items * fit.k) + 0.05**2)
    usual = _DISPERSION_PER_PAIR * float(answers.sizes @ (answers.sizes - 1)) / answers.n_items
    wide = math.hypot(noise, usual / 2)
    support = (max(excess, 0) / noise) ** 2 / 2 - (min(max(excess, 0) - usual, 0) / wide) ** 2 / 2
    return float(expit(math.log(USUALLY_VARIED / (1 - USUALLY_VARIED) * noise / wide) + support))


def _seconds(answers: Answers) -> tuple[tuple[float, float], list[str]]:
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


def _unmeasured(
    answers: Answers, k: int, seconds: tuple[float, float], about: str, notes: list[str]
) -> Crowd:
    """The default crowd, made no better than one whose structure this pilot would have missed."""
    usual = next(iter(CROWD_PRESETS.values()))
    visible = {}
    for size in (2, 3):
        behaviour = Behaviour.of(size, usual.p, usual.q, usual.random_share)
        curve = error_curve(behaviour, k, np.ones(1), np.ones(1))
        visible[size] = SHOWINGS[np.argmax(curve < 0.4 * (1 - 1 / k))]
    # How far the pilot went towards the density at which the usual crowd's clusters show.
    sizes = answers.sizes
    reached = (
        2 * np.sum(sizes == 2) / visible[2] + np.sum((sizes * (sizes - 1) / 2)[sizes > 2]) / visible[3]
    ) / answers.n_items
    gain = min(_BEST_UNSEEN, 1 / float(reached))
    items = min(max(answers.n_items // 4, 20 * k), 40 * k)
    count = 10 * math.ceil(items * _DENSER * visible[3] / min(gain, 1) / 3 / 10)
    advice = (
        f"{about.capitalize()} show no clear clusters. Try a denser pilot: about {count:,} triangles on "
        f"{items:,} items picked at random, so that each is shown {round(3 * count / items):,} times. If that shows "
        "none either, this crowd may not see your clusters."
    )
    return replace(
        usual,
        pair_seconds=seconds[0],
        triangle_seconds=seconds[1],
        informative=False,
        notes=(advice, *notes),
        gains=(gain, gain),
        doubts=(_UNMEASURED_LOG_SD, _UNMEASURED_LOG_SD),
        varied=USUALLY_VARIED,
    )
