"""What every crowd data set comes as."""

from dataclasses import dataclass, field

import pandas as pd

from explorer.data.answers import Answers


@dataclass(frozen=True, eq=False)
class CrowdData:
    """A crowd's answers, with the truth and their source.

    Parameters
    ----------
    name : the name that `load_sample` or `fetch_crowd` takes.
    answers : what the crowd said.
    truth : the true class of each item, indexed by the item's id; or None.
    description : what was asked and of whom, in a sentence or two.
    citation : whom to credit.
    simulated : True if no person gave these answers.
    """

    name: str
    answers: Answers
    truth: pd.Series | None = field(repr=False)
    description: str
    citation: str
    simulated: bool
