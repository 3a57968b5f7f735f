"""What either engine delivers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Explanation:
    """`labels` run from 0, with -1 for outliers; `probabilities` has a column for each, and a last one for outliers.

    The sampler's are sparse, and its labels in no order. `match` is each asked pair's chance of sharing a cluster.
    `workers` has their skill and bias, by worker code. A result that `is_guess` must not be taken as a finding.
    """

    labels: np.ndarray
    probabilities: np.ndarray | sparse.csr_array
    match: np.ndarray
    workers: pd.DataFrame | None
    notes: tuple[str, ...] = ()
    is_guess: bool = False
