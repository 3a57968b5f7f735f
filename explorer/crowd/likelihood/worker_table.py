"""Each worker's skill and bias, with how sure they are."""

import numpy as np
import pandas as pd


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
