"""What the features add to a clustering: how far they are trusted, and where they would put any item."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import InputError, Progress, no_progress
from explorer.data.features import Features
from explorer.topics.placing import Placement, place
from explorer.topics.trust import Trust

BOTH, FEATURES, ANSWERS, PIN = "both", "features", "answers", "pin"
"""The values of `Clustering.placed_by`."""


@dataclass(frozen=True, eq=False)
class Guide:
    """`items` begin with the rows of `features`, spelled as in the answers. `verdict` says how far they are trusted.

    `trust` is None if the features place no item by their clusters: they are of no use, or this is matching.
    `beliefs` and `by_features` are (clusters, items), with a last row for any outliers.
    """

    features: Features
    items: tuple[str, ...]
    verdict: str
    used: bool = True
    trust: Trust | None = None
    beliefs: np.ndarray | None = None
    by_features: np.ndarray | None = None
    candidates: pd.DataFrame | None = None
    """For matching: pairs that were never asked, the likeliest first, as `item_a,item_b,probability`."""

    @property
    def subject(self) -> str:
        return subject_of(self.features)

    def place(self, new: Any, clusters: int, progress: Progress = no_progress) -> Placement:
        if self.trust is None or self.beliefs is None:
            raise InputError(f"This result cannot place new items. {self.verdict}")
        return place(self.features, self.beliefs, clusters, self.trust, new, progress)


def subject_of(features: Features) -> str:
    """What to call them in a sentence."""
    return "texts" if features.texts else "pictures" if features.pictures else "features"
