"""Precision and recall over pairs of items, as record matching is scored."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class PairScores:
    """How well the pairs that share a cluster agree with the true matches.

    `precision`, `recall` and `f1` follow from the counts. A share of no pairs is NaN.

    Parameters
    ----------
    correct : the number of true matches that share a cluster.
    found : the number of scored pairs that share a cluster.
    true : the number of true matches.
    over : which pairs were scored, in words.
    never_asked : how many true matches were in no answered query, or None if the answers were not given.
    """

    correct: int
    found: int
    true: int
    over: str
    never_asked: int | None = None

    @property
    def precision(self) -> float:
        """The share of the pairs found that are true matches."""
        return _share(self.correct, self.found)

    @property
    def recall(self) -> float:
        """The share of the true matches that were found."""
        return _share(self.correct, self.true)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return _share(2 * self.correct, self.found + self.true)

    def to_frame(self) -> pd.DataFrame:
        """Lay the scores out as a table.

        Returns
        -------
        One row, with a column for each score and count.
        """
        return pd.DataFrame(
            [{"precision": self.precision, "recall": self.recall, "f1": self.f1} | asdict(self)]
        )

    def _repr_html_(self) -> str:
        return f"<p>{self}</p>"

    def __str__(self) -> str:
        precision, recall, f1 = (
            "undefined" if np.isnan(share) else f"{share:.3f}"
            for share in (self.precision, self.recall, self.f1)
        )
        text = (
            f"precision {precision}, recall {recall}, F1 {f1} over {self.over}. "
            f"True matches found: {self.correct:,} of {self.true:,}. False ones: {self.found - self.correct:,}"
        )
        if self.never_asked is None:
            return text
        return f"{text}. True matches never asked about, or only skipped: {self.never_asked:,}"


def pairs_inside(*labellings: np.ndarray) -> int:
    """The number of pairs of items that share a label in every one of the labellings, without listing them."""
    sizes = np.unique(np.column_stack(labellings), axis=0, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def _share(part: int, whole: int) -> float:
    return part / whole if whole else np.nan
