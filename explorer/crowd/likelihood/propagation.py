"""Belief propagation over items' clusters and workers' kinds, with the crowd model learnt along the way."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from explorer.crowd.likelihood.crowd_model import IMAGINED_WORKERS, CrowdModel, usual_shares, worker_kinds
from explorer.crowd.likelihood.factors import Block, Factors, Form
from explorer.crowd.likelihood.truths import EveryTuple, SameOrNot
from explorer.data.answers import Answers

_MANY_FACTORS = 200_000  # beyond this, 9 kinds of worker stand in for 40, to save time and memory
_MOST_CLUSTERS, _MOST_CASES, _MOST_WORK = 26, 1_800, 12_000_000
_INERTIA = 0.2

Prior = Callable[[np.ndarray], np.ndarray]
"""From the (K, n) log-likelihoods of each item's answers to its (K, n) prior chances."""


class Fit:
    """Starts from (K, n) beliefs; with `outliers`, the last row is theirs. `like` lends what it learnt of workers.

    `evidence` is the Bethe estimate of the log-likelihood, less the price of the parameters. Without a `prior`,
    every item's is the clusters' shares. A `brief` fit treats all clusters alike, which is quicker.
    """

    def __init__(
        self,
        factors: Factors,
        beliefs: np.ndarray,
        outliers: bool = False,
        like: "Fit | None" = None,
        prior: Prior | None = None,
        brief: bool = False,
    ) -> None:
        self.prior = prior
        self.factors, self.outliers, self.k = factors, outliers, len(beliefs)
        self.beliefs = np.ascontiguousarray(beliefs / beliefs.sum(axis=0), np.float32)
        cases = self.k ** max(form.size for form in factors.forms)
        detailed = self.k <= _MOST_CLUSTERS and cases <= min(_MOST_CASES, _MOST_WORK / factors.n_factors)
        self.truths = EveryTuple(self.k, outliers) if detailed and not brief else SameOrNot(self.k, outliers)
        kinds = worker_kinds(
            factors.n_workers, Form.TRIANGLE in factors.forms, factors.n_factors > _MANY_FACTORS
        )
        self.model = CrowdModel(self.truths, factors.forms, kinds)
        self._usual_shares = usual_shares(kinds)
        self.kind_shares: np.ndarray = like.kind_shares if like else self._usual_shares
        self.worker_beliefs: np.ndarray = (
            like.worker_beliefs
            if like
            else np.tile(self.kind_shares[:, None], factors.n_workers).astype(np.float32)
        )
        self._to_items = np.ones((self.k, factors.n_slots), np.float32)
        self._to_workers: np.ndarray = (
            like._to_workers.copy() if like else np.ones((len(kinds), factors.n_factors), np.float32)
        )
        self.evidence, self.steps, self.settled = -np.inf, 0, False
        self._step(move_items=False, newton_steps=3)

    @property
    def sizes(self) -> np.ndarray:
        return self.beliefs.sum(axis=1, dtype=float)

    @property
    def tolerance(self) -> float:
        """In nats, how closely a settled fit knows its evidence."""
        return 0.3 + 1e-4 * abs(self.evidence)

    def run(self, steps: int, tick: Callable[[], object] = lambda: None) -> "Fit":
        for _ in range(steps):
            if self.settled:
                break
            tick()
            before, evidence = self.beliefs, self.evidence
            self._step()
            moved = np.abs(self.beliefs - before).sum() / self.factors.n
            self.settled = moved < 4e-3 and abs(self.evidence - evidence) < self.tolerance
        return self

    def traits_behind(self, answers: Answers) -> np.ndarray:
        """(3, answers): the expected skill, bias and habit of each answer's worker."""
        workers = np.zeros(len(answers), int) if answers.workers is None else answers.workers
        traits = self.model.kinds.T @ self.worker_beliefs
        return np.asarray(traits[:, np.searchsorted(self.factors.worker_codes, workers)])

    def _step(self, move_items: bool = True, newton_steps: int = 1) -> None:
        factors, tables = self.factors, self.model.tables()
        counts = {form: np.zeros_like(table) for form, table in tables.items()}
        evidence = sum(
            self._visit(block, tables[block.form][block.answer], counts[block.form][block.answer], move_items)
            for block in factors.blocks
        )
        # Workers' biases answer the same residuals at the same time, so whole steps would swing ever wider.
        rate = 0.5 if newton_steps == 1 and len(self.kind_shares) > 1 else 1.0
        for _ in range(newton_steps):
            self.model.learn(counts, rate)
        if len(self.kind_shares) > 1:
            logs = _summed(factors.to_workers, self._to_workers) + self.model.control_logs(factors.controls)
            self.worker_beliefs, part = _combined(logs, self.kind_shares[:, None])
            evidence += part
            shares = self.worker_beliefs.sum(axis=1) + IMAGINED_WORKERS * self._usual_shares
            self.kind_shares = shares / shares.sum()
        if move_items:
            shares = (self.sizes + 1) / (factors.n + self.k)
            logs = _summed(factors.to_items, self._to_items)
            self.beliefs, part = _combined(logs, self.prior(logs) if self.prior else shares[:, None])
            # Clusters' shares are integrated out, and any order of the clusters is the same clustering.
            unused = self.k - len(np.unique(self.beliefs.argmax(axis=0)))
            orders = gammaln(self.k + 1 - self.outliers) - gammaln(unused + 1)
            labelling = gammaln(self.k) + gammaln(self.sizes + 1).sum() - gammaln(factors.n + self.k) + orders
            self.evidence = evidence + part + labelling - self.sizes @ np.log(shares) - self.model.penalty
            self.steps += 1

    def _visit(self, block: Block, table: np.ndarray, counts: np.ndarray, move_items: bool) -> float:
        """Renew a block's messages and add to its answer's expected (kinds, cases) counts."""
        beliefs = self.beliefs.take(block.items, axis=1)
        sent = self._to_items[:, block.slots].reshape(beliefs.shape)
        beliefs /= sent
        beliefs /= beliefs.sum(axis=0)
        beliefs = beliefs.transpose(1, 0, 2)
        chances = self.truths.chances(beliefs)
        by_kind = table @ chances
        if len(table) > 1:
            kinds = self.worker_beliefs.take(block.workers, axis=1)
            kinds /= self._to_workers[:, block.columns]
            total = np.einsum("gm,gm->m", kinds, by_kind)
            likelihood = total / kinds.sum(axis=0)
            kinds /= total
            np.divide(by_kind, likelihood, out=self._to_workers[:, block.columns])
        else:
            likelihood, kinds = by_kind[0], 1 / by_kind
        counts += table * ((kinds * block.weights) @ chances.T)
        if move_items:
            if len(table) > 1:
                messages = self.truths.messages(table.T @ kinds, beliefs)
            else:
                messages = self.truths.messages(table.T, beliefs) * kinds
            inertia = _INERTIA if self.steps else 0
            sent *= inertia
            sent += (1 - inertia) * np.maximum(messages, 1e-6).transpose(1, 0, 2)
        return float(np.log(likelihood) @ block.weights.astype(float))


def _summed(summing: sparse.csc_array, messages: np.ndarray) -> np.ndarray:
    return np.stack([summing @ row for row in np.log(messages)])


def _combined(logs: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, float]:
    """Beliefs from their summed messages and prior, and the sum of their log normalisers."""
    logs = logs + np.log(prior, dtype=np.float32)
    top = logs.max(axis=0)
    beliefs = np.exp(np.maximum(logs - top, -25))  # products of smaller numbers would be slow denormals
    total = beliefs.sum(axis=0)
    return beliefs / total, float(np.sum(top + np.log(total), dtype=float))
