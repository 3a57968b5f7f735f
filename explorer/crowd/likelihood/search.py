"""The best fit of a few large clusters: a start from the spectrum, then moves while the score rises."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from explorer.core import Progress
from explorer.crowd.answer_models import EDGES
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.positions import variation_of
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.likelihood.starts import DOUBT, SpectralStarts, merged, softened
from explorer.data.answers import Answers

CLEAR_GAIN = 4.0
"""The nats that one more cluster costs, or earns if it was asked for."""

_STEPS = 10  # of belief propagation, for one trial
# On the real dogs, whole and halved, a cut through a breed gained up to about 3 times variation × likeness, and
# parting two breeds nearly always over 6 times. Two kinds of tern gain about 2, and are parted only if K asks for it.
_LIKENESS_PRICE, _LIKENESS_PRICE_WITH_K = 4.0, 1.0
_MOST_BELIEFS = 60_000_000


@dataclass(frozen=True, eq=False)
class _Rival:
    """`likeness` is near 0 for distinct clusters, and nears 1 for each two that look like halves of one."""

    fit: Fit
    variation: float
    likeness: float


class Search:
    """`k` is the most clusters, outliers aside, or None to find their number.

    Without `outliers`, a fit may still have their class, for items that belong nowhere. It then counts as a cluster.
    """

    def __init__(
        self, answers: Answers, k: int | None, outliers: bool, seed: int, progress: Progress
    ) -> None:
        self._answers, self._k, self._outliers, self._progress = answers, k, outliers, progress
        self._factors, self._starts = Factors(answers), SpectralStarts(answers, seed)
        # Without K: a cluster must be larger than √n / 2, and an item must have met one of its own kind.
        most = k or min(2 * math.sqrt(answers.n_items), self._starts.partners)
        self._most = max(1, int(min(most, answers.n_items, _MOST_BELIEFS / self._factors.n_slots)))
        self._steps, self._likeness_price = 0, _LIKENESS_PRICE_WITH_K if k else _LIKENESS_PRICE
        self._rejected: list[_Rival] = []
        self._started: set[int] = set()

    def best(self) -> Fit:
        """One cluster, if K is not given and more stand out in the spectrum than can be large."""
        k = self._most if self._k else self._starts.count(self._most)
        crowded = k > self._most
        k = 1 if crowded else k
        best = self._judged(self._trial(self._start(k), self._outliers, None).run(2 * _STEPS, self._tick))
        for _ in range(0 if crowded else 2 * self._most):
            if (better := self._better_than(best)) is None:
                break
            best, self._rejected = better, [best]
        return best.fit.run(2 * _STEPS, self._tick)

    def rivals(self, best: Fit) -> list[tuple[Fit, float]]:
        """The best fit, the one before it and the rejected moves, each with its chance of being the right one."""
        winner = self._judged(best)
        rivals = [winner, *self._rejected]
        leads = [
            self._score(rival, winner.variation) - self._score(winner, winner.variation) for rival in rivals
        ]
        # The price of variation is itself uncertain.
        chances = softmax(np.minimum(leads, 0) / math.sqrt(1 + self._likeness_price * winner.variation))
        return [(rival.fit, float(chance)) for rival, chance in zip(rivals, chances, strict=True)]

    def lead_over_noise(self, best: Fit) -> float:
        """In nats, against one cluster. A given K parts any answers, and so their evidence must be asked for."""
        if not self._k or best.k == 1:
            return math.inf
        alike = Fit(self._factors, np.ones((1, self._factors.n)), False, None).run(_STEPS, self._tick)
        return float(best.evidence - alike.evidence)

    def _start(self, k: int) -> np.ndarray:
        self._started.add(k)
        beliefs = softened(self._starts.labels(k), k)
        return np.vstack([beliefs, self._starts.misfits(beliefs)]) if self._outliers else beliefs

    def _better_than(self, best: _Rival) -> _Rival | None:
        for beliefs, outliers in self._moves(best):
            fit = self._trial(beliefs, outliers, best.fit)
            if self._lead(rival := self._judged(fit), best) > -3 * CLEAR_GAIN and not fit.settled:
                # The evidence of a fit that has not settled can be off either way.
                rival = self._judged(fit.run(2 * _STEPS, self._tick))
            if self._lead(rival, best) > best.fit.tolerance:
                return rival
            self._rejected.append(rival)
        return None

    def _moves(self, best: _Rival) -> Iterator[tuple[np.ndarray, bool]]:
        """Starting beliefs, and whether their last row is the outliers', with fewer clusters, more, or others.

        Only what the spectrum leaves open is tried, so with many answers there is little to try.
        """
        fit, starts = best.fit, self._starts
        count = fit.k - self._outliers
        if count > 1:
            pair = starts.most_alike(fit.beliefs[:count])
            priced = self._likeness_price * best.variation * best.likeness > CLEAR_GAIN
            if priced or starts.may_be_one(fit.beliefs, pair):
                fewer, outliers = merged(fit.beliefs, pair), fit.outliers and pair[1] < fit.k - 1
                yield fewer, outliers
                if count == self._most:
                    yield from ((split, outliers) for split in starts.splits(fewer, count - 1, but=pair[0]))
        if count < self._most:
            yield from ((split, fit.outliers) for split in starts.splits(fit.beliefs, count))
            if count > 1 and not fit.outliers and (loners := _loners(fit)) is not None:
                yield np.vstack([fit.beliefs * (1 - loners), loners]) + DOUBT, True
            more = min(count + max(2, count // 2), self._most)
            if not self._k and more not in self._started and starts.may_be_more(count):
                yield self._start(more), self._outliers
        if count not in self._started:
            yield self._start(count), self._outliers

    def _trial(self, beliefs: np.ndarray, outliers: bool, like: Fit | None) -> Fit:
        """A short fit, begun again without any cluster that is empty, or that only its unlikeness holds together."""
        fit = Fit(self._factors, beliefs, outliers, like).run(_STEPS, self._tick)
        count = fit.k - self._outliers
        used = np.bincount(fit.beliefs.argmax(axis=0), minlength=fit.k) > 0
        used[count:] = True
        if used[:count].any() and not used.all():
            return self._trial(fit.beliefs[used], outliers and bool(used[-1]), fit)
        theta = fit.model.theta[:count, :count]
        apart = np.where(np.tri(count, dtype=bool), np.inf, np.add.outer(*[theta.diagonal()] * 2) - 2 * theta)
        if apart.min() < 0:
            pair = divmod(int(apart.argmin()), count)
            return self._trial(merged(fit.beliefs, pair), outliers and pair[1] < fit.k - 1, fit)
        return fit

    def _judged(self, fit: Fit) -> _Rival:
        return _Rival(fit, variation_of(self._answers, fit), float(np.sum(_likeness(fit) ** 4)))

    def _lead(self, rival: _Rival, over: _Rival) -> float:
        """A fit that lacks a cluster takes it for variation, so the lesser variation is the true one."""
        variation = min(rival.variation, over.variation)
        return self._score(rival, variation) - self._score(over, variation)

    def _score(self, rival: _Rival, variation: float) -> float:
        """In nats. Where items vary, a cut gains evidence by parting two halves that are alike, or a few odd items."""
        fit = rival.fit
        sizes = fit.sizes[: fit.k - self._outliers]
        smallness = np.sum(np.maximum(1 - sizes / sizes.mean(), 0) ** 2)
        price = -CLEAR_GAIN if self._k else max(CLEAR_GAIN, fit.tolerance)
        return float(
            fit.evidence - price * fit.k - variation * (self._likeness_price * rival.likeness + smallness)
        )

    def _tick(self) -> None:
        self._steps += 1
        self._progress(self._steps / (self._steps + 10 * _STEPS), "Fitting clusters and workers")


def _likeness(fit: Fit) -> np.ndarray:
    """For each two clusters, the fitted rate of "same" between them over their mean rate inside; at most 1."""
    first, second = np.triu_indices(fit.k)
    third = np.tile(fit.sizes[:, None] / fit.factors.n, len(first))
    beliefs = np.stack([np.eye(fit.k)[:, first], np.eye(fit.k)[:, second], third])
    by_skill = fit.kind_shares * fit.model.kinds[:, 0]
    rates = np.sum(
        [
            EDGES[form.size][:, 0] @ (by_skill @ table) @ fit.truths.chances(beliefs[: form.size])
            for form, table in fit.model.tables().items()
        ],
        axis=0,
    )
    inside = rates[first == second]
    return np.asarray(np.minimum(2 * rates / (inside[first] + inside[second]), 1)[first < second])


def _loners(fit: Fit) -> np.ndarray | None:
    """Each item's chance of belonging to no cluster, or None if the answers give no clear sign of such items."""
    n = fit.factors.n
    scout = Fit(fit.factors, np.vstack([fit.beliefs, np.full(n, 1e-9)]), True, fit, brief=True).run(1)
    # The outliers' prior share was one item.
    odds = n * scout.beliefs[-1].astype(float) / scout.beliefs[:-1].sum(axis=0)
    shares = np.geomspace(1 / n, 0.5, 12)
    gains = np.log1p(np.outer(shares, odds - 1)).sum(axis=1)
    if gains.max() < CLEAR_GAIN:
        return None
    return np.asarray(expit(np.log(shares[gains.argmax()] * odds)))
