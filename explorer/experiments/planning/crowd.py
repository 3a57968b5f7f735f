"""What is known of a crowd's quality, and how well it is known."""

import math
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np

from explorer.core import (
    InputError,
    Progress,
    check_probability,
    check_seed,
    check_whole,
    counted,
    no_progress,
)
from explorer.crowd import cluster
from explorer.crowd.designs import DOGS3_SECONDS
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.likelihood.search import CLEAR_GAIN, Search
from explorer.data.answers import Answers
from explorer.data.features import Features
from explorer.experiments.planning.evolution import SHOWINGS, Behaviour, error_curve
from explorer.experiments.planning.pilot import (
    chance_varied,
    cluster_signals,
    densities,
    fit_with_features,
    fitted_behaviour,
    mean_seconds,
)
from explorer.inputs import AnswersLike, as_answers

USUAL_MISLEADING, USUAL_SPREAD, USUALLY_VARIED = 0.05, 0.8, 0.8
"""Where items vary: the share that misleads everyone, and the spread of log signal. Then, how often they vary."""

REAL_TRIANGLES = 0.75
"""What real triangles were worth, relative to CBM with the p and q of the same crowd's pairs."""

_USUAL_ERRORS = 0.4  # 1 - p + q; a crowd that errs less leaves less room for misleading items
_CLEAR_EVIDENCE = 20.0  # nats over one cluster
_LEAST_LOG_SD, _OTHER_SIZE_LOG_SD, _UNMEASURED_LOG_SD = 0.1, 0.35, 0.9
_BEST_UNSEEN = 1.5  # the median gain over the default crowd, where a pilot is too sparse to say anything
_DENSER = 4  # a suggested pilot's density, relative to that at which clusters begin to show
_CREDIT = "from the answers of Chen and Vinayak (WWW 2025)"


@dataclass(frozen=True)
class Crowd:
    """How good and how fast the workers are, and how well that is known.

    Make one with `guess` or `from_pilot`, or take one of `CROWD_PRESETS`. Below, "signal" is how much an answer
    tells about an item's cluster.

    Parameters
    ----------
    p, q : how often an attentive worker says "same" for two items of one cluster, and of different clusters.
    random_share : the share of workers who click at random.
    pair_seconds, triangle_seconds : the mean time for a query.
    informative : False if a pilot showed too little structure to measure the crowd.
    notes : sentences on where these numbers come from, to show beside a forecast.
    gains : the signal of a pair and of a triangle, relative to the conditional block model with these p and q.
    doubts : how uncertain the two gains are, as the standard deviations of their logarithms.
    varied : the chance that the items of a cluster differ in difficulty, as real ones do.
    misleading : if they do, the median share of items that mislead every worker.
    spread : if they do, the standard deviation of the other items' log signal.
    varied_triangles : if they do, a further factor on a triangle's gain.
    clusters : for each cluster, its share of the items and its relative signal; empty if all are alike.
    merged : the share of items in clusters that a pilot could not tell apart, and the chance that more answers
        will not either.
    feature_error : the share of items that their features alone would misplace, if a pilot measured it.
    pilot : answers about the study's own items, which a plan need not buy again.
    """

    p: float
    q: float
    random_share: float = 0.0
    pair_seconds: float = DOGS3_SECONDS[0]
    triangle_seconds: float = DOGS3_SECONDS[1]
    informative: bool = True
    notes: tuple[str, ...] = ()
    gains: tuple[float, float] = (1.0, 1.0)
    doubts: tuple[float, float] = (0.15, 0.2)
    varied: float = USUALLY_VARIED
    misleading: float = USUAL_MISLEADING
    spread: float = USUAL_SPREAD
    varied_triangles: float = 1.0
    clusters: tuple[tuple[float, float], ...] = ()
    merged: tuple[float, float] = (0.0, 0.0)
    feature_error: float | None = None
    pilot: Answers | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name in ("p", "q", "varied", "misleading"):
            check_probability(name, getattr(self, name))
        check_probability("The share of random clickers", self.random_share)
        if self.p < self.q:
            raise InputError(
                f"p ({self.p:g}) must be at least q ({self.q:g}): items of one cluster look more alike, not less."
            )
        for name, seconds in (("pair", self.pair_seconds), ("triangle", self.triangle_seconds)):
            if not isinstance(seconds, Real) or not 0.01 <= seconds <= 86_400:
                raise InputError(f"The seconds for a {name} must be from 0.01 to 86,400, not {seconds}.")

    def seconds(self, size: int) -> float:
        """Look up the time that a query takes.

        Parameters
        ----------
        size : the number of items in it, 2 or 3.

        Returns
        -------
        The mean time in seconds.
        """
        return self.pair_seconds if size == 2 else self.triangle_seconds

    @classmethod
    def guess(
        cls,
        p: float,
        q: float,
        random_share: float = 0.1,
        *,
        pair_seconds: float = DOGS3_SECONDS[0],
        triangle_seconds: float = DOGS3_SECONDS[1],
        ideal: bool = False,
    ) -> "Crowd":
        """Describe a crowd that has not been measured. Forecasts hold only if p and q are about right.

        Parameters
        ----------
        p, q : how often an attentive worker says "same" for two items of one cluster, and of different clusters.
        random_share : the share of workers who click at random.
        pair_seconds, triangle_seconds : the mean time for a query.
        ideal : True assumes that all items are equally clear, as in a simulation. Real ones are not.

        Returns
        -------
        A crowd to give to `plan`.
        """
        crowd = cls(p, q, random_share, pair_seconds, triangle_seconds)
        if ideal:
            return replace(crowd, varied=0.0, notes=("Items are taken to be alike within each cluster.",))
        note = (
            "p and q are guesses, and the intervals hold only if they are about right. A pilot measures them."
        )
        return replace(
            crowd,
            varied_triangles=REAL_TRIANGLES,
            doubts=(0.15, 0.3),
            misleading=misleading_share(p, q),
            notes=(note,),
        )

    @classmethod
    def from_pilot(
        cls,
        answers: AnswersLike,
        k: int,
        seed: int = 0,
        progress: Progress = no_progress,
        *,
        features: Features | None = None,
    ) -> "Crowd":
        """Measure a crowd on the answers of a small first study. No truth is needed.

        Parameters
        ----------
        answers : the pilot's answers. They may cover only some of the items, picked at random.
        k : the number of clusters that you expect, at least 2.
        seed : fixes the random draws.
        progress : called now and then with the share done and a message.
        features : those of the items. Forecasts then allow for what they save.

        Returns
        -------
        A crowd to give to `plan`, which counts the pilot's answers as bought. If the pilot shows no clear clusters,
        its `informative` is False and its `notes` suggest a better pilot.
        """
        answers = as_answers(answers)
        return replace(_measured(answers, k, seed, progress, features), pilot=answers)


