"""The posterior of partitions as plain arrays, for the compiled sweep."""

from typing import NamedTuple

import numpy as np

N_LEVELS = 16
"""The values that a block's θ can take."""


class Rows(NamedTuple):
    """Lists of integers, laid out as the rows of a sparse matrix."""

    starts: np.ndarray
    entries: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray, n: int) -> "Rows":
        """For each number below n, the rows of the table that it occurs in."""
        starts = np.append(0, np.bincount(table.ravel(), minlength=n).cumsum())
        return cls(starts, np.argsort(table.ravel(), kind="stable") // table.shape[1])


class Terms(NamedTuple):
    """The log-probability of a partition is, up to a constant, the sum of

    - for each block, log Σ over the levels of its bell × the (pairs, levels) `evidence` of its pairs;
    - `pull` for each pair inside a cluster, `by_size[s]` for each cluster of s items, and `by_count[k]` for k clusters;
    - `coupling` for each of the (m, 3) `triads`, by which of its pairs share a cluster, read as three bits.

    `ends` is the sum of each pair's two items, and `bells` has the logs between clusters and then inside them.
    """

    pairs_of: Rows
    ends: np.ndarray
    evidence: np.ndarray
    bells: np.ndarray
    pull: np.ndarray
    by_size: np.ndarray
    by_count: np.ndarray
    triads_of: Rows
    triads: np.ndarray
    coupling: np.ndarray
