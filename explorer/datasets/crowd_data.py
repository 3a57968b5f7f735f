"""What every crowd data set comes as."""

from dataclasses import dataclass, field

import pandas as pd

from explorer.data.answers import Answers


@dataclass(frozen=True, eq=False)
class CrowdData:
    """Answers, with the true label of each item (indexed by item id) and where they come from."""

    name: str
    answers: Answers
    truth: pd.Series | None = field(repr=False)
    description: str
    citation: str
    simulated: bool
