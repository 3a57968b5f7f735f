"""Points in the plane, after Figure 1 of the Perception Embedded paper."""

import numpy as np
import pandas as pd

from explorer.core import check_seed
from explorer.data.features import Features
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.datasets.perception_data import PerceptionData

_POINTS, _SPREAD = 240, 0.07
# The clumps, as (x1, x2). Left and right lie further apart than high and low.
_HIGH, _LOW = np.array([[0.25, 0.85], [1.15, 0.85]]), np.array([[0.25, 0.25], [1.15, 0.25]])


def make_misleading_seeds(seed: int = 0, *, misleading: bool = True) -> PerceptionData:
    """Four clumps of points. The user's groups are the "high" two and the "low" two, so x1 does not matter.

    Each seed's perception vector is one number: 1 if she finds it high, and 0 if not.

    Parameters
    ----------
    seed : int
        The random seed.
    misleading : bool
        Whether all "high" seeds are on the left and all "low" ones on the right, or each clump has one.

    Returns
    -------
    PerceptionData
    """
    rng = np.random.default_rng(check_seed(seed))
    clump = np.arange(_POINTS) % 4
    points = (np.vstack([_HIGH, _LOW])[clump] + _SPREAD * rng.normal(size=(_POINTS, 2))).clip(0)
    items = tuple(f"p{row:03}" for row in range(_POINTS))
    tags = pd.DataFrame({"high": clump < 2, "low": clump >= 2}, index=list(items))
    truth = [("", "high" if each < 2 else "low", item) for each, item in zip(clump, items, strict=True)]
    seeds = [(*truth[row], float(clump[row] < 2)) for row in ((0, 4, 3, 7) if misleading else (0, 1, 2, 3))]
    where = "differ in x1 too" if misleading else "come from every clump"
    return PerceptionData(
        "misleading-seeds" if misleading else "representative-seeds",
        Features(points, items, ("x1", "x2")),
        Seeds(pd.DataFrame(seeds, columns=[*MEMBERSHIP, "high"])),
        pd.DataFrame(truth, columns=MEMBERSHIP),
        f'Simulated: "high" and "low" depend on x2 alone. The seeds {where}.',
        simulated=True,
        tags=tags.rename_axis("item"),
    )
