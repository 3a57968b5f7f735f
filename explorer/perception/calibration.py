"""Chances that mean what they say: scores are scaled so as to predict the seeds that were held out."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

_PRIOR_SPREAD = 0.35  # of the scale's logarithm; a handful of seeds moves it little
_SLIPS = 0.01  # some items look just like another group


def held_out_folds(item: np.ndarray, group: np.ndarray) -> list[np.ndarray]:
    """Two masks of seeds to hide, or none. Each takes a third, so that what is left predicts nearly as well as all."""
    rank = np.zeros(len(item), int)
    for own in (group == each for each in np.unique(group)):
        rank[own] = np.unique(item[own], return_inverse=True)[1]
    spare = np.bincount(group, rank > 0)[group] > 0 if len(group) else rank > 0
    return [spare & (rank % 3 == fold) for fold in (1, 0)] if spare.any() else []


def chances(scores: np.ndarray, scale: float) -> np.ndarray:
    """A score of -inf marks a group that is not open to the item."""
    is_open = np.isfinite(scores)
    return np.asarray(
        (1 - _SLIPS) * softmax(scale * scores, axis=1) + _SLIPS * is_open / is_open.sum(axis=1)[:, None]
    )


def fitted_scale(held_out_scores: np.ndarray, right: np.ndarray, usual: float) -> float:
    def loss(log_ratio: float) -> float:
        given = chances(held_out_scores, usual * np.exp(log_ratio))[np.arange(len(right)), right]
        return float(-np.log(given + 1e-9).sum() + (log_ratio / _PRIOR_SPREAD) ** 2 / 2)

    return usual * float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))
