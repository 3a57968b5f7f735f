"""A result in which some items have new probabilities, with all that follows from them."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from explorer.crowd.clustering import Clustering
from explorer.crowd.population import OUTLIER


def revised(found: Clustering, rows: np.ndarray, chances: np.ndarray) -> Clustering:
    """`chances` is (rows, clusters), with a last column for any outliers. The clusters keep their labels."""
    labels, confidence, probabilities, matches = found.labels.copy(), None, None, found.matches
    labels[rows] = np.where((best := chances.argmax(axis=1)) == found.k, OUTLIER, best)
    if found.confidence is not None:
        confidence = found.confidence.copy()
        confidence[rows] = chances.max(axis=1)
    if found.probabilities is not None:
        old = found.probabilities
        probabilities = old.copy() if isinstance(old, np.ndarray) else old.tolil()
        probabilities[rows] = np.pad(chances, ((0, 0), (0, old.shape[1] - chances.shape[1])))
        probabilities = probabilities if isinstance(old, np.ndarray) else sparse.csr_array(probabilities)
    if matches is not None and probabilities is not None:
        matches, real = matches.copy(), probabilities[:, : found.k]
        touched = np.isin(matches.row, rows) | np.isin(matches.col, rows)
        matches.data[touched] = (real[matches.row[touched]] * real[matches.col[touched]]).sum(axis=1)
    return replace(found, labels=labels, confidence=confidence, probabilities=probabilities, matches=matches)
