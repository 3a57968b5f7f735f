"""The result of every crowd method."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import InputError, Progress, counted, from_above, no_progress
from explorer.crowd.joint.guide import Guide
from explorer.crowd.population import OUTLIER
from explorer.crowd.truth import pair_scores, true_classes
from explorer.data.answers import Answers
from explorer.data.joining import joined
from explorer.inputs import AnswersLike, TruthLike, as_answers, as_classes
from explorer.metrics import PairScores, Scores, score
from explorer.topics.placing import Placement

UNASKED = -2
"""The label of an item that occurs in no query."""

LARGE_CLUSTERS, SMALL_CLUSTERS, NO_STRUCTURE = "large clusters", "small clusters", "none"
"""The values of `Clustering.structure`."""

_SHAPE = 5.0
"""Of a negative binomial count of misplaced items. On real answers the expected count is off by about 1 / √5."""


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """The clusters that a crowd method found. Only the likelihood method gives `confidence` and what follows `notes`.

    Parameters
    ----------
    items : the n ids.
    labels : (n,) 0, 1, … from the largest cluster down; -1 for an outlier, and -2 for an item without any answer.
    method : the name of the method.
    k_estimated : whether the method chose the number of clusters.
    confidence : (n,) each item's chance of being in the right cluster; NaN without any answer.
    notes : sentences on what was assumed, and on what the answers cannot say.
    probabilities : (n, K) each item's chance for each cluster, and a last column for outliers if they were allowed.
        `confidence` is its own cluster's entry. What a row lacks of 1 is the chance of a cluster that was not found.
        With over 25 million entries and many small clusters, it is a SciPy sparse array.
    workers : a row a worker, with skill (0 is random clicking), bias towards "same", their 90% intervals,
        and the probability of being `random`.
    structure : "large clusters", "small clusters" (most items are in one of under √n), or "none".
    matches : (n, n) sparse, with each asked pair's chance of sharing a cluster; see `match_probabilities`.
    contradicted : whether the clusters go against most of the answers. Then every confidence is 0.
    placed_by : (n,) with features or pins, what placed each item: "both", "answers", "features" or "pin".
    guide : with features, whether they were `used`, and the `verdict` on how far they are trusted.
    answers : those that were clustered.
    chosen_names : the names from `with_names`, by label.
    function : the method, if it was your own.
    """

    items: tuple[str, ...]
    labels: np.ndarray
    method: str = ""
    k_estimated: bool = False
    confidence: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    probabilities: np.ndarray | sparse.csr_array | None = None
    workers: pd.DataFrame | None = None
    structure: str = ""
    matches: sparse.coo_array | None = None
    contradicted: bool = False
    placed_by: np.ndarray | None = None
    guide: Guide | None = None
    answers: Answers | None = None
    chosen_names: Mapping[int, str] = field(default_factory=dict)
    function: Callable[..., Any] | None = None

    @property
    def expected_misplaced(self) -> float | None:
        """How many of the items that were asked about are expected to be in the wrong cluster."""
        return None if self.confidence is None else float(np.nansum(1 - self.confidence))

    @property
    def misplaced_range(self) -> tuple[int, int] | None:
        """The range that holds the number of misplaced items eight or nine times in ten.

        It allows for luck, and for the error of `expected_misplaced` itself.
        """
        from scipy.special import nbdtrik

        if (expected := self.expected_misplaced) is None:
            return None
        bounds = nbdtrik([0.05, 0.95], _SHAPE, _SHAPE / (_SHAPE + max(expected, 1e-9)))
        low, high = np.ceil(bounds - 1e-9).clip(0, np.sum(self.labels != UNASKED))
        return int(low), int(high)

    @property
    def k(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels >= 0])

    @property
    def names(self) -> dict[int, str]:
        """What tables call each cluster, by label: your name for it, or else its number from 1."""
        return {label: self.chosen_names.get(label) or str(label + 1) for label in range(self.k)}

    def with_names(self, names: Mapping[Any, str]) -> "Clustering":
        """Give clusters your own names.

        Parameters
        ----------
        names : a name for each cluster, by what tables call it ("1", "2", …) or by its label (0, 1, …).

        Returns
        -------
        The same clusters under these names.
        """
        labels: dict[object, int] = {key: label for label in range(self.k) for key in (label, str(label + 1))}
        labels |= {name: label for label, name in self.names.items()}
        if unknown := [key for key in names if key not in labels]:
            raise InputError(
                f'There is no cluster {unknown[0]!r} to name. Use "1" to "{self.k}", in quotes, as tables show them; '
                f"or the labels 0 to {self.k - 1}."
            )
        return replace(self, chosen_names={**self.chosen_names, **{labels[key]: names[key] for key in names}})

    def to_frame(self, names: Mapping[Any, str] | None = None) -> pd.DataFrame:
        """List the items with their clusters.

        Parameters
        ----------
        names : as for `with_names`.

        Returns
        -------
        `item,cluster[,confidence][,placed_by]`.
        A cluster is its name or "1", "2", …; "outlier"; or empty without any answer.
        """
        spelled = np.array([*self.with_names(names or {}).names.values(), "", "outlier"], dtype=object)
        frame = pd.DataFrame({"item": self.items, "cluster": spelled[self.labels]})
        if self.confidence is not None:
            frame["confidence"] = self.confidence.round(4)
        if self.placed_by is not None:
            frame["placed_by"] = self.placed_by
        return frame

    def join(self, table: pd.DataFrame | pd.Series, on: str | None = None) -> pd.DataFrame:
        """Put the clusters beside your own columns.

        Parameters
        ----------
        table : a row for each item.
        on : the column with the items' ids, or "index" or "position". Needed only if several fit.

        Returns
        -------
        Every row of `table`, in its order, and then the columns of `to_frame`.
        """
        return joined(table, self.to_frame().set_index("item"), on)

    def plot(self) -> Any:
        """Draw the answers, with each cluster's items next to each other; or without answers, a map of the items.

        Returns
        -------
        A HoloViews element.
        """
        return from_above("plots.results:clustering_plot")(self)

    def uncertain_items(self, below: float = 0.99) -> pd.DataFrame:
        """List the items whose cluster is in doubt.

        Parameters
        ----------
        below : the confidence under which an item is listed.

        Returns
        -------
        A row an item, least certain first, with its next most likely cluster.
        """
        return from_above("crowd:uncertain_items")(self, below=below)

    def match_probabilities(self) -> pd.DataFrame:
        """Give every pair that was asked about its chance of sharing a cluster.

        Returns
        -------
        A row a pair, the most doubtful first.
        """
        return from_above("crowd:match_probabilities")(self._own_answers(), self)

    def confusable_clusters(self) -> pd.DataFrame:
        """Find the clusters that people mix up.

        Returns
        -------
        A row for every two clusters that were compared, most alike first.
        """
        return from_above("crowd:confusable_clusters")(self._own_answers(), self)

    def answers_behind(self, items: Iterable[str]) -> pd.DataFrame:
        """Show what was said about some items.

        Parameters
        ----------
        items : the ids to look up.

        Returns
        -------
        A row for each time that one of them was compared with another item.
        """
        return from_above("crowd:answers_behind")(self._own_answers(), self, items)

    def disagreements(self) -> pd.DataFrame:
        """List the items that people put in one cluster, and their features in another.

        Returns
        -------
        A row an item.
        """
        return from_above("crowd:disagreements")(self._own_answers(), self)

    def next_queries(self, count: int, size: int | None = None, seed: int = 0) -> Any:
        """Choose the new queries that should help most.

        Parameters
        ----------
        count : the most queries to choose.
        size : the items in each; by default as in the answers so far.
        seed : the same seed gives the same queries.

        Returns
        -------
        A `Batch`.
        """
        return from_above("crowd:next_queries")(
            self._own_answers(), count, size=size, clustering=self, seed=seed
        )

    def predict_proba(self, features: Any) -> np.ndarray:
        """Give new items' chances for each cluster. The result must have been fitted with features.

        Parameters
        ----------
        features : the new items, in any form that `perceive` takes. Texts and pictures get the same encoder.

        Returns
        -------
        (new items, clusters), with a last column for any outliers.
        """
        return self._placed(features).chances

    def predict(self, features: Any) -> np.ndarray:
        """Place new items.

        Parameters
        ----------
        features : as for `predict_proba`.

        Returns
        -------
        A label for each, or -1 for an item that resembles no cluster. The old items stay where they are.
        """
        return self._placed(features).labels

    def place(self, features: Any, progress: Progress = no_progress) -> pd.DataFrame:
        """As `predict`, but as a table.

        Parameters
        ----------
        features : as for `predict_proba`.
        progress : called with the share done and a message.

        Returns
        -------
        `item,cluster,confidence[,text]`. An item that resembles no cluster is an "outlier".
        """
        return self._placed(features, progress).to_frame(list(self.names.values()), "cluster", "outlier")

    def _own_answers(self) -> Answers:
        if self.answers is None:
            raise InputError("These clusters come from no answers. To get some, see `ask`.")
        return self.answers

    def _placed(self, features: Any, progress: Progress = no_progress) -> Placement:
        if self.guide is None:
            raise InputError("New items can be placed only by a result that was fitted with features.")
        return self.guide.place(features, self.k, progress)

    def over(self, items: tuple[str, ...], skipped: np.ndarray | None = None) -> "Clustering":
        """The same clusters for these ids. New ones get none; `skipped` marks those shown only in skipped queries."""
        if items == self.items:
            return self
        is_new = ~pd.Index(items).isin(self.items)
        shown = np.zeros(len(items), bool) if skipped is None else skipped
        reasons = {
            "Never asked about": is_new & ~shown,
            "Only ever skipped or marked unsure": is_new & shown,
        }
        notes = [
            f"{why}, so in no cluster: {counted(int(new.sum()), 'item')}."
            for why, new in reasons.items()
            if new.any()
        ]
        return replace(self.spread_over(items), notes=(*notes, *self.notes))

    def spread_over(self, items: tuple[str, ...]) -> "Clustering":
        """`over` without a note on the new items, for a caller that goes on to place them."""
        rows = pd.Index(self.items).get_indexer(pd.Index(items))

        def spread(values: Any) -> Any:
            if sparse.issparse(values):
                return sparse.vstack([values, sparse.csr_array((1, values.shape[1]))], format="csr")[rows]
            return None if values is None else np.insert(values, len(values), np.nan, axis=0)[rows]

        matches = self.matches
        if matches is not None:
            ends = pd.Index(items).get_indexer(pd.Index(self.items))[np.array(matches.coords)]
            kept = (ends >= 0).all(axis=0)
            matches = sparse.coo_array(
                (matches.data[kept], tuple(np.sort(ends[:, kept], axis=0))), shape=(len(items),) * 2
            )
        return replace(
            self,
            items=items,
            labels=np.append(self.labels, UNASKED)[rows],
            confidence=spread(self.confidence),
            probabilities=spread(self.probabilities),
            matches=matches,
            placed_by=None if self.placed_by is None else np.append(self.placed_by, "")[rows],
        )

    def score(self, truth: TruthLike) -> Scores:
        """Compare the clusters with true classes.

        Parameters
        ----------
        truth : each item's true class: a file, a DataFrame, a Series or dict by id, or labels in the order of `items`.
            Of a truth by pairs, each chain of matches is a class.

        Returns
        -------
        Scores over the items that were asked about and have a true class. Outliers count as one class.
        """
        classes = true_classes(self.items, truth)
        scored = classes.notna().to_numpy() & (self.labels != UNASKED)
        if not scored.any():
            raise InputError(
                "None of the items that were asked about has a true class, so nothing can be scored."
            )
        return score(classes[scored], self.labels[scored])

    def score_pairs(self, truth: TruthLike, answers: AnswersLike | None = None) -> PairScores:
        """Compare the pairs that share a cluster with the true matches.

        Parameters
        ----------
        truth : each item's true class, by item id; or True or False by pair of ids, as from `read_truth`.
            Pairs that are all True are the list of all matches, and chains of them match too.
        answers : if given, the true matches that they never compare are counted.

        Returns
        -------
        Precision, recall and F1. If some pairs are False, only the listed pairs are scored; otherwise all pairs of
        the items that the truth covers. An outlier, or an item without any answer, matches nothing.
        """
        return pair_scores(
            self.items,
            self.labels,
            as_classes(truth, self.items),
            None if answers is None else as_answers(answers),
        )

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
        return f"<p><b>{escape(str(self))}</b></p>{self.to_frame().head().to_html(index=False)}"


def largest_first(labels: np.ndarray) -> np.ndarray:
    """Renumber clusters from the largest down, ties by first member. Negative labels stay."""
    placed = labels >= 0
    codes = pd.factorize(labels[placed])[0]
    renumbered = labels.copy()
    renumbered[placed] = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]
    return renumbered
