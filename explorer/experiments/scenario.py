"""One simulated study, and the papers' settings for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from explorer.core import InputError, check_choice
from explorer.crowd import AnswerModel, Answers, sample_queries, simulate_answers
from explorer.crowd.answer_models import checked_confusions, checked_density
from explorer.crowd.designs import DESIGNS, DOGS3_SECONDS, Design, make_designs, triangle_cost
from explorer.crowd.population import Population, checked_sizes
from explorer.data import Features
from explorer.data.random_streams import random_stream

DENSITIES = ("uniform", "dogs3")
DOGS3 = Population((172, 150, 151))
DOGS3_EDGE_DENSITY = ((0.7577, 0.1866, 0.2043), (0.1866, 0.6117, 0.2487), (0.2043, 0.2487, 0.7391))
DOGS3_TRIANGLE_DENSITY = ((0.7139, 0.1138, 0.1253), (0.1138, 0.6231, 0.1760), (0.1253, 0.1760, 0.7576))
MOST_REVEALED = 0.99
_IDLE_COLUMNS = 4


@dataclass(frozen=True)
class Scenario:
    """The items, the crowd and the budget of a simulated study.

    Parameters
    ----------
    n : the number of items, outliers included.
    k : the number of clusters.
    outliers : the number of items that belong to no cluster.
    imbalance : how much the clusters differ in size. The smallest is (1 - imbalance) times the largest.
    model : how workers answer: "tbm", "cbm" or "one-coin". See `explorer.crowd.AnswerModel`. A model of your own
        is a pair of matrices, for an edge and for a triangle, laid out like those of `confusion_matrix`.
    p, q : the chance of "same" for two items of one cluster, and of different clusters.
    zeta : the chance of a wrong answer, for "one-coin".
    densities : "uniform" uses p and q. "dogs3" uses the cluster sizes and the rates of "same" that the paper
        measured on photos of dogs, in place of n, k, outliers, imbalance, p and q. A symmetric matrix is the
        paper's P_ij, the chance of "same" for each two clusters, in place of p, q and k. With `sizes`, it may
        have a last row and column for the outliers, which otherwise use q.
    r : the budget, as the share of all pairs that it would buy as queries of two items.
    cost : how a triangle is priced against a pair: "entropy" by the information in its answer, "time" by the
        seconds below, or "1.5".
    edge_seconds, triangle_seconds : the time that a worker takes for a pair and for a triangle.
    reveal : how much simulated features show of the clusters, from 0 (there are none) to 0.99. At best they alone
        put reveal + (1 - reveal) / k of the items right.
    sizes : each cluster's exact size, in place of n, k and imbalance. Outliers come on top.

    Examples
    --------
    >>> Scenario(r=0.1).designs["T_B"].count
    4288
    >>> Scenario(sizes=[60, 30], densities=[[0.9, 0.2], [0.2, 0.6]]).n
    90
    """

    n: int = 450
    k: int = 3
    outliers: int = 0
    imbalance: float = 0.0
    model: str | Any = "tbm"
    p: float = 0.7
    q: float = 0.25
    zeta: float = 0.3
    densities: str | Any = "uniform"
    r: float = 0.15
    cost: str = "entropy"
    edge_seconds: float = DOGS3_SECONDS[0]
    triangle_seconds: float = DOGS3_SECONDS[1]
    reveal: float = 0.0
    sizes: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.model, str):
            self._keep(model=checked_confusions(self.model))
        if isinstance(self.densities, str):
            check_choice("The densities", self.densities, DENSITIES)
        else:
            self._keep(densities=checked_density(self.densities))
        if self.sizes is not None:
            sizes = checked_sizes(self.sizes)
            self._keep(sizes=sizes, n=Population(sizes, self.outliers).n, k=len(sizes))
        elif not isinstance(self.densities, str):
            self._keep(k=len(self.densities))
        self._check_densities()
        if not 0 <= self.reveal <= MOST_REVEALED:
            raise InputError(f"reveal must be from 0 to {MOST_REVEALED}, not {self.reveal}.")

    def _keep(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _check_densities(self) -> None:
        if self.densities != "uniform" and not isinstance(self.model, str):
            raise InputError("Your confusion matrices say how every answer falls, so they take no densities.")
        if self.densities == "dogs3" and self.sizes is not None:
            raise InputError(
                "Dogs3 has cluster sizes of its own. Leave out the sizes, or choose other densities."
            )
        if not isinstance(self.densities, str) and len(self.densities) - self.k not in (0, 1):
            raise InputError(
                f"The density matrix has {len(self.densities)} rows, but there are sizes for {self.k} clusters."
            )

    @cached_property
    def population(self) -> Population:
        if self.sizes is not None:
            return Population(tuple(self.sizes), self.outliers)
        return (
            DOGS3
            if self.densities == "dogs3"
            else Population.of(self.n, self.k, self.outliers, self.imbalance)
        )

    @cached_property
    def crowd(self) -> AnswerModel:
        if not isinstance(self.model, str):
            return AnswerModel(confusions=self.model)
        if not isinstance(self.densities, str):
            return AnswerModel(self.model, self.p, self.q, self.zeta, self.densities)
        if self.densities == "dogs3" and self.model != "one-coin":
            return _dogs3_crowd(self.model)
        return AnswerModel(self.model, self.p, self.q, self.zeta)

    @cached_property
    def truth(self) -> np.ndarray:
        return self.population.labels()

    @cached_property
    def triangle_cost(self) -> float:
        return triangle_cost(
            self.crowd, self.population, self.cost, (self.edge_seconds, self.triangle_seconds)
        )

    @cached_property
    def designs(self) -> dict[str, Design]:
        return make_designs(self.crowd, self.population, self.r, self.triangle_cost)

    def features(self, seed: int = 0) -> Features | None:
        """Simulate the items' features.

        Parameters
        ----------
        seed : fixes the random draws.

        Returns
        -------
        The features in the order of `truth`, or None if they reveal nothing.
        """
        return simulate_features(self.population, self.reveal, seed) if self.reveal else None

    def simulate(self, design: str, seed: int = 0) -> Answers:
        """Draw random queries and let the crowd answer them.

        Parameters
        ----------
        design : "E" for pairs, "T_E" for triangles that reveal as many pairs, or "T_B" for triangles that cost
            as much.
        seed : fixes the random draws.

        Returns
        -------
        The answers, with the items in the order of `truth`.
        """
        chosen = self.designs[check_choice("The design", design, DESIGNS)]
        queries = _recent_queries(self.population.n, chosen.size, chosen.count, seed)
        return simulate_answers(self.truth, queries, self.crowd, seed)


def replaced_settings(study: Any) -> set[str]:
    """The settings that have no effect beside the exact sizes or matrices of a scenario, or of a model of one."""
    replaced = set() if study.sizes is None else {"n", "k", "imbalance"}
    if not isinstance(study.model, str):
        replaced |= {"p", "q", "zeta"}
    if not isinstance(study.densities, str):
        outliers_use_q = study.outliers and len(study.densities) == len(study.sizes or study.densities)
        replaced |= {"p", "k"} if outliers_use_q else {"p", "q", "k"}
    return replaced


@lru_cache(maxsize=len(DESIGNS))
def _recent_queries(n: int, size: int, count: int, seed: int) -> np.ndarray:
    """A change of the crowd asks the same questions again."""
    return sample_queries(n, size, count, seed)


@cache
def _dogs3_crowd(model: str) -> AnswerModel:
    return AnswerModel(model, density=DOGS3_EDGE_DENSITY).with_observed_triangle_density(
        DOGS3_TRIANGLE_DENSITY, DOGS3
    )


def separation(k: int, reveal: float) -> float:
    """Each cloud's distance from the origin, at which the nearest centre is right for reveal + (1 − reveal) / k."""
    points, weights = np.polynomial.hermite_e.hermegauss(61)

    def excess(distance: float) -> float:
        right = np.average(ndtr(points + distance) ** (k - 1), weights=weights)
        return float(right - reveal - (1 - reveal) / k)

    return float(brentq(excess, -1, 12)) if k > 1 else 0.0


@lru_cache(maxsize=8)
def simulate_features(population: Population, reveal: float, seed: int) -> Features:
    """Each cluster lies along an axis of its own, and outliers anywhere on the others."""
    truth, k = population.labels(), population.k
    points = random_stream(seed, "features").normal(size=(len(truth), k + _IDLE_COLUMNS))
    members, distance = np.flatnonzero(truth >= 0), separation(k, reveal)
    points[members, truth[members]] += distance
    points[truth < 0, k:] *= 1 + distance / 2
    return Features(points)
