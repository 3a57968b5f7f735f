"""Beliefs to start a fit from, all read from the spectrum of the answers."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from explorer.crowd.likelihood.factors import Form, forms_of
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.spectral import kmeans, top_eigenpairs, unit_rows
from explorer.data.answers import Answers, Pairs

_DOUBT = 1e-3  # no start rules a cluster out
_NOISE_EDGE = (
    2.1  # a matrix of pure noise has eigenvalues up to 2 root-mean-square row lengths, and a little more
)


def softened(labels: np.ndarray, k: int) -> np.ndarray:
    """(k, n) beliefs; a label outside 0 … k − 1 means no opinion."""
    return (labels == np.arange(k)[:, None]) + np.float32(0.1 / k)


class SpectralStarts:
    """`partners` is the mean number of others that an item was compared with."""

    def __init__(self, answers: Answers, seed: int) -> None:
        self.matrix, self._seed = _centred_answers(answers), seed
        self.partners = self.matrix.nnz / answers.n_items
        self._values, self._vectors = np.empty(0), np.empty((answers.n_items, 0))

    def labels(self, k: int) -> np.ndarray:
        if k == 1:
            return np.zeros(len(self._vectors), int)
        if len(self._values) < k - 1:
            self._values, self._vectors = top_eigenpairs(self.matrix, k - 1, tol=1e-2)
        return kmeans(unit_rows(self._vectors[:, : k - 1]), k, self._seed, starts=3)

    def count(self, most: int) -> int:
        """One more than the eigenvalues that stand out from noise."""
        wanted = 4
        while True:
            self._values, self._vectors = top_eigenpairs(self.matrix, wanted, tol=0.05)
            standing_out = int(np.sum(self._values > _NOISE_EDGE * _row_length(self.matrix)))
            if standing_out < wanted or wanted >= most:
                return standing_out + 1
            wanted *= 2

    def misfits(self, beliefs: np.ndarray) -> np.ndarray:
        """A new cluster, of the tenth of the items that agree least with their own."""
        agreement = np.einsum("nk,kn->n", self.matrix @ beliefs.T, beliefs) / (beliefs.sum(axis=1) @ beliefs)
        return np.asarray(2.0 * (agreement <= np.quantile(agreement, 0.1)) + 10 * _DOUBT)

    def merged(self, fit: Fit) -> np.ndarray:
        """Dissolve the empty clusters, or else join the two whose answers with all clusters are most alike."""
        real = fit.k - fit.outliers
        beliefs, sizes = fit.beliefs[:real], fit.sizes[:real] + _DOUBT
        empty = np.bincount(fit.beliefs.argmax(axis=0), minlength=fit.k)[:real] == 0
        if empty.any() and not empty.all():
            return np.delete(fit.beliefs, np.flatnonzero(empty), axis=0) + _DOUBT
        profiles = beliefs @ (self.matrix @ beliefs.T) / sizes[:, None] / np.sqrt(sizes)
        gram = profiles @ profiles.T
        loss = (np.diag(gram)[:, None] + np.diag(gram) - 2 * gram) / (1 / sizes[:, None] + 1 / sizes)
        kept, gone = np.unravel_index(np.argmin(np.where(np.tri(real, dtype=bool), np.inf, loss)), loss.shape)
        merged = fit.beliefs + _DOUBT
        merged[kept] += merged[gone]
        return np.delete(merged, gone, axis=0)

    def splits(
        self,
        beliefs: np.ndarray,
        real: int,
        count: int,
        unlike: np.ndarray | None = None,
        clear: bool = False,
    ) -> Iterator[np.ndarray]:
        """Cut each of `count` clusters by its own leading eigenvector, those that stand out most from noise first.

        A cluster that was two in `unlike` has just been merged, and is not cut again. With `clear`, neither is one
        whose eigenvector could be noise.
        """
        labels, cuts = beliefs.argmax(axis=0), []
        for label in range(real):
            members = np.flatnonzero(labels == label)
            if len(members) < 4 or not (block := self.matrix[members][:, members]).nnz:
                continue
            block.data -= block.data.mean()
            values, vectors = top_eigenpairs(block, 1, tol=1e-2)
            strength = values[0] / _row_length(block)
            was_two = unlike is not None and len(np.unique(unlike[:, members].argmax(axis=0))) > 1
            if not was_two and (not clear or self._beats_shuffling(block, values[0])):
                cuts.append((strength, label, members[vectors[:, 0] > 0]))
        for _, label, side in sorted(cuts, key=lambda cut: -cut[0])[:count]:
            split = np.vstack([np.zeros_like(beliefs[:1]), beliefs]) + _DOUBT
            split[0, side], split[label + 1, side] = split[label + 1, side], _DOUBT
            yield split

    def _beats_shuffling(self, block: sparse.csr_array, eigenvalue: float) -> bool:
        """In a sparse block, noise reaches higher than theory says, so it is measured on shuffled answers."""
        upper = sparse.triu(block, format="csr")
        upper.data = np.random.default_rng(self._seed).permutation(upper.data)
        return bool(eigenvalue > _NOISE_EDGE / 2 * top_eigenpairs(upper + upper.T, 1, tol=1e-2)[0][0])


def _row_length(matrix: sparse.csr_array) -> float:
    return float(np.sqrt(np.sum(matrix.data**2, dtype=float) / matrix.shape[0] + 1e-12))


def centred_votes(answers: Answers) -> tuple[Pairs, np.ndarray]:
    """The pairs that could have been called the same, and each vote less what a blind worker would give.

    That is the worker's own rate of "same", or in a forced choice an even share among the pairs on offer.
    """
    pairs, forms = answers.pairs(), forms_of(answers)
    if (forms == Form.NEARER).any():
        anchor = answers.queries[pairs.answer, 0]
        offered = (forms[pairs.answer] != Form.NEARER) | (pairs.first == anchor) | (pairs.second == anchor)
        pairs = Pairs(*(column[offered] for column in pairs))
    workers = np.zeros(len(answers), int) if answers.workers is None else answers.workers
    free = (forms <= Form.TRIANGLE)[pairs.answer]
    same, asked = (np.bincount(workers[pairs.answer], votes) for votes in (pairs.same & free, free))
    rates = (same + 5 * same.sum() / max(asked.sum(), 1)) / (asked + 5)
    blind = np.select([forms == Form.ODD_ONE_OUT, forms == Form.NEARER], [1 / 3, 1 / 2], rates[workers])
    return pairs, pairs.same - blind[pairs.answer]


def _centred_answers(answers: Answers) -> sparse.csr_array:
    """The centred votes, evened out for how often items were shown."""
    (pairs, votes), n = centred_votes(answers), answers.n_items
    cells = (pairs.first, pairs.second)
    upper, asked = (
        sparse.csr_array((v.astype(np.float32), cells), shape=(n, n)) for v in (votes, np.ones(len(votes)))
    )
    upper.data /= np.sqrt(asked.data)
    degree = np.diff(asked.indptr) + np.bincount(asked.indices, minlength=n)
    scale = sparse.diags_array((degree + degree.mean()).astype(np.float32) ** -0.5)
    upper = scale @ upper @ scale
    return sparse.csr_array(upper + upper.T)
