"""The best joint fit of a few large clusters. Held-out answers choose their shape and number, and the trust."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from explorer.crowd.consistency import CLEARLY
from explorer.crowd.joint import held_out
from explorer.crowd.joint.held_out import Trial, Votes, standard_errors
from explorer.crowd.joint.prior import COMPACT, SCATTERED, FeaturePrior, Trust
from explorer.crowd.joint.space import ItemSpace
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.positions import dispersion
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.likelihood.starts import SpectralStarts, softened
from explorer.crowd.sampling import random_stream
from explorer.crowd.spectral import kmeans, unit_rows
from explorer.data.answers import Answers

_STEPS = 10
_PATTERNS_A_CLUSTER = {COMPACT: (3,), SCATTERED: (8, 24)}
_KEPT_SKILL = 0.75
"""Real workers' shared mistakes follow the features too, so compact clusters stand while they keep this much."""
_FEW_VOTES, _FEW_ITEMS, _VOTES_AN_ITEM = 200, 30, 3
_RIVAL_SHARE = 0.3
_PATCH_SIZE, _MOST_PATCHES = 25, 100


@dataclass(frozen=True, eq=False)
class Tested:
    """K clusters of one shape, fitted without each fold of the answers in turn. A `rival` was not ruled out."""

    k: int
    trust: Trust
    trials: list[Trial]
    rival: "Tested | None" = None

    @property
    def skill(self) -> np.ndarray:
        return held_out.skill(self.trials)


