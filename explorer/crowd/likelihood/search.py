"""Several starts, then merges and splits for as long as the evidence rises."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from explorer.core import Progress
from explorer.crowd.count_clusters import count_clusters
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.positions import dispersion
from explorer.crowd.likelihood.propagation import MANY_FACTORS, Fit
from explorer.crowd.likelihood.starts import agglomerate, centred_answers, softened
from explorer.crowd.spectral import kmeans, top_eigenpairs, unit_rows
from explorer.data.answers import Answers

_TRIAL_STEPS, _FINAL_STEPS, _MOST_STEPS = 8, 40, 400
_PRICE_OF_CLUSTER = 4.0  # nats
_FEW_FACTORS, _UNSURE, _WORTH_OF_ASKED_CLUSTER = 1_000, 0.85, 8.0
_MOST_BELIEFS = 60_000_000


class Search:
    """`k` is the most clusters, outliers aside, or None to find their number."""

    def __init__(
        self, answers: Answers, k: int | None, outliers: bool, seed: int, progress: Progress
    ) -> None:
        self._answers, self._k, self._outliers, self._seed, self._progress = (
            answers,
            k,
            outliers,
            seed,
            progress,
        )
        self._factors, self._matrix = Factors(answers), centred_answers(answers)
        self._large = self._factors.n_factors > MANY_FACTORS
        self._most = min(k or answers.n_items, answers.n_items)
        trusting = k is not None and self._factors.n_factors < _FEW_FACTORS
        # The asked K earns trust only as far as plain votes also keep that many groups apart.
        self._trusted = int(agglomerate(answers).max()) + 1 if trusting else 0
        self._steps, self._price = 0, _PRICE_OF_CLUSTER

    def best(self) -> Fit:
        best = max(self._starts(), key=self._merit).run(_FINAL_STEPS // 2, self._tick)
        # Like few answers, weak ones cannot overrule the K that was asked for.
        if self._k and not self._trusted and best.beliefs.max(axis=0).mean() < _UNSURE:
            self._price = -_WORTH_OF_ASKED_CLUSTER
        while self._steps < _MOST_STEPS and not (self._large and self._k):
            doubt = self._doubt(best)
            if self._k is None:
                self._price, doubt = _PRICE_OF_CLUSTER + doubt, 0.0
            trials = (self._trial(beliefs, best) for beliefs in self._moves(best))
            needed = self._merit(best) + 2
            better = next(
                (fit for fit in trials if self._merit(fit) > needed + doubt * (fit.k >= best.k)), None
            )
            if better is None:
                break
            best = better.run(_TRIAL_STEPS, self._tick)
        if best.k > 1 and not self._large:
            best = max(best, self._trial(np.ones((1, self._factors.n)), best), key=self._merit)
        return best.run(_FINAL_STEPS // 2, self._tick)

    def _doubt(self, fit: Fit) -> float:
        """The nats that a new cluster must gain. Where items differ within clusters, any cut gains a little."""
        if self._large:
            return 1e-3 * self._factors.n
        return 0.25 * self._factors.n * float(np.log(max(dispersion(self._answers, fit) / 1.1, 1)))

    def _tick(self) -> None:
        self._steps += 1
        self._progress(self._steps / (self._steps + 40), "Fitting clusters and workers")

    def _trial(self, beliefs: np.ndarray, like: Fit | None) -> Fit:
        fit = Fit(self._factors, beliefs, self._outliers and len(beliefs) > 1, like).run(
            _TRIAL_STEPS, self._tick
        )
        if like is not None and -10 < self._merit(fit) - self._merit(like) < 2:
            fit.run(2 * _TRIAL_STEPS, self._tick)
        return fit

    def _merit(self, fit: Fit) -> float:
        """The evidence, less the price of clusters. One class of items unlike even each other is enough."""
        inside = expit(np.diag(fit.model.theta))
        loose = (inside < 0.7 * np.median(inside)) & (fit.sizes > 2)
        spare = np.sort(fit.sizes[loose])[:-1].sum()
        # Items that are more like another cluster than like each other lie between clusters, and are none.
        real = fit.k - fit.outliers
        between = (fit.model.theta.max(axis=1) > np.diag(fit.model.theta) + 0.4)[:real]
        spare += 3 * fit.sizes[:real][between].sum() * (not between.all())
        used = len(np.unique(fit.beliefs.argmax(axis=0)))
        trust = (self._price + _WORTH_OF_ASKED_CLUSTER) * min(used, self._trusted)
        return float(fit.evidence - self._price * used + trust - spare)

    def _starts(self) -> Iterator[Fit]:
        n, first = self._factors.n, None
        k = min(self._k or max(count_clusters(self._answers, self._seed), 2), n)
        if not self._large:
            joined = agglomerate(self._answers)
            # Votes alone break sparse answers into crumbs, so they set K only where most items got firm support.
            count = joined.max() + 1 if self._k is None else min(self._most, joined.max() + 1)
            many_small = count > 8 and count * self._factors.n_slots < _MOST_BELIEFS
            if many_small and (self._k or self._votes_are_firm(joined)):
                yield (first := self._trial(self._with_outliers(softened(joined, count)), None))
        yield self._trial(self._with_outliers(softened(self._spectral(k), k)), first)

    def _votes_are_firm(self, joined: np.ndarray) -> bool:
        pairs = self._answers.pairs()
        inside = joined[pairs.first] == joined[pairs.second]
        return bool(inside.sum() > 0.6 * np.sum(np.bincount(joined) * (np.bincount(joined) - 1) / 2))

    def _spectral(self, k: int) -> np.ndarray:
        if k == 1:
            return np.zeros(self._factors.n, int)
        vectors = top_eigenpairs(self._matrix, k - 1, tol=1e-2)[1]
        return kmeans(unit_rows(vectors), k, self._seed, starts=2 if self._large else 5)

    def _with_outliers(self, beliefs: np.ndarray) -> np.ndarray:
        return np.vstack([beliefs, self._misfit(beliefs) + 0.01]) if self._outliers else beliefs

    def _misfit(self, beliefs: np.ndarray) -> np.ndarray:
        """2 for the tenth of the items that agree least with their own cluster, else 0."""
        agreement = np.einsum("nk,kn->n", self._matrix @ beliefs.T, beliefs) / (beliefs.sum(axis=1) @ beliefs)
        return 2.0 * (agreement <= np.quantile(agreement, 0.1))

    def _moves(self, fit: Fit) -> Iterator[np.ndarray]:
        beliefs, real = fit.beliefs, fit.k - fit.outliers
        merged = self._merged(fit) if real > 1 else None
        if merged is not None:
            yield merged
        if fit.k == 1 and self._outliers:
            beliefs = self._with_outliers(beliefs)
        if real < self._most:
            yield from self._splits(beliefs, real, 2)
            yield np.vstack([self._misfit(beliefs) + 0.01, beliefs])
        elif merged is not None:
            yield from self._splits(merged, real - 1, 1 + (real > 8), unlike=fit.beliefs)

    def _merged(self, fit: Fit) -> np.ndarray:
        """Join the two clusters whose answers with all clusters are most alike, or dissolve an empty one."""
        real = fit.k - fit.outliers
        beliefs, sizes = fit.beliefs[:real], fit.sizes[:real] + 1e-3
        if (
            unused := np.bincount(fit.beliefs.argmax(axis=0), minlength=fit.k)[:real] == 0
        ).any() and not unused.all():
            return np.delete(fit.beliefs, np.flatnonzero(unused), axis=0) + 1e-4
        profiles = beliefs @ (self._matrix @ beliefs.T) / sizes[:, None] / np.sqrt(sizes)
        gram = profiles @ profiles.T
        loss = (np.diag(gram)[:, None] + np.diag(gram) - 2 * gram) / (1 / sizes[:, None] + 1 / sizes)
        kept, gone = np.unravel_index(np.argmin(np.where(np.tri(real, dtype=bool), np.inf, loss)), loss.shape)
        merged = fit.beliefs + 1e-4
        merged[kept] += merged[gone]
        return np.delete(merged, gone, axis=0)

    def _splits(
        self, beliefs: np.ndarray, real: int, count: int, unlike: np.ndarray | None = None
    ) -> Iterator[np.ndarray]:
        """Cut a cluster by its own leading eigenvector, those that stand out most from noise first.

        A cluster that was two in `unlike` has just been merged, and is not cut again.
        """
        labels, cuts = beliefs.argmax(axis=0), []
        for label in range(real):
            members = np.flatnonzero(labels == label)
            if len(members) < 4 or not (block := self._matrix[members][:, members]).nnz:
                continue
            block.data -= block.data.mean()
            values, vectors = top_eigenpairs(block, 1, tol=1e-2)
            side = members[vectors[:, 0] > 0]
            if unlike is None or np.bincount(unlike[:, members].argmax(axis=0)).max() > 0.95 * len(members):
                cuts.append((values[0] / np.sqrt(np.sum(block.data**2) / len(members) + 1e-12), label, side))
        for _, label, side in sorted(cuts, key=lambda cut: -cut[0])[:count]:
            split = np.vstack([np.zeros_like(beliefs[:1]), beliefs]) + 1e-3
            split[0, side], split[label + 1, side] = split[label + 1, side], 1e-3
            yield split
