"""Twins are items with identical features. Only what people say about them can tell them apart."""

from hashlib import blake2b
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse


def twin_labels(matrix: np.ndarray | sparse.csr_array) -> np.ndarray:
    """A label from 0 for each row, equal where the rows are."""
    if isinstance(matrix, np.ndarray):
        rows = ((row + 0.0).tobytes() for row in matrix)  # -0 becomes 0
    else:
        plain = matrix.copy()
        plain.sum_duplicates()
        plain.eliminate_zeros()
        rows = (plain.indices[a:b].tobytes() + plain.data[a:b].tobytes() for a, b in pairwise(plain.indptr))
    return pd.factorize(np.array([blake2b(row, digest_size=16).digest() for row in rows], object))[0]


def mean_over_twins(values: np.ndarray, labels: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """For each row, the mean of the `counted` rows with its label, or 0 if there are none."""
    rows = np.flatnonzero(counted)
    weights = 1 / np.bincount(labels[rows])[labels[rows]]
    means = sparse.csr_array((weights, (labels[rows], rows)), shape=(labels.max() + 1, len(labels)))
    return np.asarray(means @ values)[labels]
