"""Many possible outcomes of one design: the crowd's quality, the items' difficulty and sampling noise are all drawn."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import entr, expit, logit
from scipy.stats import binom

from explorer.crowd.sampling import random_stream
from explorer.experiments.planning.crowd import Crowd
from explorer.experiments.planning.evolution import SHOWINGS, Behaviour, error_curve, normal_points

_DRAWS = 1_000
_RUN_LOG_SD = 1.0  # the spread of log signal between runs, times √(items a cluster)
_MISLEADING_LOG_SD, _REPEAT_CORRELATION = 0.6, 0.1
_NO_STRUCTURE = 0.1  # the chance that a pilot showed no structure because there is none
_FEATURE_DOUBT = 0.5 * normal_points(5)  # in the log-odds of the features' own error
_QUANTILES = (0.5, 0.05, 0.95)


@dataclass(frozen=True)
class ErrorQuantiles:
    """The median and the 90% interval of the share misplaced, and the same of VI."""

    misplaced: float
    misplaced_low: float
    misplaced_high: float
    vi: float
    vi_low: float
    vi_high: float


class Forecast:
    """For random queries of one size. Each draw keeps its random numbers at every budget, so the curves are smooth."""

    def __init__(self, crowd: Crowd, n: int, k: int, size: int, seed: int = 0) -> None:
        self._n, self._k, self._size = n, k, size
        rng = random_stream(seed, "forecast")
        quality, floor = (rng.permutation(normal_points(_DRAWS)) for _ in range(2))
        varied, merged, no_structure, self._sampling_quantile, self._scatter_quantile = (
            (rng.permutation(_DRAWS) + 0.5) / _DRAWS for _ in range(5)
        )
        self._varied = varied < crowd.varied
        log_sd = math.hypot(crowd.doubts[size - 2], _RUN_LOG_SD * math.sqrt(k / n))
        self._gain = crowd.gains[size - 2] * np.exp(log_sd * quality)
        if size == 3:
            self._gain[self._varied] *= crowd.varied_triangles
        if not crowd.informative:
            self._gain[no_structure < _NO_STRUCTURE] = 1e-12
        self._floor = np.where(self._varied, crowd.misleading * np.exp(_MISLEADING_LOG_SD * floor), 0.0)
        self._floor += np.where(merged < crowd.merged[1], crowd.merged[0], 0.0)

        behaviour = Behaviour.of(size, crowd.p, crowd.q, crowd.random_share)
        shares, relative_signal = np.array(crowd.clusters or [(1.0, 1.0)]).T
        items = np.exp(crowd.spread * normal_points(7))
        varied_signal = np.outer(relative_signal, items / items.mean()).ravel()
        self._feature_level = rng.integers(len(_FEATURE_DOUBT), size=_DRAWS) * (
            crowd.feature_error is not None
        )
        errors: list[float | None] = [None]
        if crowd.feature_error is not None:
            errors = expit(logit(crowd.feature_error) + _FEATURE_DOUBT).tolist()
            self._floor = np.minimum(self._floor, np.array(errors)[self._feature_level])
        self._curves = [
            (
                error_curve(behaviour, k, shares, relative_signal, error),
                error_curve(behaviour, k, np.repeat(shares / 7, 7), varied_signal, error),
            )
            for error in errors
        ]
        # Even a clustering that knows nothing is matched to the classes in the best way.
        self._chance_error = 1 - max(1 / k, shares.max() if crowd.clusters else 0)
        self._matching_gain = min(math.sqrt(2 * math.log(k) / n), self._chance_error / 2)

    def shares(self, queries: float) -> np.ndarray:
        """Each draw's expected share misplaced."""
        repeats = max(queries * math.comb(self._size, 2) / math.comb(self._n, 2) - 1, 0)
        showings = self._gain * max(queries, 1e-9) * self._size / self._n
        at = np.log(showings / np.where(self._varied, 1 + _REPEAT_CORRELATION * repeats, 1))
        by_level = np.array(
            [[np.interp(at, np.log(SHOWINGS), curve) for curve in both] for both in self._curves]
        )
        error = by_level[self._feature_level, self._varied * 1, np.arange(_DRAWS)]
        error += np.minimum(self._floor, self._chance_error) * np.maximum(1 - error / self._chance_error, 0)
        return np.minimum(error, self._chance_error - self._scatter_quantile * self._matching_gain)

    def misplaced(self, queries: float) -> np.ndarray:
        """Each draw's share misplaced, with the sampling noise of a finite number of items."""
        shares = np.maximum(self.shares(queries), 1e-12)
        return np.minimum(binom.ppf(self._sampling_quantile, self._n, shares) / self._n, 1 - 1 / self._k)

    def at(self, queries: float) -> ErrorQuantiles:
        error, k = self.misplaced(queries), self._k
        # Misplaced items go anywhere if items are alike, but mostly to one neighbour if they vary.
        scatter = np.where(self._varied, self._scatter_quantile, 1 - 0.3 * self._scatter_quantile)
        vi = 2 * (entr(error) + entr(1 - error) + error * math.log(k - 1) * scatter)
        vi *= np.where(self._varied, 0.75 + 0.2 * self._scatter_quantile, 1)
        # With next to no signal the method may give one cluster.
        vi = np.where((error > 0.85 * self._chance_error) & (self._scatter_quantile < 0.3), math.log(k), vi)
        return ErrorQuantiles(*np.quantile(error, _QUANTILES).tolist(), *np.quantile(vi, _QUANTILES).tolist())