def misleading_share(p: float, q: float) -> float:
    return USUAL_MISLEADING * min(1.0, (1 - p + q) / _USUAL_ERRORS)


def _told_apart(answers: Answers, k: int, seed: int, progress: Progress) -> Fit:
    """A fit keeps a cluster that was asked for on the benefit of the doubt, which a forecast must not give."""
    fit = Search(answers, k, False, seed, progress).best()
    if fit.k == k > 2:
        fewer = Search(answers, k - 1, False, seed, no_progress).best()
        return max(fit, fewer, key=lambda each: each.evidence - CLEAR_GAIN * each.k)
    return fit


def _measured(
    answers: Answers, k: int, seed: int, progress: Progress, features: Features | None = None
) -> Crowd:
    check_whole("K", k, 2)
    check_seed(seed)
    if not len(answers):
        raise InputError("The pilot has no answers.")
    answers = answers.take(~answers.is_forced).only_asked()
    if not len(answers):
        raise InputError('The pilot has only forced choices, which do not show how often people say "same".')
    seconds, notes = mean_seconds(answers)
    joint = None if features is None else cluster(answers, k, features=features, seed=seed, progress=progress)
    fit, feature_error = fit_with_features(answers, joint) or (_told_apart(answers, k, seed, progress), None)
    notes += [joint.guide.verdict] if joint and joint.guide else []
    evidence = fit.evidence - Search(answers, 1, False, seed, no_progress).best().evidence
    found = len(np.unique(fit.beliefs.argmax(axis=0)))
    about = f"{counted(len(answers), 'answer')} about {counted(answers.n_items, 'item')}"
    if found < 2 or evidence < _CLEAR_EVIDENCE:
        return _unmeasured(answers, k, seconds, about, notes)

    measured = {form.size: fitted_behaviour(fit, form) for form in fit.factors.forms}
    attentive = fit.model.kinds[:, 0] > 0
    p, q = densities(measured[min(measured)], attentive, k)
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
        varied=chance_varied(answers, fit, USUALLY_VARIED),
        misleading=misleading_share(p, q),
        clusters=cluster_signals(fit, pilot_weight) if found == fit.k == k else (),
        merged=((k - found) / k, pilot_weight),
        feature_error=feature_error,
    )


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


def _preset(
    about: str, p: float, q: float, clickers: float, seconds: tuple[float, float], gains: tuple[float, float]
) -> Crowd:
    note = f"Measured on {about}, {_CREDIT}. Your items and workers may be easier or harder."
    log_sd = math.log(1.35)
    return Crowd(p, q, clickers, *seconds, notes=(note,), gains=gains, doubts=(log_sd, log_sd), varied=1.0)


# `python -m benchmarks.forecast presets` prints these figures.
CROWD_PRESETS: dict[str, Crowd] = {
    "dogs3": _preset("photos of three dog breeds", 0.69, 0.22, 0.13, (5.0, 6.9), (1.19, 0.66)),
    "birds5": _preset("photos of five bird species and outliers", 0.5, 0.04, 0.06, (6.4, 9.9), (1.14, 1.13)),
}
