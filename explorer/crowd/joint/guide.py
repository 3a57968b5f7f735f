"""What the features add to a clustering: how far they are trusted, and where they would put any item."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import InputError
from explorer.crowd.joint.prior import Trust
from explorer.crowd.joint.space import ItemSpace
from explorer.data.features import Features, dense
from explorer.inputs import as_features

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

    def chances(self, new: Any) -> np.ndarray:
        """(new items, clusters)."""
        if self.trust is None or self.beliefs is None:
            raise InputError(f"This result cannot place new items. {self.verdict}")
        space = ItemSpace.of(self.features)
        scores = space.scores_of_new(self.beliefs[:, : space.n], space.place(self._rows(new)))
        return self.trust.chances(scores).T

    def _rows(self, new: Any) -> Any:
        own = self.features
        if isinstance(new, list | tuple) and new and all(isinstance(text, str) for text in new):
            return own.vectors_of(new)
        if not isinstance(new, Features | pd.DataFrame):
            rows = new if sparse.issparse(new) else np.atleast_2d(np.asarray(new, float))
        elif (features := as_features(new)).terms:
            return own.vectors_of(features.texts)
        else:
            order = pd.Index(features.names).get_indexer(pd.Index(own.names))
            rows = features.matrix if (order < 0).any() else features.matrix[:, order]
        if rows.shape[1] != len(own.names) or not np.isfinite(rows.sum()):
            raise InputError(f"Each new item needs a finite number for the same {len(own.names):,} features.")
        return sparse.csr_array(rows) if sparse.issparse(own.matrix) else dense(rows)


def subject_of(features: Features) -> str:
    """What to call them in a sentence."""
    return "texts" if features.texts else "pictures" if features.pictures else "features"
