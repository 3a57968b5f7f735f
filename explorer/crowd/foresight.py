"""What answers that have not been given yet would do to the beliefs about items."""

import numpy as np
from scipy.special import entr, softmax

from explorer.crowd.answer_models import EDGES, AnswerModel
from explorer.crowd.clustering import Clustering
from explorer.crowd.likelihood.truths import SameOrNot
from explorer.data.answers import Answers

_IMAGINED_ANSWERS, _REHEARSALS = 50, 20


class Foresight:
    """`beliefs` is (n, k); an item that was never asked about gets the clusters' shares."""

    def __init__(self, answers: Answers, clustering: Clustering, size: int) -> None:
        self.k = max(clustering.k, 1)
        known = clustering.probabilities if clustering.k else None
        beliefs = np.ones((answers.n_items, 1)) if known is None else known[:, : self.k] + 1e-6
        self._unplaced = np.isnan(beliefs[:, 0])
        beliefs[self._unplaced] = np.nanmean(beliefs, axis=0)
        self.beliefs = beliefs / beliefs.sum(axis=1, keepdims=True)
        self.doubt = entr(self.beliefs).sum(axis=1)
        self._truths = SameOrNot(self.k, outliers=False)
        self._table = self._confusion(answers, size)

    def gains(self, queries: np.ndarray) -> np.ndarray:
        """(m, size): the entropy that each query's answer is expected to take from each of its items."""
        beliefs = self.beliefs[queries].transpose(1, 2, 0)
        remaining = np.zeros(queries.shape[::-1])
        for row in self._table:
            joint = beliefs * np.maximum(self._truths.messages(row[:, None], beliefs), 1e-12)
            remaining += entr(joint).sum(axis=1) - entr(joint.sum(axis=1))
        return self.doubt[queries] - remaining.T

    def expected_fixes(self, queries: np.ndarray, rng: np.random.Generator) -> float:
        """How many more items should be in their right cluster once these are answered, by rehearsing them."""
        items, local = np.unique(queries, return_inverse=True)
        prior, local = self.beliefs[items], local.reshape(queries.shape)
        beliefs, after = prior[local].transpose(1, 2, 0), []
        for _ in range(max(1, min(_REHEARSALS, 2_000_000 // max(queries.size * self.k, 1)))):
            truth = np.eye(self.k)[np.argmax(np.log(prior) + rng.gumbel(size=prior.shape), axis=1)]
            chances = self._table @ self._truths.chances(truth[local].transpose(1, 2, 0))
            said = np.argmax(np.log(chances) + rng.gumbel(size=chances.shape), axis=0)
            messages, logs = self._truths.messages(self._table[said].T, beliefs), np.log(prior)
            np.add.at(logs, local.T, np.log(np.maximum(messages, 1e-12)).transpose(0, 2, 1))
            after.append(softmax(logs, axis=1).max(axis=1).sum())
        return max(float(np.mean(after) - prior.max(axis=1)[~self._unplaced[items]].sum()), 0.0)

    def _confusion(self, answers: Answers, size: int) -> np.ndarray:
        """[answer, truth] as seen so far; for a size that was hardly asked, CBM with the rates of the pairs."""
        pairs, labels = answers.pairs(), self.beliefs.argmax(axis=1)
        inside = labels[pairs.first] == labels[pairs.second]
        p, q = (
            (pairs.same[mask].sum() + usual) / (mask.sum() + 1)
            for mask, usual in ((inside, 0.7), (~inside, 0.25))
        )
        counts = _IMAGINED_ANSWERS * AnswerModel("cbm", float(p), float(q)).confusion(size)
        if (rows := answers.sizes == size).any():
            left, right = np.triu_indices(size, 1)
            said, true = (
                (groups[:, None, left] == groups[:, None, right]) == EDGES[size]
                for groups in (answers.groups[rows], labels[answers.queries[rows]])
            )
            counts += said.all(axis=2).T.astype(float) @ true.all(axis=2)
        return counts / counts.sum(axis=0)
