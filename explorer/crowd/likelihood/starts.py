"""Beliefs to start a fit from, all read from the spectrum of the answers."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from explorer.crowd.likelihood.factors import centred_votes
from explorer.crowd.spectral import kmeans, top_eigenpairs, unit_rows
from explorer.data.answers import Answers

DOUBT = 1e-3
"""No start rules a cluster out."""

_STANDS_OUT = 1.08  # times the largest eigenvalue of noise; the pairs of a triangle alone reach 1.04
_BLUR = 2.5  # over √items: how far below or above that the eigenvalue of a real or a false cut can lie
_SPLITS = 2


def softened(labels: np.ndarray, k: int) -> np.ndarray:
    """(k, n) beliefs; a label outside 0 … k − 1 means no opinion."""
    return (labels == np.arange(k)[:, None]) + np.float32(0.1 / k)


def merged(beliefs: np.ndarray, pair: tuple[int, int]) -> np.ndarray:
    """Beliefs with the second, later cluster of the pair joined to the first."""
    joined = beliefs + DOUBT
    joined[pair[0]] += joined[pair[1]]
    return np.delete(joined, pair[1], axis=0)


class SpectralStarts:
    """`partners` is the mean number of others that an item was compared with."""

    def __init__(self, answers: Answers, seed: int) -> None:
        (self.matrix, self._signs), self._seed = _centred_answers(answers, seed), seed
        self.partners = self.matrix.nnz / answers.n_items
        self._values, self._vectors = np.empty(0), np.empty((answers.n_items, 0))

    def labels(self, k: int) -> np.ndarray:
        if k == 1:
            return np.zeros(len(self._vectors), int)
        if len(self._values) < k - 1:
            self._values, self._vectors = top_eigenpairs(self.matrix, k - 1, tol=1e-2)
        return kmeans(unit_rows(self._vectors[:, : k - 1]), k, self._seed, starts=3)

    def count(self, most: int) -> int:
        """One more than the eigenvalues that stand out from noise. Counting stops once that passes `most`."""
        wanted, noise = 6, _STANDS_OUT * self._overall_noise
        while True:
            self._values, self._vectors = top_eigenpairs(self.matrix, min(wanted, most), tol=0.05)
            standing_out = int(np.sum(self._values > noise))
            if standing_out < wanted or wanted >= most:
                return standing_out + 1
            wanted *= 2

    def may_be_more(self, k: int) -> bool:
        """Whether the first eigenvalue that `k` clusters leave unexplained may be more than noise."""
        if len(self._values) < k:
            self._values, self._vectors = top_eigenpairs(self.matrix, k, tol=1e-2)
        return bool(
            self._values[k - 1] > (_STANDS_OUT - _BLUR / np.sqrt(len(self._vectors))) * self._overall_noise
        )

    def misfits(self, beliefs: np.ndarray) -> np.ndarray:
        """A new cluster, of the tenth of the items that agree least with their own."""
        agreement = np.einsum("nk,kn->n", self.matrix @ beliefs.T, beliefs) / (beliefs.sum(axis=1) @ beliefs)
        return np.asarray(2.0 * (agreement <= np.quantile(agreement, 0.1)) + 10 * DOUBT)

    def most_alike(self, beliefs: np.ndarray) -> tuple[int, int]:
        """The two clusters whose answers with all clusters differ least."""
        sizes = beliefs.sum(axis=1, dtype=float) + DOUBT
        profiles = beliefs @ (self.matrix @ beliefs.T) / sizes[:, None] / np.sqrt(sizes)
        gram = profiles @ profiles.T
        loss = (np.diag(gram)[:, None] + np.diag(gram) - 2 * gram) / (1 / sizes[:, None] + 1 / sizes)
        return divmod(int(np.where(np.tri(len(loss), dtype=bool), np.inf, loss).argmin()), len(loss))

    def may_be_one(self, beliefs: np.ndarray, pair: tuple[int, int]) -> bool:
        """Whether a cut through noise could part two clusters as well as they are parted."""
        labels = beliefs.argmax(axis=0)
        members = np.flatnonzero(np.isin(labels, pair))
        cut = labels[members] == pair[0]
        if cut.all() or not cut.any():
            return True
        block, cut = self.matrix[members][:, members], cut - cut.mean()
        bar = (_STANDS_OUT + _BLUR / np.sqrt(len(members))) * _noise(block, self._signs[members][:, members])
        return bool(cut @ (block @ cut) <= bar * (cut @ cut))

    def splits(self, beliefs: np.ndarray, count: int, but: int | None = None) -> Iterator[np.ndarray]:
        """Cut one of the first `count` clusters by its own leading eigenvector, where that may be more than noise."""
        labels, cuts = beliefs.argmax(axis=0), []
        for label in range(count):
            members = np.flatnonzero(labels == label)
            if label == but or len(members) < 4 or not (block := self.matrix[members][:, members]).nnz:
                continue
            block.data -= block.data.mean()
            values, vectors = top_eigenpairs(block, 1, tol=1e-2)
            strength = values[0] / _noise(block, self._signs[members][:, members])
            if strength > _STANDS_OUT - _BLUR / np.sqrt(len(members)):
                cuts.append((strength, label, members[vectors[:, 0] > 0]))
        for _, label, side in sorted(cuts, key=lambda cut: -cut[0])[:_SPLITS]:
            split = np.vstack([np.zeros_like(beliefs[:1]), beliefs]) + DOUBT
            split[0, side], split[label + 1, side] = split[label + 1, side], DOUBT
            yield split

    @cached_property
    def _overall_noise(self) -> float:
        return _noise(self.matrix, self._signs)


def _noise(block: sparse.csr_array, signs: sparse.csr_array) -> float:
    """The largest eigenvalue with random signs. In a sparse block, noise reaches higher than theory says."""
    return max(float(top_eigenpairs(block * signs, 1, tol=0.05)[0][0]), 1e-6)


def _centred_answers(answers: Answers, seed: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The centred votes, evened out for how often items were shown, and a random sign for each.

    The pairs of one query share their sign, since they depend on each other.
    """
    (pairs, votes), n = centred_votes(answers), answers.n_items
    luck = np.random.default_rng(seed).normal(size=len(answers))[pairs.answer]
    cells = (pairs.first, pairs.second)
    upper, asked, signs = (
        sparse.csr_array((v.astype(np.float32), cells), shape=(n, n))
        for v in (votes, np.ones(len(votes)), luck)
    )
    upper.data /= np.sqrt(asked.data)
    degree = np.diff(asked.indptr) + np.bincount(asked.indices, minlength=n)
    scale = sparse.diags_array((degree + degree.mean()).astype(np.float32) ** -0.5)
    upper = scale @ upper @ scale
    return sparse.csr_array(upper + upper.T), sparse.csr_array(signs + signs.T).sign()
