"""Records of two tables, whose ids may overlap. As items they are called `table:id`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

SIDES = ("left", "right")
"""The names of two tables that a file does not name."""


def record_ids(tables: np.ndarray | str, ids: np.ndarray) -> np.ndarray:
    """Both hold texts, as objects. An empty id stays empty."""
    return np.where(ids == "", ids, tables + ":" + ids)


def truth_about(items: Sequence[str], truth: pd.Series) -> pd.Series:
    """A truth by `left` and `right` ids, with its tables' names if these items have them. Any other as it is."""
    if tuple(truth.index.names) != SIDES or not any(item.startswith(f"{SIDES[0]}:") for item in items):
        return truth
    ends = [truth.index.get_level_values(side).astype(str).to_numpy(object) for side in SIDES]
    if pd.Index(ends[0]).isin(items).any():
        return truth
    return truth.set_axis(pd.MultiIndex.from_arrays([*map(record_ids, SIDES, ends)]))
