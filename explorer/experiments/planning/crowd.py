"""What is known of a crowd's quality, and how well it is known."""

import math
from dataclasses import dataclass, replace
from numbers import Real

from explorer.core import InputError, Progress, check_probability, no_progress
from explorer.crowd.designs import DOGS3_SECONDS
from explorer.data.answers import Answers

USUAL_MISLEADING, USUAL_SPREAD, USUALLY_VARIED = 0.05, 0.8, 0.8
"""Where items vary: the share that misleads everyone, and the spread of log signal. Then, how often they vary."""

REAL_TRIANGLES = 0.75
"""What real triangles were worth, relative to CBM with the p and q of the same crowd's pairs."""

_USUAL_ERRORS = 0.4  # 1 - p + q; a crowd that errs less leaves less room for misleading items
_CREDIT = "from the answers of Chen and Vinayak (WWW 2025)"


@dataclass(frozen=True)
class Crowd:
    """Make one with `guess` or `from_pilot`, or take one of `CROWD_PRESETS`.

    Parameters
    ----------
    p, q : how often an attentive worker calls two items the same, inside and between clusters.
    random_share : the share of workers who click at random.
    pair_seconds, triangle_seconds : the mean time for a query.
    informative : False if a pilot showed too little structure to measure the crowd.
    gains : what a pair and a triangle are worth, relative to the conditional block model with these p and q.
    doubts : the standard deviations of the gains' logarithms.
    varied : the chance that items differ within their clusters, as real ones do.
    misleading, spread : if so, the median share that misleads every worker, and the spread of the rest's log signal.
    varied_triangles : if so, a further factor on a triangle's gain.
    clusters : each cluster's share of the items and relative signal; empty if all are alike.
    merged : the share of items in clusters that a pilot could not tell apart, and the chance that this lasts.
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
        """A crowd whose p and q are about right. Items vary as real ones do, unless they are `ideal`."""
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
    def from_pilot(cls, answers: Answers, k: int, seed: int = 0, progress: Progress = no_progress) -> "Crowd":
        """Measure the crowd on a pilot's answers, without truth. The pilot may cover only some of the items."""
        from explorer.experiments.planning.pilot import measure  # it builds on this module

        return measure(answers, k, seed, progress)


def misleading_share(p: float, q: float) -> float:
    return USUAL_MISLEADING * min(1.0, (1 - p + q) / _USUAL_ERRORS)


def _preset(
    about: str, p: float, q: float, clickers: float, seconds: tuple[float, float], gains: tuple[float, float]
) -> Crowd:
    note = f"Measured on {about}, {_CREDIT}. Your items and workers may be easier or harder."
    doubt = math.log(1.35)
    return Crowd(p, q, clickers, *seconds, notes=(note,), gains=gains, doubts=(doubt, doubt), varied=1.0)


# `python -m benchmarks.forecast presets` prints these figures.
CROWD_PRESETS: dict[str, Crowd] = {
    "dogs3": _preset("photos of three dog breeds", 0.69, 0.22, 0.13, (5.0, 6.9), (1.19, 0.66)),
    "birds5": _preset("photos of five bird species and outliers", 0.5, 0.04, 0.06, (6.4, 9.9), (1.14, 1.13)),
}
