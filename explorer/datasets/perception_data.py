"""What every perception data set comes as."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explorer.data.features import Features
from explorer.data.seeds import Seeds


@dataclass(frozen=True, eq=False)
class PerceptionData:
    """Items, users' seeds and their true groups.

    Parameters
    ----------
    name, description : str
    features : Features
    seeds : Seeds
    truth : DataFrame
        `user,group,item`, a row for each true membership.
    simulated : bool
        Whether the users are simulated.
    images : array of shape (items, height, width), optional
        1 is ink and 0 is paper.
    tags : bool DataFrame of shape (items, tags), optional
        What the users' groups were made from.
    """

    name: str
    features: Features
    seeds: Seeds
    truth: pd.DataFrame = field(repr=False)
    description: str
    simulated: bool
    images: np.ndarray | None = field(default=None, repr=False)
    tags: pd.DataFrame | None = field(default=None, repr=False)
