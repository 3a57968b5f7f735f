"""Recall, precision and F for overlapping groups (Cheng et al., 2016, §4)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp

from explorer.core import InputError

_TOLERANCE = 1e-6


class FScore(NamedTuple):
    """How well overlapping groups match the true ones. Each score runs from 0 to 1, and 1 is perfect.

    Parameters
    ----------
    recall : the share of a true group's items that were found, averaged over the true groups.
    precision : the share of a found group's items that are in its true group, averaged likewise.
    f : the harmonic mean of the two.
    """

    recall: float
    precision: float
    f: float

    def to_frame(self) -> pd.DataFrame:
        """Lay the scores out as a table.

        Returns
        -------
        One row, with the columns `recall`, `precision` and `f`.
        """
        return pd.DataFrame([self._asdict()])


def f_score(truth: ArrayLike, found: ArrayLike, all_items: bool = False) -> FScore:
    """Score groups that may overlap, after pairing found with true groups in the way that gives the highest F.

    Precision counts only items that are in some true group (the paper's footnote 4). A true group without a
    partner scores 0, and an empty one is ignored.

    Parameters
    ----------
    truth : (n_items, n_true_groups) mask, true where an item belongs to a group.
    found : (n_items, n_found_groups) mask for the same items. The order of its groups does not matter.
    all_items : whether precision counts the items in no true group too.

    Returns
    -------
    Recall, precision and F. All three are NaN if no item is in a true group.

    Examples
    --------
    >>> f_score([[1, 0], [0, 1], [0, 0]], [[1, 1], [1, 0], [1, 1]]).precision
    0.75
    """
    true, predicted = np.asarray(truth, bool), np.asarray(found, bool)
    if true.ndim != 2 or predicted.ndim != 2 or len(true) != len(predicted):
        raise InputError(
            f"Scoring needs two items × groups masks, not shapes {true.shape} and {predicted.shape}."
        )
    picked = true.any(axis=1) | all_items
    if not true.any():
        return FScore(np.nan, np.nan, np.nan)
    true, predicted = true[picked][:, true.any(axis=0)], predicted[picked]
    shared = true.T.astype(float) @ predicted / true.shape[1]
    return _best_matching(shared / true.sum(axis=0)[:, None], shared / np.maximum(predicted.sum(axis=0), 1))


def paired_groups(truth: np.ndarray, found: np.ndarray) -> dict[int, int]:
    """The true group of each found one that has a partner, as `f_score` weighs them."""
    score, picked = f_score(truth, found), truth.any(axis=1)
    if not score.f > 0:
        return {}
    shared = truth.T.astype(float) @ found
    recall, precision = (
        shared / truth.sum(axis=0).clip(1)[:, None],
        shared / found[picked].sum(axis=0).clip(1),
    )
    rows, columns = linear_sum_assignment(_tangent(recall, precision, _tangent_point(score)), maximize=True)
    return dict(zip(columns.tolist(), rows.tolist(), strict=True))


def _best_matching(recall: np.ndarray, precision: np.ndarray) -> FScore:
    """F is not a sum over pairs of groups, but it is the minimum over t of 2(t² R + (1 − t)² P), which is one.

    So for each t an assignment problem gives both a matching and a bound on F. They usually meet in a few steps.
    """
    best, bound, tangents = FScore(0.0, 0.0, 0.0), np.inf, [0.5]
    while True:
        weights = _tangent(recall, precision, tangents[-1])
        pairs = linear_sum_assignment(weights, maximize=True)
        latest = _scores(recall[pairs].sum(), precision[pairs].sum())
        best, bound = max(best, latest, key=lambda scores: scores.f), min(bound, weights[pairs].sum())
        if bound <= best.f + _TOLERANCE:
            return best
        if _tangent_point(latest) in tangents:
            return _close_gap(recall, precision, tangents, best)
        tangents.append(_tangent_point(latest))


def _close_gap(recall: np.ndarray, precision: np.ndarray, tangents: list[float], best: FScore) -> FScore:
    """Maximise the least of the tangents over matchings, adding one tangent a round."""
    rows, columns = np.nonzero(recall)
    recalls, precisions, size = recall[rows, columns], precision[rows, columns], len(rows)
    # The variables are a binary one for each pair of groups that share items, and then the bound on F.
    ends = (np.r_[rows, len(recall) + columns], np.tile(np.arange(size), 2))
    once = LinearConstraint(sparse.csc_array((np.ones(2 * size), ends), (sum(recall.shape), size + 1)), ub=1)
    is_binary = np.r_[np.ones(size), 0]
    while True:
        below = LinearConstraint([np.r_[_tangent(recalls, precisions, t), -1] for t in tangents], lb=0)
        result = milp(
            is_binary - 1,
            integrality=is_binary,
            bounds=Bounds(0, 1),
            constraints=[once, below],
            options={"mip_rel_gap": _TOLERANCE},
        )
        chosen = result.x[:-1] > 0.5
        latest = _scores(recalls[chosen].sum(), precisions[chosen].sum())
        best = max(best, latest, key=lambda scores: scores.f)
        if result.x[-1] <= best.f + _TOLERANCE or _tangent_point(latest) in tangents:
            return best
        tangents.append(_tangent_point(latest))


def _tangent(recall: np.ndarray, precision: np.ndarray, t: float) -> np.ndarray:
    return 2 * (t**2 * recall + (1 - t) ** 2 * precision)


def _tangent_point(scores: FScore) -> float:
    return scores.precision / (scores.recall + scores.precision)


def _scores(recall: float, precision: float) -> FScore:
    f = 2 * recall * precision / (recall + precision) if recall else 0.0
    return FScore(float(recall), float(precision), float(f))
