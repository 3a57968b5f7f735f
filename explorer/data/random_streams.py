"""Random numbers that depend on the seed and on what they are for."""

import numpy as np

from explorer.core import check_seed


def random_stream(seed: int, purpose: str) -> np.random.Generator:
    """Independent random numbers for each use of one seed."""
    return np.random.default_rng([check_seed(seed), *purpose.encode()])
