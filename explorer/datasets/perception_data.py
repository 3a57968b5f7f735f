"""What every perception data set comes as."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explorer.data.features import Features
from explorer.data.seeds import Seeds


@dataclass(frozen=True, eq=False)
class PerceptionData:
    """Items, users' seeds and their true groups (`user,group,item`).

    `images` (items, height, width; 1 is ink) and `tags` (items × tags, boolean) follow the features' rows.
    """

    name: str
    features: Features
    seeds: Seeds
    truth: pd.DataFrame = field(repr=False)
    description: str
    simulated: bool
    images: np.ndarray | None = field(default=None, repr=False)
    tags: pd.DataFrame | None = field(default=None, repr=False)
