"""Label spreading (Zhou et al., 2004), finished by OKM*. It uses the seeds and no words."""

import numpy as np
from scipy import linalg
from sklearn.preprocessing import normalize

from explorer.perception.baselines.okm import seeded_okm
from explorer.perception.baselines.space import Space

_LEAK = 0.05


def spread_labels(space: Space, seeded: np.ndarray) -> np.ndarray:
    system = space.laplacian + _LEAK * np.eye(len(seeded))
    spread = linalg.cho_solve(linalg.cho_factor(system), seeded / seeded.sum(axis=0))
    return seeded_okm(Space(normalize(spread)), seeded)
