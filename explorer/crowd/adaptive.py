"""The next batch of queries: those whose answers are expected to settle the most doubt."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import (
    MAX_ANSWERS,
    InputError,
    Progress,
    check_whole,
    counted,
    no_progress,
    progress_between,
)
from explorer.crowd.clustering import NO_STRUCTURE, SMALL_CLUSTERS, Clustering
from explorer.crowd.doubtful_pairs import doubtful_queries
from explorer.crowd.foresight import Foresight
from explorer.crowd.joint.guide import FEATURES
from explorer.crowd.joint.method import lined_up
from explorer.crowd.methods import cluster
from explorer.crowd.sampling import is_repeat, sample_queries, without_repeats
from explorer.data.answers import EMPTY, ITEM_COLUMNS
from explorer.data.random_streams import random_stream
from explorer.inputs import AnswersLike, as_answers, as_features

_CANDIDATES_A_QUERY, _MOST_CANDIDATE_BELIEFS, _MOST_ROUNDS = 40, 1_500_000, 40
_REFERENCE_SURENESS = 0.02
_FADING = 0.6  # what is left of an item's promise after each query that it gets
_DOUBTFUL_PARTNERS = 0.35
_WORTH_A_BLIND_PAIR = 0.01
"""Where fewer of all pairs match, a "same" on a random pair is nearly always a mistake, and does harm."""


@dataclass(frozen=True, eq=False, repr=False)
class Batch:
    """The queries to ask next.

    Parameters
    ----------
    items : the ids.
    queries : (count, size) positions in `items`.
    clustering : that of the answers so far, by which the queries were chosen.
    expected_fixes : how many items the answers should put right; None while no clusters show, and for small ones.
    notes : sentences on what the batch holds, and on why it is not as asked for.
    """

    items: tuple[str, ...]
    queries: np.ndarray
    clustering: Clustering
    expected_fixes: float | None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.queries)

    def to_frame(self) -> pd.DataFrame:
        """Lay the queries out as a table.

        Returns
        -------
        A row a query: `item_a,item_b[,item_c]`.
        """
        ids = np.array(self.items, dtype=object)[self.queries]
        return pd.DataFrame(ids, columns=list(ITEM_COLUMNS[: self.queries.shape[1]]))

    def verdict(self, price: float | None = None, worth: float | None = None) -> str:
        """Say whether to buy this batch.

        Parameters
        ----------
        price : of one answer, in dollars.
        worth : of putting one item right, in dollars.

        Returns
        -------
        One or two sentences.
        """
        if not len(self):
            matching = _is_matching(self.clustering)
            return "No pair is in doubt." if matching else "Every possible query has been answered."
        if _is_matching(self.clustering):
            return self._verdict_without_forecast(price, worth)
        if self.expected_fixes is None:
            return "No clusters show yet, so this batch is spread evenly and its use cannot be forecast."
        fixes, wrong = self.expected_fixes, self.clustering.expected_misplaced or 0
        text = f"About {wrong:,.1f} items are misplaced now, and this batch should put {fixes:,.1f} right"
        each = None if price is None else price * len(self) / max(fixes, 1e-9)
        text += "." if each is None or fixes < 0.5 else f", at ${each:,.2f} each."
        if fixes < 0.5 or (each is not None and worth is not None and each > worth):
            text += " More answers are no longer worth their price."
        return text

    def _verdict_without_forecast(self, price: float | None, worth: float | None) -> str:
        """Some pairs mislead every worker, and the answers do not say how many. So only the best case is given."""
        wrong = self.clustering.expected_misplaced or 0
        text = (
            f"About {wrong:,.1f} items are misplaced now. How many this batch puts right cannot be forecast"
        )
        each = None if price is None else price * len(self) / max(wrong, 1e-9)
        text += "." if each is None or wrong < 0.5 else f"; if all, that is ${each:,.2f} each."
        if wrong < 0.5 or (each is not None and worth is not None and each > worth):
            text += " This batch is not worth its price."
        return text

    def __repr__(self) -> str:
        return f"<Batch of {counted(len(self), 'query')}. {self.verdict()}>"

    def _repr_html_(self) -> str:
        return f"<p>{self.verdict()}</p>{self.to_frame().to_html(max_rows=6, index=False)}"


def next_queries(
    answers: AnswersLike,
    count: int,
    k: int | None = None,
    size: int | None = None,
    *,
    features: Any = None,
    clustering: Clustering | None = None,
    ask_skipped: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Batch:
    """`count` distinct queries that have not been answered, while that many exist.

    With many small clusters, doubtful pairs come first, even if they have been answered. In record matching, where
    hardly any pair matches, the batch holds nothing else, and so may be shorter.

    Parameters
    ----------
    answers : those so far. Unless clusters are small or features place them, items that were never shown come first.
    count : the number of queries.
    k : the most clusters. Without it, their number is estimated.
    size : 2 or 3 items a query; by default 2 if most answers are pairs.
    features : as for `cluster`. Queries then go where they leave doubt, and for matching they propose the pairs.
    clustering : the likelihood clustering of these answers, if you have it, to save fitting them again.
    ask_skipped : whether queries that were skipped or marked unsure may be offered again.
    seed : the same seed gives the same batch.
    progress : called with the share done and a message.

    Returns
    -------
    A `Batch`.
    """
    answers = as_answers(answers)
    check_whole("The number of queries", count, 1, MAX_ANSWERS)
    if features is not None:
        features = as_features(features)
        answers = lined_up(answers, features).with_items(answers.items)
    elif clustering is not None and clustering.guide is not None:
        answers = answers.with_items(clustering.items)
    size = (2 if len(answers) and np.median(answers.sizes) == 2 else 3) if size is None else size
    if answers.n_items < check_whole("The size of a query", size, 2, 3):
        raise InputError(f"A query of {size} needs that many items, and there are {answers.n_items}.")
    if clustering is None or clustering.probabilities is None or clustering.items != answers.items:
        clustering = cluster(
            answers,
            k,
            "likelihood",
            features=features,
            seed=seed,
            progress=progress_between(progress, 0, 0.7),
        )
    rng = random_stream(seed, f"batch after {len(answers)}")
    skipped = np.empty((0, 2), int) if ask_skipped or answers.skipped is None else answers.skipped
    barred, answered = _of_size(skipped, size), _of_size(answers.queries, size)
    matching, foresight, doubtful = _is_matching(clustering), None, answered[:0]
    if matching:
        doubtful = doubtful_queries(answers, clustering, size, count + len(barred), _of_size(skipped, 2), rng)
        doubtful = doubtful[~_among(doubtful, barred)][:count]
    elif clustering.k > 1 and clustering.structure != NO_STRUCTURE:
        foresight = Foresight(answers, clustering, size)

    taken = without_repeats(np.vstack([answered, barred, doubtful]))
    wanted = min(count - len(doubtful), math.comb(answers.n_items, size) - len(taken))
    if only_doubtful := matching and _share_matching(clustering) < _WORTH_A_BLIND_PAIR:
        wanted = 0
    shown = answers.times_shown + np.bincount(skipped[skipped != EMPTY], minlength=answers.n_items)
    if foresight is not None and clustering.placed_by is not None:
        shown = shown + (clustering.placed_by == FEATURES)
    chosen = _Chooser(foresight, shown, taken, wanted, rng).choose(progress_between(progress, 0.7, 1))
    queries = rng.permuted(rng.permutation(np.vstack([doubtful, chosen])), axis=1)

    notes = []
    if 0 < len(queries) < count:
        exist = "queries are new or in doubt" if matching else "new queries exist"
        notes.append(
            f"Only {len(queries):,} {'queries are in doubt' if only_doubtful else exist}, not {count:,}."
        )
    if len(barred):
        notes.append(f"Not offered again, as skipped or marked unsure: {counted(len(barred), 'query')}.")
    if matching and len(queries):
        again = int(_among(doubtful, answered).sum())
        notes.append(
            f"In doubt and asked again: {counted(again, 'query')}. New, to test a doubtful chain of matches"
            f"{' or alike items' if clustering.guide and clustering.guide.used else ''}: {len(doubtful) - again:,}."
        )
    if matching and len(chosen):
        notes.append(
            "Nothing else is in doubt, so the rest is new and spread evenly: "
            f"{counted(len(chosen), 'query')}."
        )
    fixes = None if foresight is None else foresight.expected_fixes(queries, rng)
    return Batch(answers.items, queries, clustering, fixes, tuple(notes))


def _is_matching(clustering: Clustering) -> bool:
    """Whether to weigh asked pairs rather than each item's chances for every cluster, which would be too many."""
    too_many = sparse.issparse(clustering.probabilities) and clustering.structure != NO_STRUCTURE
    return clustering.structure == SMALL_CLUSTERS or too_many


