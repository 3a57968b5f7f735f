"""Scores for groups that do not overlap."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.special import entr

from explorer.core import InputError


@dataclass(frozen=True)
class Scores:
    """How well clusters match the true classes.

    VI rewards merging clusters, so read it beside `ari` and `one_cluster_vi`.

    Parameters
    ----------
    vi : the variation of information, in nats. 0 is perfect.
    ari : the adjusted Rand index. 1 is perfect, and random clusters score about 0.
    misplaced : the number of items in the wrong cluster.
    n_items : the number of items scored.
    one_cluster_vi : the VI of putting every item in one cluster.
    """

    vi: float
    ari: float
    misplaced: int
    n_items: int
    one_cluster_vi: float

    def to_frame(self) -> pd.DataFrame:
        """Lay the scores out as a table.

        Returns
        -------
        One row, with a column for each score.
        """
        return pd.DataFrame([asdict(self)])

    def _repr_html_(self) -> str:
        return f"<p>{self}</p>"

    def __str__(self) -> str:
        return (
            f"VI {self.vi:.3f} (all in one cluster: {self.one_cluster_vi:.3f}), ARI {self.ari:z.3f}, "
            f"{self.misplaced:,} of {self.n_items:,} items misplaced"
        )


def score(truth: ArrayLike, labels: ArrayLike) -> Scores:
    """Compare clusters with the true classes by every score.

    Parameters
    ----------
    truth : (n,) the true class of each item, as numbers or names.
    labels : (n,) the cluster of each item, in the same order. The clusters' names need not match the classes'.

    Returns
    -------
    VI, ARI and the number of misplaced items.
    """
    table = _Contingency(truth, labels)
    return Scores(table.vi(), table.ari(), int(table.misplaced().sum()), table.n, _entropy(table.rows))


def variation_of_information(truth: ArrayLike, labels: ArrayLike) -> float:
    """Measure how much information either labelling has that the other lacks (Meilă, 2007).

    Parameters
    ----------
    truth : (n,) the true class of each item.
    labels : (n,) the cluster of each item, in the same order.

    Returns
    -------
    H(truth | labels) + H(labels | truth), in nats. It is 0 if both group the items in the same way.

    Examples
    --------
    >>> round(variation_of_information([0, 0, 1, 1], [5, 5, 5, 5]), 3)
    0.693
    """
    return _Contingency(truth, labels).vi()


def adjusted_rand_index(truth: ArrayLike, labels: ArrayLike) -> float:
    """Measure how well two labellings agree on which pairs of items belong together.

    Parameters
    ----------
    truth : (n,) the true class of each item.
    labels : (n,) the cluster of each item, in the same order.

    Returns
    -------
    1 if both group the items in the same way, and about 0 if they are unrelated.
    """
    return _Contingency(truth, labels).ari()


def misplaced(truth: ArrayLike, labels: ArrayLike) -> np.ndarray:
    """Find the items in the wrong cluster, after pairing clusters with classes one to one in the best way.

    Parameters
    ----------
    truth : (n,) the true class of each item.
    labels : (n,) the cluster of each item, in the same order.

    Returns
    -------
    An (n,) mask, true for the misplaced items.
    """
    return _Contingency(truth, labels).misplaced()


class _Contingency:
    """How many items each class shares with each cluster. It is counted once for all the scores."""

    def __init__(self, truth: ArrayLike, labels: ArrayLike) -> None:
        one, other = np.asarray(truth), np.asarray(labels)
        if one.ndim != 1 or one.shape != other.shape or not one.size:
            raise InputError(
                f"Scoring needs two labellings of the same items, not {one.size} and {other.size}."
            )
        self._true, self._found = (pd.factorize(each, use_na_sentinel=False)[0] for each in (one, other))
        self.n, self.rows, self._columns = one.size, np.bincount(self._true), np.bincount(self._found)
        self._places, self._cells = np.unique(
            self._true * len(self._columns) + self._found, return_counts=True
        )

    def vi(self) -> float:
        return max(0.0, round(2 * _entropy(self._cells) - _entropy(self.rows) - _entropy(self._columns), 12))

    def ari(self) -> float:
        both, true, found = (int(counts @ (counts - 1)) for counts in (self._cells, self.rows, self._columns))
        pairs = self.n * (self.n - 1)
        return (
            1.0
            if both == true == found
            else 2 * (both * pairs - true * found) / ((true + found) * pairs - 2 * true * found)
        )

    def misplaced(self) -> np.ndarray:
        # Each class may also take a spare column. All are matched once, so adding 1 to each choice keeps the optimum.
        classes, (row, column) = np.arange(len(self.rows)), np.divmod(self._places, len(self._columns))
        places = np.append(row, classes), np.append(column, len(self._columns) + classes)
        weights = sparse.csr_matrix((np.append(self._cells + 1.0, np.ones(len(classes))), places))
        return min_weight_full_bipartite_matching(weights, maximize=True)[1][self._true] != self._found


def _entropy(counts: np.ndarray) -> float:
    return float(entr(counts / counts.sum()).sum())
