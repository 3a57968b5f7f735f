"""Points in the plane, after Figure 1 of the Perception Embedded paper."""

import numpy as np
import pandas as pd

from explorer.core import check_seed
from explorer.data.features import Features
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.datasets.perception_data import PerceptionData

_POINTS, _EDGE = 240, 0.6
# Where the seeds of "high" lie, as (x1, x2); those of "right" are their mirror image.
_MISLEADING = ((0.5, 0.9), (0.8, 0.9))
_REPRESENTATIVE = ((0.25, 0.8), (0.75, 0.8))


def make_misleading_seeds(seed: int = 0, *, misleading: bool = True) -> PerceptionData:
    """Two overlapping bands of evenly scattered points: "high" is x2 > 0.6 and "right" is x1 > 0.6.

    The seeds are the members nearest to fixed places, whatever any method makes of them.

    Parameters
    ----------
    seed : int
        The random seed.
    misleading : bool
        Whether the seeds crowd towards the corner that the bands share, or spread along their band.

    Returns
    -------
    PerceptionData
    """
    rng = np.random.default_rng(check_seed(seed))
    points = rng.random((4 * _POINTS, 2))
    points = points[points.max(axis=1) > _EDGE][:_POINTS]
    items = tuple(f"p{row:03}" for row in range(len(points)))
    tags = pd.DataFrame({"high": points[:, 1] > _EDGE, "right": points[:, 0] > _EDGE}, index=list(items))
    places = np.array(_MISLEADING if misleading else _REPRESENTATIVE)
    seeds, truth = [], []
    for group, targets in (("high", places), ("right", places[:, ::-1])):
        members = np.flatnonzero(tags[group])
        nearest = np.linalg.norm(points[members] - targets[:, None], axis=2).argmin(axis=1)
        seeds += [("", group, items[row], group) for row in members[nearest]]
        truth += [("", group, items[row]) for row in members]
    where = "crowd towards the corner that the groups share" if misleading else "spread along each group"
    return PerceptionData(
        "misleading-seeds" if misleading else "representative-seeds",
        Features(points, items, ("x1", "x2")),
        Seeds(pd.DataFrame(seeds, columns=[*MEMBERSHIP, "words"])),
        pd.DataFrame(truth, columns=MEMBERSHIP),
        f'Simulated: "high" depends on x2 alone and "right" on x1 alone. The seeds {where}.',
        simulated=True,
        tags=tags.rename_axis("item"),
    )