def _share_matching(clustering: Clustering) -> float:
    sizes = clustering.sizes
    return float(sizes @ (sizes - 1) / max(sizes.sum() * (sizes.sum() - 1), 1))


def _of_size(queries: np.ndarray, size: int) -> np.ndarray:
    return without_repeats(queries[(queries != EMPTY).sum(axis=1) == size][:, :size].reshape(-1, size))


def _among(queries: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A mask of the `queries` that are in `others`, or that repeat an earlier one."""
    return is_repeat(np.vstack([others, queries]))[len(others) :]


class _Chooser:
    """Greedy rounds of queries that are not `taken`. Without `foresight`, the least shown items come first.

    In each round an item is in few queries, and its promise fades with every query it gets.
    """

    def __init__(
        self,
        foresight: Foresight | None,
        shown: np.ndarray,
        taken: np.ndarray,
        count: int,
        rng: np.random.Generator,
    ) -> None:
        self._foresight, self._shown, self._taken = foresight, shown, taken
        self._count, self._rng = count, rng
        self._n, self._size = len(shown), taken.shape[1]
        self._uses = np.zeros(self._n, int)
        self._chosen = np.empty((0, self._size), int)

    def choose(self, progress: Progress) -> np.ndarray:
        self._cover_new_items()
        for _ in range(_MOST_ROUNDS):
            if len(self._chosen) == self._count:
                break
            progress(len(self._chosen) / self._count, "Choosing queries")
            self._round()
        if missing := self._count - len(self._chosen):
            enough = min(len(self._taken) + self._count + missing, math.comb(self._n, self._size))
            self._add(self._new(sample_queries(self._n, self._size, enough, int(self._rng.integers(2**32)))))
        return self._chosen

    def _cover_new_items(self) -> None:
        new = self._rng.permutation(np.flatnonzero(self._shown == 0))
        if not len(new):
            return
        # As few new items a query as the batch allows, so that each meets placed ones.
        together = (
            min(self._size, math.ceil(len(new) / max(self._count, 1))) if self._shown.any() else self._size
        )
        others = self._rng.permutation(np.flatnonzero(self._shown > 0))
        together = max(together, self._size - len(others))
        fronts = np.resize(new, (math.ceil(len(new) / together), together))
        if together == 1 and self._foresight:
            queries = np.column_stack([new, self._partners(self._foresight, new, mixing=0.0)])
        else:
            queries = np.hstack([fronts, np.resize(others, (len(fronts), self._size - together))])
        self._add(self._new(queries))

    def _round(self) -> None:
        missing = self._count - len(self._chosen)
        wanted = min(missing, max(10, math.ceil(self._count / 8)))
        if (foresight := self._foresight) is None:
            order = np.argsort(self._shown + self._uses + self._rng.random(self._n))
            self._add(self._new(order[: self._n - self._n % self._size].reshape(-1, self._size))[:missing])
            return
        tries = max(min(_CANDIDATES_A_QUERY * wanted, _MOST_CANDIDATE_BELIEFS // foresight.k), 2 * wanted)
        targets = self._doubtful(foresight, tries)
        candidates = self._new(
            np.column_stack([targets, self._partners(foresight, targets, _DOUBTFUL_PARTNERS)])
        )
        gains = (foresight.gains(candidates) * self._fading()[candidates]).sum(axis=1)
        crowding = (1 + self._uses[candidates].sum(axis=1)) ** -0.05
        taken: list[list[int]] = []
        load, most = [0] * self._n, math.ceil(3 * wanted / self._n)
        for query in candidates[np.argsort(-gains * crowding)].tolist():
            if len(taken) < wanted and all(load[item] < most for item in query):
                taken.append(query)
                for item in query:
                    load[item] += 1
        self._add(np.array(taken, int).reshape(-1, self._size))

    def _fading(self) -> np.ndarray:
        return np.maximum(_FADING**self._uses, 1e-9)

    def _doubtful(self, foresight: Foresight, count: int) -> np.ndarray:
        weights = foresight.doubt * self._fading() + 1e-12
        return self._rng.choice(self._n, count, p=weights / weights.sum())

    def _partners(self, foresight: Foresight, targets: np.ndarray, mixing: float) -> np.ndarray:
        """Sure, little-used members of clusters that the target may be in; now and then another doubtful item."""
        beliefs, partners = foresight.beliefs, []
        labels, sureness = beliefs.argmax(axis=1), beliefs.max(axis=1)
        # Adding Gumbel noise draws clusters without replacement, in proportion to the root of their chance.
        ranked = np.argsort(
            -np.log(beliefs[targets]) / 2 - self._rng.gumbel(size=(len(targets), beliefs.shape[1]))
        )
        for clusters in ranked.T[: self._size - 1]:
            chosen = self._doubtful(foresight, len(targets))
            wants_reference = self._rng.random(len(targets)) >= mixing
            for label in np.unique(labels):
                members, rows = (
                    np.flatnonzero(labels == label),
                    np.flatnonzero(wants_reference & (clusters == label)),
                )
                fitness = 0.3 ** np.minimum(self._uses[members], 200) / (
                    1 - sureness[members] + _REFERENCE_SURENESS
                )
                chosen[rows] = self._rng.choice(members, len(rows), p=fitness / fitness.sum())
            partners.append(chosen)
        return np.column_stack(partners)

    def _new(self, queries: np.ndarray) -> np.ndarray:
        queries = queries[(np.diff(np.sort(queries, axis=1), axis=1) > 0).all(axis=1)]
        touched = np.zeros(self._n, bool)
        touched[queries] = True
        known = np.vstack([self._taken[touched[self._taken].all(axis=1)], self._chosen])
        return queries[~_among(queries, known)]

    def _add(self, queries: np.ndarray) -> None:
        queries = queries[: self._count - len(self._chosen)]
        self._chosen = np.vstack([self._chosen, queries])
        self._uses += np.bincount(queries.ravel(), minlength=self._n)
