"""Simulated record matching in which any pair can be asked later, and looks as it did before."""

import numpy as np
from scipy.special import expit, logit

from explorer.data import Answers
from explorer.metrics import misplaced
from tests.crowd.candidate_pairs import candidate_pairs


class SecondRound:
    """`first` has `repeats` answers for each of the candidate `pairs`. `difficulty` is as in `candidate_pairs`."""

    def __init__(self, n, *, repeats=3, error=0.12, difficulty=0.0, seed=0, **design):
        candidates, self.truth = candidate_pairs(n, repeats=1, seed=seed, **design)
        self.items, self.pairs, self._rng = candidates.items, candidates.queries, np.random.default_rng(seed)
        looks = np.triu(difficulty * self._rng.normal(size=(len(self.items),) * 2))
        self._same = expit(
            looks + looks.T + logit(error) * np.where(self.truth[:, None] == self.truth, -1, 1)
        )
        self.first = self._answered(np.repeat(self.pairs, repeats, axis=0))

    def after(self, pairs):
        return self.first.followed_by(self._answered(pairs))

    def misplaced(self, found):
        return int(misplaced(self.truth, found.labels).sum())

    def _answered(self, pairs):
        said = self._rng.random(len(pairs)) < self._same[pairs[:, 0], pairs[:, 1]]
        return Answers(self.items, pairs, np.c_[said, np.ones_like(said)] * 1)
