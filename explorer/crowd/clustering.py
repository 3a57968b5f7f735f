"""The result of every crowd method."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.crowd.population import OUTLIER
from explorer.metrics import Scores, score

UNASKED = -2
"""The label of an item that occurs in no query."""

Truth = pd.Series | Mapping[str, object]
"""Each item's true class, by item id."""


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """`labels` holds 0, 1, … from the largest cluster down, -1 for an outlier and -2 for "never asked".

    The likelihood method also gives `probabilities` (items × clusters, and a last column for outliers if they were
    allowed), each item's `confidence` in its own cluster, and `workers`: skill (0 is random clicking), bias towards
    "same", their 90% intervals, and the probability of being `random`.
    """

    items: tuple[str, ...]
    labels: np.ndarray
    method: str
    k_estimated: bool = False
    confidence: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    probabilities: np.ndarray | None = None
    workers: pd.DataFrame | None = None

    @property
    def expected_misplaced(self) -> float | None:
        """How many of the items that were asked about are expected to be in the wrong cluster."""
        return None if self.confidence is None else float(np.nansum(1 - self.confidence))

    @property
    def k(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels >= 0])

    def to_frame(self, names: Mapping[int, str] | None = None) -> pd.DataFrame:
        """`item,cluster[,confidence]`. A cluster is its name or "1", "2", …; "outlier"; or empty if never asked."""
        spelled = [(names or {}).get(label) or str(label + 1) for label in range(self.k)]
        frame = pd.DataFrame(
            {"item": self.items, "cluster": np.array([*spelled, "", "outlier"], dtype=object)[self.labels]}
        )
        if self.confidence is not None:
            frame["confidence"] = self.confidence.round(4)
        return frame

    def over(self, items: tuple[str, ...]) -> "Clustering":
        """The same clustering in the order of `items`, of which the new ones were never asked about."""
        rows = pd.Index(self.items).get_indexer(pd.Index(items))

        def spread(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else np.insert(values, len(values), np.nan, axis=0)[rows]

        new = int((rows < 0).sum())
        never_asked = [f"Never asked about, so in no cluster: {counted(new, 'item')}."] if new else []
        return replace(
            self,
            items=items,
            labels=np.append(self.labels, UNASKED)[rows],
            confidence=spread(self.confidence),
            probabilities=spread(self.probabilities),
            notes=(*never_asked, *self.notes),
        )

    def score(self, truth: Truth) -> Scores:
        """Scores over the items that were asked about and have a true class. Outliers count as one class."""
        classes = true_classes(self.items, truth)
        scored = classes.notna().to_numpy() & (self.labels != UNASKED)
        if not scored.any():
            raise InputError(
                "None of the items that were asked about has a true class, so nothing can be scored."
            )
        return score(classes[scored], self.labels[scored])

    def __str__(self) -> str:
        sizes = ", ".join(f"{size:,}" for size in self.sizes[:12]) + (", …" if self.k > 12 else "")
        text = (
            f"{counted(self.k, 'cluster')} ({sizes}) by the {self.method} method" if self.k else "no clusters"
        )
        outliers = int((self.labels == OUTLIER).sum())
        return text + (f", and {counted(outliers, 'outlier')}" if outliers else "")

    def __repr__(self) -> str:
        return f"<Clustering: {self}>"

    def _repr_html_(self) -> str:
        return f"<p><b>{self}</b></p>{self.to_frame().head().to_html(index=False)}"


def true_classes(items: tuple[str, ...], truth: Truth) -> pd.Series:
    """The class of each item, missing where the truth has none."""
    known = pd.Series(truth, dtype=object).rename(index=str)
    if known.index.has_duplicates:
        raise InputError(f"The truth lists item {known.index[known.index.duplicated()][0]!r} twice.")
    classes = known.reindex(list(items))
    if classes.isna().all():
        raise InputError(
            f"The truth names none of the answers' items: it has {list(known.index[:3])}, they have "
            f"{list(items[:3])}. Ids are compared as text, so 007 is not 7."
        )
    return classes


def largest_first(labels: np.ndarray) -> np.ndarray:
    """Renumber clusters from the largest down, ties by first member. Negative labels stay."""
    placed = labels >= 0
    codes = pd.factorize(labels[placed])[0]
    renumbered = labels.copy()
    renumbered[placed] = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]
    return renumbered
