"""The best fit of a few large clusters: a ladder of starts, then merges and splits while the score rises."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.core import Progress
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.positions import dispersion
from explorer.crowd.likelihood.propagation import MANY_FACTORS, Fit
from explorer.crowd.likelihood.starts import SpectralStarts, softened
from explorer.crowd.trust import ALIKE
from explorer.data.answers import Answers

CLEAR_GAIN = 4.0
"""The nats that one more cluster, or a whole explanation, must gain to count."""

_STEPS = 10  # of belief propagation, for one trial
_VARIATION_PRICE, _GAIN_OF_ANY_CUT = 1.3, 0.25
_MOST_BELIEFS = 60_000_000
_FEW_FACTORS, _UNSURE = 1_000, 0.85


@dataclass(frozen=True, eq=False)
class Rival:
    """A fit with what it is judged by: the clusters `used`, and how far they look like cuts through varied items."""

    fit: Fit
    used: int
    evidence: float
    variation: float = 0.0
    likeness: float = 0.0

    @classmethod
    def of(cls, answers: Answers, fit: Fit) -> "Rival":
        beliefs = fit.beliefs[np.unique(fit.beliefs.argmax(axis=0))]
        if len(beliefs) == 1 or fit.factors.n_factors > MANY_FACTORS:
            return cls(fit, len(beliefs), fit.evidence)
        pairs = answers.pairs()
        one, other = beliefs[:, pairs.first], beliefs[:, pairs.second]
        same, asked = (one * pairs.same) @ other.T, one @ other.T
        density = (same + same.T + pairs.same.mean() + 1e-9) / (asked + asked.T + 1)
        inside = density.diagonal()
        likeness = np.triu(2 * density / np.add.outer(inside, inside), 1).clip(max=1)
        # One class of items that are unlike even each other is enough; the items of a second cost a nat each.
        spare = np.sort(beliefs.sum(axis=1)[inside < ALIKE * np.median(inside)])[:-1].sum()
        variation = answers.n_items * math.log(max(dispersion(answers, fit), 1))
        return cls(fit, len(beliefs), fit.evidence - spare, variation, float(np.sum(likeness**4)))

    def lead_over(self, other: "Rival") -> float:
        """In nats. Where items vary within a cluster, any cut gains some evidence, and leaves halves that are alike."""
        from_variation = (
            _VARIATION_PRICE * max(self.variation, other.variation) * (self.likeness - other.likeness)
        )
        return self.evidence - other.evidence - from_variation


class Search:
    """`k` is the most clusters, outliers aside, or None to find their number."""

    def __init__(
        self, answers: Answers, k: int | None, outliers: bool, seed: int, progress: Progress
    ) -> None:
        self._answers, self._k, self._outliers, self._progress = answers, k, outliers, progress
        self._factors, self._starts = Factors(answers), SpectralStarts(answers, seed)
        self._large = self._factors.n_factors > MANY_FACTORS
        # Without K: a cluster must be larger than √n / 2, and an item must have met one of its own kind.
        most = k or min(2 * math.sqrt(answers.n_items), self._starts.partners)
        self._most = max(1, int(min(most, answers.n_items, _MOST_BELIEFS / self._factors.n_slots)))
        self._steps, self._price = 0, CLEAR_GAIN
        self._tried: dict[int, Rival] = {}
        self._rejected: list[Rival] = []

    def best(self) -> Fit:
        best = self._judged(
            (self._climb() if self._k is None else self.start(self._most)).run(2 * _STEPS, self._tick)
        )
        if self._k and (
            self._factors.n_factors < _FEW_FACTORS or best.fit.beliefs.max(axis=0).mean() < _UNSURE
        ):
            # Few or weak answers cannot overrule the K that was asked for.
            self._price = -2 * CLEAR_GAIN
        for _ in range(0 if self._large and self._k else 2 * self._most):
            if (better := self._better_than(best)) is None:
                break
            best = better
        if best.fit.k > 1 and not self._large:
            one = self._judged(self._trial(np.ones((1, self._factors.n)), best.fit))
            best = one if self._lead(one, best) > 0 else best
        return best.fit.run(2 * _STEPS, self._tick)

    def rivals(self, best: Fit) -> list[tuple[Fit, float]]:
        """The last moves that were rejected and the best fit of each number of clusters, with their log-odds."""
        winner, odds = self._judged(best), [(best, 0.0)]
        for rival in dict.fromkeys([*self._tried.values(), *self._rejected]):
            if rival.used != winner.used:
                # A rival with more evidence lost only on the price of variation, which is itself uncertain.
                blur = CLEAR_GAIN + (math.sqrt(winner.variation) if rival.evidence > winner.evidence else 0)
                odds.append((rival.fit, self._lead(rival, winner, priced=False) / blur))
        return odds

    def start(self, k: int, like: Fit | None = None) -> Fit:
        """A short fit from the spectrum's `k` clusters."""
        return self._trial(self._with_outliers(softened(self._starts.labels(k), k)), like)

    def _better_than(self, best: Rival) -> Rival | None:
        self._rejected = []
        for beliefs in self._moves(best.fit):
            rival = self._judged(self._trial(beliefs, best.fit))
            if self._lead(rival, best) > CLEAR_GAIN / 2:
                # The evidence of a fit that has not settled can overshoot, and the search would go in circles.
                rival = self._judged(rival.fit.run(_STEPS, self._tick))
                if self._lead(rival, best) > CLEAR_GAIN / 2:
                    return rival
            if not self._large:
                self._rejected.append(rival)
        return None

    def _climb(self) -> Fit:
        """Try K = 2, 3, 4, 6, 9, … until two in a row do worse, or the new clusters stay empty.

        Too few clusters can explain next to nothing.
        """
        if self._large:
            return self.start(min(self._starts.count(self._most), self._most))
        k, worse, best = 2, 0, self._judged(self.start(min(2, self._most)))
        while k < self._most and worse < 2:
            k = min(k * 3 // 2, self._most)
            rival = self._judged(self.start(k, best.fit))
            best, worse = (rival, 0) if self._lead(rival, best) > 0 else (best, worse + 1)
            if rival.used <= k * 2 // 3:
                break
        return best.fit

    def _tick(self) -> None:
        self._steps += 1
        self._progress(self._steps / (self._steps + 10 * _STEPS), "Fitting clusters and workers")

    def _trial(self, beliefs: np.ndarray, like: Fit | None) -> Fit:
        fit = Fit(self._factors, beliefs, self._outliers and len(beliefs) > 1, like).run(_STEPS, self._tick)
        used = np.bincount(fit.beliefs.argmax(axis=0), minlength=fit.k) > 0
        used[-1] |= fit.outliers
        if self._k is None and not used.all():
            # An empty cluster would hide the next merge, and can keep the fit from its detailed model.
            return self._trial(fit.beliefs[used], fit)
        close_call = like is not None and abs(fit.evidence - like.evidence) < 3 * CLEAR_GAIN
        return fit.run(2 * _STEPS if close_call else 0, self._tick)

    def _judged(self, fit: Fit) -> Rival:
        rival = Rival.of(self._answers, fit)
        known = self._tried.get(rival.used)
        if not self._large and (known is None or rival.lead_over(known) > 0):
            self._tried[rival.used] = rival
        return rival

    def _lead(self, rival: Rival, over: Rival, priced: bool = True) -> float:
        if self._large and rival.fit.sizes.min() < math.sqrt(self._factors.n) / 2:
            return -math.inf  # at this scale the evidence is too coarse to vouch for a handful of items
        lead = rival.lead_over(over)
        if self._k:
            # That clusters are alike is no reason to overrule K. But a new cut must gain more than any cut would.
            lead = (
                rival.evidence - over.evidence - _GAIN_OF_ANY_CUT * over.variation * (rival.used >= over.used)
            )
        # With very many answers, a handful of items could seem a cluster by a gain that is only rounding.
        price = max(self._price, over.fit.tolerance) if self._price > 0 else self._price
        return lead - price * (rival.used - over.used) * priced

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
