"""Each worker's skill and bias, with how sure they are."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import log_expit, logit, softmax

from explorer.crowd.likelihood.crowd_model import IMAGINED_WORKERS, usual_shares
from explorer.crowd.likelihood.error_rates import ErrorRates

_KINDS = np.array(list(product(np.linspace(0, 2.4, 9), np.linspace(-4, 4, 17))))
_STEPS = 10


def worker_table(kinds: np.ndarray, beliefs: np.ndarray, codes: np.ndarray) -> pd.DataFrame:
    """Posterior means and 90% intervals, from rows of (skill, bias) and (kinds, workers) beliefs; by worker code."""
    table, beliefs = pd.DataFrame(index=codes), beliefs.astype(float)
    for name, values in zip(("skill", "bias"), kinds.T, strict=False):
        levels = np.unique(values)
        # Each level stands for the stretch halfway to its neighbours.
        edges = np.concatenate([levels[:1], (levels[1:] + levels[:-1]) / 2, levels[-1:]])
        shares = (values == levels[:, None]) @ beliefs + 1e-9
        cumulative = np.vstack([np.zeros(len(codes)), shares.cumsum(axis=0)])
        low, high = np.array([np.interp((0.05, 0.95), column, edges) for column in cumulative.T]).T
        table[name] = mean = values @ beliefs
        table[f"{name}_low"], table[f"{name}_high"] = np.minimum(low, mean), np.maximum(high, mean)
    return table.assign(random=(kinds[:, 0] == 0) @ beliefs)


def rate_by_errors(rates: ErrorRates) -> pd.DataFrame:
    """The table from hits and false alarms. Skill 1 and bias 0 are the crowd as a whole."""
    codes = np.flatnonzero(rates.counts.any(axis=(0, 1)))
    pooled = logit(rates.pooled())
    log_odds = pooled.mean() + _KINDS[:, 1:] + _KINDS[:, :1] * (pooled - pooled.mean())
    log_chances = log_expit(log_odds[:, :, None] * [1, -1]).reshape(len(_KINDS), 4)
    likelihood = softmax(log_chances @ rates.counts.reshape(4, -1)[:, codes], axis=0)
    shares = usual = usual_shares(_KINDS)
    for _ in range(_STEPS):
        shares = shares * (likelihood @ (1 / (shares @ likelihood))) + IMAGINED_WORKERS * usual
        shares /= shares.sum()
    return worker_table(_KINDS, shares[:, None] * likelihood / (shares @ likelihood), codes)
