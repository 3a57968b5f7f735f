"""The partly observed graph of the paper's §2.3."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from explorer.core import check_dense_size
from explorer.crowd.population import truly_same
from explorer.data.random_streams import random_stream
from explorer.inputs import AnswersLike, as_answers


@dataclass(frozen=True, eq=False)
class Adjacency:
    """A graph of the items, with one answer for each of the m pairs that were asked about.

    Parameters
    ----------
    n : the number of items.
    first, second : (m,) the positions of each pair's two items, with first < second.
    same : (m,) true where the pair was called "same".
    """

    n: int
    first: np.ndarray
    second: np.ndarray
    same: np.ndarray

    @classmethod
    def from_answers(cls, answers: AnswersLike, seed: int = 0) -> "Adjacency":
        """Split answers into pairs. A pair with several answers keeps one at random, as in the paper.

        Parameters
        ----------
        answers : queries of any size.
        seed : fixes which answer is kept.

        Returns
        -------
        The graph, with the items in the order of `answers.items`.
        """
        answers = as_answers(answers)
        pairs = answers.pairs()
        tie_break = random_stream(seed, "pick among repeats").integers(1 << 22, size=len(pairs.same))
        keys = pairs.first.astype(np.int64) * answers.n_items + pairs.second
        # One sort of packed numbers orders by pair, then by the tie-break, and carries the answer along.
        packed = np.sort(keys << 23 | tie_break << 1 | pairs.same)
        kept = packed[np.diff(packed >> 23, prepend=-1) != 0]
        first, second = np.divmod(kept >> 23, max(answers.n_items, 1))
        return cls(answers.n_items, first.astype(np.int32), second.astype(np.int32), (kept & 1).astype(bool))

    def __len__(self) -> int:
        return len(self.same)

    @property
    def seen(self) -> float:
        """The share of all pairs that was asked about."""
        return len(self) / max(self.n * (self.n - 1) / 2, 1)

    def weighted(self, values: np.ndarray) -> sparse.csr_array:
        """A symmetric sparse matrix from a value for each asked pair, and 0 elsewhere."""
        used = values != 0
        entries = (values[used].astype(float), (self.first[used], self.second[used]))
        upper = sparse.csr_array(entries, shape=(self.n, self.n))
        return upper + upper.T

    def zero_filled(self) -> sparse.csr_array:
        """The paper's A: 1 for "same" and on the diagonal, and 0 for both "different" and "not asked"."""
        return self.weighted(self.same) + sparse.eye_array(self.n, format="csr")

    def to_numpy(self, not_asked: float = np.nan) -> np.ndarray:
        """Build the adjacency matrix as a dense array.

        Parameters
        ----------
        not_asked : the value for pairs that were not asked. 0 gives the paper's A.

        Returns
        -------
        An (n, n) array with 1 for "same" and on the diagonal, and 0 for "different".
        """
        check_dense_size(self.n, "A dense adjacency matrix")
        matrix = np.full((self.n, self.n), not_asked, float)
        matrix[self.first, self.second] = matrix[self.second, self.first] = self.same
        np.fill_diagonal(matrix, 1)
        return matrix

    def wrong(self, truth: np.ndarray) -> np.ndarray:
        """A mask of the pairs whose answer contradicts `truth`, in which -1 marks an outlier."""
        return self.same != truly_same(truth[self.first], truth[self.second])

    def among(self, chosen: np.ndarray) -> "Adjacency":
        """The graph of the items in the mask `chosen`, which are numbered anew from 0."""
        position = np.cumsum(chosen, dtype=np.int32) - 1
        kept = chosen[self.first] & chosen[self.second]
        return Adjacency(
            int(chosen.sum()), position[self.first[kept]], position[self.second[kept]], self.same[kept]
        )

    def counts_by_cluster(self, labels: np.ndarray, k: int) -> tuple[sparse.csr_array, sparse.csr_array]:
        """(n, k) counts of each item's pairs with each cluster's members: those asked, and those called "same"."""
        members = np.flatnonzero(labels >= 0)
        membership = sparse.csr_array((np.ones(len(members)), (members, labels[members])), shape=(self.n, k))
        return self.weighted(np.ones(len(self))) @ membership, self.weighted(self.same) @ membership
