"""Means over groups of items."""

import numpy as np
from scipy import sparse


def averaging(labels: np.ndarray, groups: int) -> sparse.csr_array:
    """(groups, items). Times the items' rows, it gives each group's mean. A negative label is in no group."""
    placed = np.flatnonzero(labels >= 0)
    own = labels[placed]
    return sparse.csr_array((1 / np.bincount(own)[own], (own, placed)), shape=(groups, len(labels)))