class JointSearch:
    """`answers` has the space's items first. With `outliers`, one of the K clusters may be made of them."""

    def __init__(self, answers: Answers, space: ItemSpace, seed: int, tick: Callable[[], None]) -> None:
        self._answers, self._space, self._seed, self._tick = answers, space, seed, tick
        self.held = held = held_out.folds(answers, random_stream(seed, "held-out answers"))
        self._folds = [(_Answered(answers.take(~rows), space), Votes.of(answers, rows)) for rows in held]
        self._all, self._factors = _Answered(answers, space), Factors(answers)
        self._by_features = cache(lambda k: kmeans(space.points, k, seed, 10 if k * space.n < 10_000 else 2))
        self._can_stand_alone = len(answers.pairs().same) > _VOTES_AN_ITEM * answers.n_items
        self.too_few = (
            len(answers.pairs().same) < _FEW_VOTES or int(np.count_nonzero(answers.times_shown)) < _FEW_ITEMS
        )

    def tested(self, k: int) -> Tested:
        """Scattered clusters, if held-out answers clearly prefer them to compact ones, or to the features' own."""
        scattered = self._tested(k, Trust(SCATTERED))
        if not scattered.trials:
            return self._tested(k, Trust(COMPACT))
        skill = scattered.skill.sum()
        own = self._with_featureless(self._by_features(k), k)
        own_skill = np.mean([trial.votes.agreement(own, own) for trial in scattered.trials], axis=0)
        if own_skill.sum() < _KEPT_SKILL * skill and standard_errors(scattered.skill - own_skill) > 2:
            return scattered
        capped = bool(held_out.skill_of_features(scattered.trials).sum() > _KEPT_SKILL * skill)
        capped = capped and self._workers_err_alike(scattered.trials[0])
        compact = self._tested(k, Trust(COMPACT, capped=capped), after=scattered)
        lead = standard_errors(scattered.skill - compact.skill)
        if compact.skill.sum() < _KEPT_SKILL * skill:
            return scattered if lead > 2 else replace(compact, rival=scattered)
        return scattered if lead > 4 and not capped else replace(compact, rival=scattered)

    def with_best_count(self) -> Tested:
        """The fewest clusters that more of them do not clearly beat."""
        best, k, worse = self.tested(2), 2, 0
        while best.trials and worse < 3 and (k := max(k + 1, k * 5 // 4)) <= math.sqrt(self._space.n):
            rival = self.tested(k)
            sizes = [np.bincount(trial.prior.beliefs.argmax(axis=0), minlength=k) for trial in rival.trials]
            if np.median(np.sum(np.array(sizes) > math.sqrt(self._space.n) / 2, axis=1)) <= best.k:
                worse += 1  # the further clusters stayed all but empty
                continue
            best, worse = (rival, 0) if standard_errors(rival.skill - best.skill) > 1 else (best, worse + 1)
        return best

    def features_help(self, tested: Tested) -> bool:
        """With few answers the features get the benefit of the doubt."""
        if not tested.trials:
            return True
        lead = standard_errors(held_out.skill_of_features(tested.trials))
        return lead > (-1 if self.too_few else 4 if self._can_stand_alone else 2.5)

    def final(self, tested: Tested) -> tuple[Fit, FeaturePrior, np.ndarray]:
        """The fit to all answers with the worker model, and its beliefs blended with those of the folds."""
        trials = tested.trials
        cases = [(trial.prior.scores, trial.votes.likelihoods(trial.looks)) for trial in trials]
        trust = held_out.learnt_strength(tested.trust, cases)
        earlier = [trial.prior.beliefs for trial in trials]
        rough, prior = self._best(self._all, tested.trust, [*earlier, *self._starts(self._all, tested)])
        prior.trust = trust
        fit = Fit(self._factors, rough.beliefs, prior=prior).run(_STEPS, self._tick)
        # Where fits to parts of the answers differ, or the rival does, this fit is less sure than it seems.
        beliefs = _blended(prior.beliefs, earlier, len(earlier) / (4 + len(earlier)))
        rivals = [trial.prior.beliefs for trial in tested.rival.trials] if tested.rival else []
        return fit, prior, _blended(beliefs, rivals, _RIVAL_SHARE)

    def _tested(self, k: int, trust: Trust, after: Tested | None = None) -> Tested:
        tested = Tested(k, trust, [])
        for fold, (answered, votes) in enumerate(self._folds):
            earlier = [after.trials[fold].prior.beliefs] if after else []
            fit, prior = self._best(answered, trust, [*earlier, *self._starts(answered, tested)])
            tested.trials.append(Trial(votes, prior, fit.beliefs))
        return tested

    def _starts(self, answered: "_Answered", tested: Tested) -> Iterator[np.ndarray]:
        k, shape = tested.k, tested.trust.shape
        labellings = [self._by_features(k)] if shape == COMPACT else []
        labellings += [answered.labels(k, each * k, self._seed) for each in _PATTERNS_A_CLUSTER[shape]]
        if shape == SCATTERED and self._can_stand_alone:
            labellings.append(answered.alone.labels(k))
        for labels in labellings:
            yield self._with_featureless(labels, k)

    def _with_featureless(self, labels: np.ndarray, k: int) -> np.ndarray:
        return softened(np.r_[labels, np.full(self._answers.n_items - len(labels), -1)], k)

    def _best(
        self, answered: "_Answered", trust: Trust, starts: Sequence[np.ndarray]
    ) -> tuple[Fit, FeaturePrior]:
        def fitted(start: np.ndarray) -> tuple[float, Fit, FeaturePrior]:
            prior = FeaturePrior(self._space, trust, start)
            fit = Fit(answered.factors, start, prior=prior, brief=True).run(_STEPS, self._tick)
            own = prior.beliefs[:, : self._space.n]
            return fit.evidence + (self._space.compactness(own) if trust.shape == COMPACT else 0), fit, prior

        best = max(map(fitted, starts), key=lambda each: each[0])
        if trust.shape == SCATTERED:
            best = max(best, fitted(self._by_patches(best[2])), key=lambda each: each[0])
        return best[1:]

    def _by_patches(self, prior: FeaturePrior) -> np.ndarray:
        """A start in which alike items move as one. Singly they would hold each other in a wrong cluster."""
        n, start = self._space.n, prior.beliefs + 0.01
        patch = self._by_features(int(np.clip(n // _PATCH_SIZE, 1, _MOST_PATCHES)))
        sums = np.stack([np.bincount(patch, logs) for logs in prior.logs[:, :n]])
        start[:, :n] = softmax(sums, axis=0)[:, patch] + 0.01
        return start

    def _workers_err_alike(self, trial: Trial) -> bool:
        fit = Fit(self._factors, trial.looks, prior=FeaturePrior(self._space, trial.prior.trust, trial.looks))
        cells = np.count_nonzero(self._answers.times_shown) * fit.k
        return bool(dispersion(self._answers, fit.run(3, self._tick)) > 1 + CLEARLY * np.sqrt(2 / cells))


class _Answered:
    """Some answers, without their workers, which keeps trial fits quick."""

    def __init__(self, answers: Answers, space: ItemSpace) -> None:
        self.factors, self._space = Factors(replace(answers, workers=None)), space
        self.alone = SpectralStarts(answers, seed=0)
        self._matrix = self.alone.matrix[: space.n][:, : space.n]

    def labels(self, k: int, smoothest: int, seed: int) -> np.ndarray:
        """Spectral clustering of the answers, among the mixtures of that many of the features' smoothest patterns."""
        patterns = self._space.patterns[:, :smoothest]
        vectors = np.linalg.eigh(patterns.T @ (self._matrix @ patterns))[1]
        return kmeans(unit_rows(patterns @ vectors[:, -max(k - 1, 1) :]), k, seed, starts=2)


def _blended(beliefs: np.ndarray, others: Sequence[np.ndarray], share: float) -> np.ndarray:
    aligned = [other[linear_sum_assignment(beliefs @ other.T, maximize=True)[1]] for other in others]
    return np.asarray((1 - share) * beliefs + share * np.mean(aligned, axis=0)) if aligned else beliefs
