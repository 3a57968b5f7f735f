"""The best fit of a few large clusters: a ladder of starts, then merges and splits while the score rises."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from explorer.core import Progress
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.positions import dispersion
from explorer.crowd.likelihood.propagation import MANY_FACTORS, Fit
from explorer.crowd.likelihood.starts import SpectralStarts, softened
from explorer.data.answers import Answers

CLEAR_GAIN = 4.0
"""The nats that one more cluster, or a whole explanation, must gain to count."""

_STEPS = 10  # of belief propagation, for one trial
_VARIATION_PRICE = 1.6
_MOST_BELIEFS = 60_000_000
_FEW_FACTORS, _UNSURE = 1_000, 0.85


class Search:
    """`k` is the most clusters, outliers aside, or None to find their number."""

    def __init__(self, answers: Answers, k: int | None, outliers: bool, seed: int, progress: Progress) -> None:
        self._answers, self._k, self._outliers, self._progress = answers, k, outliers, progress
        self._factors, self._starts = Factors(answers), SpectralStarts(answers, seed)
        self._large = self._factors.n_factors > MANY_FACTORS
        # Without K: a cluster must be larger than √n / 2, and an item must have met one of its own kind.
        most = k or min(2 * math.sqrt(answers.n_items), self._starts.partners)
        self._most = max(1, int(min(most, answers.n_items, _MOST_BELIEFS / self._factors.n_slots)))
        self._steps, self._price = 0, CLEAR_GAIN
        self.rivals: dict[int, tuple[Fit, float]] = {}

    def best(self) -> Fit:
        best = (self._climb() if self._k is None else self.start(self._most)).run(2 * _STEPS, self._tick)
        if self._k and (self._factors.n_factors < _FEW_FACTORS or best.beliefs.max(axis=0).mean() < _UNSURE):
            # Few or weak answers cannot overrule the K that was asked for.
            self._price = -2 * CLEAR_GAIN
        for _ in range(0 if self._large and self._k else 2 * self._most):
            needed = self._score(best) + CLEAR_GAIN / 2
            trials = (self._trial(beliefs, best) for beliefs in self._moves(best))
            if (better := next((fit for fit in trials if self._score(fit) > needed), None)) is None:
                break
            best = better.run(_STEPS, self._tick)
        if best.k > 1 and not self._large:
            best = max(best, self._trial(np.ones((1, self._factors.n)), best), key=self._score)
        return best.run(2 * _STEPS, self._tick)

    def start(self, k: int, like: Fit | None = None) -> Fit:
        """A short fit from the spectrum's `k` clusters."""
        return self._trial(self._with_outliers(softened(self._starts.labels(k), k)), like)

    def _climb(self) -> Fit:
        """Try K = 2, 3, 4, 6, 9, … until two in a row do worse. Too few clusters can explain next to nothing."""
        if self._large:
            return self.start(min(self._starts.count(self._most), self._most))
        best = self.start(min(2, self._most))
        k, top, worse = 2, self._score(best), 0
        while k < self._most and worse < 2:
            k = min(k * 3 // 2, self._most)
            fit = self.start(k, best)
            score = self._score(fit)
            best, top, worse = (fit, score, 0) if score > top else (best, top, worse + 1)
        return best

    def _tick(self) -> None:
        self._steps += 1
        self._progress(self._steps / (self._steps + 10 * _STEPS), "Fitting clusters and workers")

    def _trial(self, beliefs: np.ndarray, like: Fit | None) -> Fit:
        fit = Fit(self._factors, beliefs, self._outliers and len(beliefs) > 1, like).run(_STEPS, self._tick)
        close_call = like is not None and abs(fit.evidence - like.evidence) < 3 * CLEAR_GAIN
        return fit.run(2 * _STEPS if close_call else 0, self._tick)

    def _score(self, fit: Fit) -> float:
        """The evidence, less the price of the clusters. The best fit of each size is kept in `rivals`."""
        used = len(np.unique(fit.beliefs.argmax(axis=0)))
        if self._large:
            return fit.evidence - self._price * used
        evidence = fit.evidence - self._gain_from_variation(fit)
        if used not in self.rivals or evidence > self.rivals[used][1]:
            self.rivals[used] = fit, evidence
        return evidence - self._price * used

    def _gain_from_variation(self, fit: Fit) -> float:
        """Where items vary within a cluster, any cut gains some evidence, and leaves halves that are much alike."""
        beliefs, pairs = fit.beliefs[np.unique(fit.beliefs.argmax(axis=0))], self._answers.pairs()
        if len(beliefs) == 1:
            return 0.0
        one, other = beliefs[:, pairs.first], beliefs[:, pairs.second]
        same, asked = (one * pairs.same) @ other.T, one @ other.T
        density = (same + same.T + pairs.same.mean() + 1e-9) / (asked + asked.T + 1)
        likeness = np.triu(2 * density / np.add.outer(density.diagonal(), density.diagonal()), 1).clip(max=1)
        variation = math.log(max(dispersion(self._answers, fit), 1))
        import os
        return float((float(os.environ.get("CK",1.6)) if self._k else _VARIATION_PRICE) * self._factors.n * variation * np.sum(likeness**4))

    def _with_outliers(self, beliefs: np.ndarray) -> np.ndarray:
        return np.vstack([beliefs, self._starts.misfits(beliefs)]) if self._outliers else beliefs

    def _moves(self, fit: Fit) -> Iterator[np.ndarray]:
        """Starting beliefs with a cluster less, a cluster more, or, at the most clusters, both."""
        beliefs, real = fit.beliefs, fit.k - fit.outliers
        if self._large:
            yield from self._starts.splits(beliefs, real, int(real < self._most), clear=True)
            return
        merged = self._starts.merged(fit) if real > 1 else None
        if merged is not None:
            yield merged
        if fit.k == 1 and self._outliers:
            beliefs = self._with_outliers(beliefs)
        if real < self._most:
            yield from self._starts.splits(beliefs, real, 2)
            yield np.vstack([self._starts.misfits(beliefs), beliefs])
        elif merged is not None:
            yield from self._starts.splits(merged, real - 1, 2, unlike=fit.beliefs)
