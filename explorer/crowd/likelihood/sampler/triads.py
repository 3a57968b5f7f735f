"""Triangles and forced choices in the sampler: one term each, from the crowd model of belief propagation."""

import numpy as np

from explorer.crowd.likelihood.crowd_model import CrowdModel
from explorer.crowd.likelihood.factors import Form, answer_numbers, forms_of
from explorer.crowd.likelihood.sampler.noise import Noise
from explorer.crowd.likelihood.sampler.terms import Rows
from explorer.crowd.likelihood.truths import SameOrNot
from explorer.data.answers import EMPTY, Answers

_CASE_OF_BITS = np.array([4, 3, 2, 0, 1, 0, 0, 0])
"""The row of `EDGES[3]` for each way in which three pairs, read as bits, can share clusters."""


class Triads:
    """One chain's state. `items` is (m, 3), and `of_item` says which of them each item is in."""

    def __init__(self, answers: Answers, noise: Noise) -> None:
        forms = forms_of(answers)
        rows = np.flatnonzero(forms != Form.PAIR)
        self.items = np.ascontiguousarray(answers.queries[rows, :3].reshape(-1, 3), np.int64)
        self.of_item = Rows.of(self.items, answers.n_items)
        self._noise, self._said = noise, answer_numbers(answers.groups[rows, :3].reshape(-1, 3))
        self._gold = (
            np.full((len(rows), 3), EMPTY) if answers.gold is None else answers.gold[rows, :3].reshape(-1, 3)
        )
        workers = np.zeros(len(rows), int) if answers.workers is None else answers.workers[rows]
        self._worker = np.searchsorted(noise.worker_codes, workers)
        codes, self._form = np.unique(forms[rows], return_inverse=True)
        self._forms = tuple(map(Form, codes))
        self._model = CrowdModel(SameOrNot(3, outliers=False), self._forms, noise.kinds)
        self._logs = self._log_tables()

    def coupling(self) -> np.ndarray:
        """(m, 8): each answer's log-chance, by the bits of the pairs that share a cluster."""
        by_case = self._logs[self._form, self._said, self._noise.kind_of[self._worker]]
        return np.ascontiguousarray(by_case[:, _CASE_OF_BITS])

    def update(self, labels: np.ndarray) -> np.ndarray:
        """Learn the crowd model. Returns the (workers, kinds) log-likelihood of the workers' triads."""
        logs = np.zeros(self._noise.worker_beliefs.T.shape)
        if self._forms:
            case = answer_numbers(np.where(self._gold == EMPTY, labels[self.items], self._gold))
            counts = np.zeros_like(self._logs)
            np.add.at(counts, (self._form, self._said, self._noise.kind_of[self._worker], case), 1)
            self._model.learn(dict(zip(self._forms, counts, strict=True)))
            self._logs = self._log_tables()
            np.add.at(logs, self._worker, self._logs[self._form, self._said, :, case])
        return logs

    def _log_tables(self) -> np.ndarray:
        """(forms, answers, kinds, cases)."""
        tables = np.array(list(self._model.tables().values()), float).reshape(
            -1, 5, len(self._noise.kinds), 5
        )
        return np.asarray(np.log(tables + 1e-30))
