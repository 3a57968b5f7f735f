"""Chains of partitions. Between sweeps, the workers, the bells and the prior are drawn anew."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from explorer.core import Progress
from explorer.crowd.asked_pairs import AskedPairs, components
from explorer.crowd.likelihood.crowd_model import worker_kinds
from explorer.crowd.likelihood.sampler.compiling import compiled_sweep
from explorer.crowd.likelihood.sampler.noise import NEVER, Noise
from explorer.crowd.likelihood.sampler.prior import PartitionPrior
from explorer.crowd.likelihood.sampler.terms import Rows, Terms
from explorer.crowd.likelihood.sampler.triads import Triads
from explorer.crowd.likelihood.worker_table import worker_table
from explorer.data.answers import Answers

_WORK = 2_500_000
"""The asked pairs to visit in all rounds of all chains, within these bounds."""
# Chains get stuck in different places. With 4 of 60 rounds, one fit in six joined a false clump of restaurants.
_FEWEST_ROUNDS, _MOST_ROUNDS, _MOST_CHAINS = 24, 36, 8
_WARM_UP = 3  # rounds before anything is learnt, since all items start alone
_PAST_K = 10.0  # the nats that each cluster beyond the K asked for costs
_STRONGEST_BOND = 3.0  # nats for a vote, about what a good worker's is worth


def sample_partitions(
    answers: Answers,
    settled: np.ndarray,
    k: int | None,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, pd.DataFrame]:
    """(samples, n) labels from the later part of a few chains, and the table of workers. See `Chain`."""
    start = Chain(answers, settled, rng, k)
    pairs, sweep = len(start.asked), compiled_sweep(progress) if (settled < 0).any() else None
    rounds = int(np.clip(_WORK // pairs, _FEWEST_ROUNDS, _MOST_ROUNDS)) if sweep else _FEWEST_ROUNDS
    chains = int(np.clip(_WORK // (pairs * rounds), 1, _MOST_CHAINS)) if sweep else 1
    samples, beliefs = [], np.zeros(())
    for number in range(chains):
        chain = Chain(answers, settled, rng, k) if number else start
        for done in range(rounds):
            progress((number + done / rounds) / chains, "Sampling clusters and rating workers")
            if sweep:
                chain.move(sweep, bonding=done % 2 * rng.random() ** 2)
            if done >= _WARM_UP:
                chain.learn()
            if done >= rounds // 3:
                samples.append(chain.labels.astype(np.int32))
                beliefs = beliefs + chain.noise.worker_beliefs
    return np.array(samples), worker_table(
        start.noise.kinds, beliefs / len(samples), start.noise.worker_codes
    )


def sample_match_odds(
    answers: Answers, rng: np.random.Generator, progress: Progress
) -> tuple[np.ndarray, pd.DataFrame]:
    """Each pair's mean log-odds of matching if neither item has another match, and the table of workers."""
    chain, sweep = Chain(answers, np.full(answers.n_items, -1), rng, largest=2), compiled_sweep(progress)
    log_odds, beliefs, kept = np.zeros(()), np.zeros(()), range(_MOST_ROUNDS // 3, _MOST_ROUNDS)
    for done in range(_MOST_ROUNDS):
        progress(done / _MOST_ROUNDS, "Sampling matches and rating workers")
        chain.move(sweep)
        if done >= _WARM_UP:
            chain.learn()
        if done in kept:
            log_odds, beliefs = log_odds + chain.match_odds(), beliefs + chain.noise.worker_beliefs
    return log_odds / len(kept), worker_table(
        chain.noise.kinds, beliefs / len(kept), chain.noise.worker_codes
    )


class Chain:
    """An item with a label from 0 in `settled` stays in that cluster, and the others start alone.

    `k` is an upper limit on the number of clusters, and `largest` on their size.
    """

    def __init__(
        self,
        answers: Answers,
        settled: np.ndarray,
        rng: np.random.Generator,
        k: int | None = None,
        largest: int | None = None,
    ) -> None:
        self.asked = asked = AskedPairs.of(answers)
        self._rng, self._is_free, self._k = rng, settled < 0, k
        self.labels = np.unique(
            np.where(self._is_free, -1 - np.arange(asked.n), settled), return_inverse=True
        )[1]
        kinds = worker_kinds(len(np.unique(asked.worker)), 3 in answers.sizes, False)
        # A question on three items is one term, and not three votes.
        self.noise = Noise(replace(asked, weight=asked.weight * (answers.sizes != 3)[asked.answer]), kinds)
        self._triads, self._prior = Triads(answers, self.noise), PartitionPrior(asked)
        self._by_count = np.zeros(asked.n + 2)
        self._too_large = np.arange(asked.n + 1) > (largest or asked.n)
        self._pairs_of = Rows.of(np.column_stack([asked.first, asked.second]), asked.n)
        yes, no = asked.totals()
        self._bonds = _STRONGEST_BOND * np.maximum(yes - no, 0)

    def move(self, sweep: Callable[..., None], bonding: float = 0.0) -> None:
        """One sweep. With `bonding`, up to 1, items move in groups, so clusters split and merge (Higdon, 1998)."""
        asked, rng, free = self.asked, self._rng, np.flatnonzero(self._is_free)
        unit, spent = np.arange(asked.n), bonding * self._bonds
        if bonding:
            bonded = asked.together(self.labels) & (rng.random(len(asked)) > np.exp(-spent))
            bonded &= self._is_free[asked.first] & self._is_free[asked.second]
            unit = components(asked.n, asked.first[bonded], asked.second[bonded])
        turns, turn = np.unique(rng.permutation(asked.n)[unit[free]], return_inverse=True)
        units = Rows.of(turn[:, None], len(turns))
        terms = Terms(
            self._pairs_of,
            asked.first.astype(np.int64) + asked.second,
            self.noise.evidence,
            self.noise.bells,
            self._prior.by_pair() - spent,
            np.where(self._too_large, NEVER, self._prior.by_size()),
            self._by_count,
            self._triads.of_item,
            self._triads.items,
            self._triads.coupling(),
        )
        sweep(self.labels, Rows(units.starts, free[units.entries]), terms, rng.random(len(turns)))

    def match_odds(self) -> np.ndarray:
        """Each pair's log-odds of being a cluster, rather than two items alone."""
        between, inside = (logsumexp(self.noise.evidence + bell, axis=1) for bell in self.noise.bells)
        return np.asarray(inside - between + self._prior.by_pair() + self._prior.by_size()[2])

    def learn(self) -> None:
        self.noise.update(self.labels, self._triads.update(self.labels), self._rng)
        if self._is_free.any():
            self._prior.update(self.labels, np.flatnonzero(self._is_free), self._rng)
        if self._k:
            self._by_count = -_PAST_K * np.maximum(np.arange(len(self._by_count)) - self._k, 0)
