"""What each way of explaining the answers delivers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Explanation:
    """`labels` run from 0, with -1 for outliers; `probabilities` has a column for each, and a last one for outliers.

    `match` is each asked pair's chance of sharing a cluster. `workers` has their skill and bias, by worker code.
    """

    structure: str
    labels: np.ndarray
    probabilities: np.ndarray | sparse.csr_array
    confidence: np.ndarray
    match: np.ndarray
    workers: pd.DataFrame | None
    notes: tuple[str, ...] = ()
