"""What is known of a crowd's quality, and how well it is known."""

import math
from dataclasses import dataclass, replace
from numbers import Real

from explorer.core import InputError, Progress, check_probability, no_progress
from explorer.crowd.designs import DOGS3_SECONDS
from explorer.data.answers import Answers
from explorer.data.features import Features

USUAL_MISLEADING, USUAL_SPREAD, USUALLY_VARIED = 0.05, 0.8, 0.8
"""Where items vary: the share that misleads everyone, and the spread of log signal. Then, how often they vary."""

REAL_TRIANGLES = 0.75
"""What real triangles were worth, relative to CBM with the p and q of the same crowd's pairs."""

_USUAL_ERRORS = 0.4  # 1 - p + q; a crowd that errs less leaves less room for misleading items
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
        answers: Answers,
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
        A crowd to give to `plan`. If the pilot shows no clear clusters, its `informative` is False and its
        `notes` suggest a better pilot.
        """
        from explorer.experiments.planning.pilot import measure_crowd  # it builds on this module

        return measure_crowd(answers, k, seed, progress, features)


def misleading_share(p: float, q: float) -> float:
    return USUAL_MISLEADING * min(1.0, (1 - p + q) / _USUAL_ERRORS)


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
