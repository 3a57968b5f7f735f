"""The default method: fit the possible explanations of the answers, and report the one that wins."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import MAX_DENSE_ITEMS, Progress, counted, progress_between
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.clustering import NO_STRUCTURE, Clustering, largest_first
from explorer.crowd.consistency import contradiction, linked_share
from explorer.crowd.likelihood import blocks, no_structure
from explorer.crowd.likelihood.blocks import Blocks
from explorer.crowd.likelihood.contest import (
    BLOCKS,
    LARGE,
    MATCHING,
    Predictor,
    best_predictor,
    neighbourhood,
    repeats_confirm_matches,
)
from explorer.crowd.likelihood.error_rates import ErrorRates
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.likelihood.large_clusters import fit_large_clusters, predict_hidden
from explorer.crowd.likelihood.matching import SWEEPS, Matching
from explorer.crowd.method import ClusterRequest
from explorer.crowd.population import OUTLIER
from explorer.crowd.sampling import random_stream
from explorer.data.answers import Answers

_MOST_CONTESTED = 10_000
"""With ten times this many answers, matching is first tried on a neighbourhood of this many."""


def cluster_by_likelihood(request: ClusterRequest) -> Clustering:
    return _result(request, _Candidates(request).winner())


def match_by_likeness(request: ClusterRequest, likeness: np.ndarray) -> Clustering:
    """Matching, with a standardised likeness for each asked pair, whose weight is learnt."""
    rng = random_stream(request.seed, "small clusters")
    fit = Matching.sample(request.asked, SWEEPS, rng, request.progress, likeness)
    return _result(request, fit.explanation(request.k or request.answers.n_items, rng))


def _result(request: ClusterRequest, explanation: Explanation) -> Clustering:
    answers, asked, k = request.answers, request.asked, request.k
    labels, probabilities = _in_order(explanation, request.outliers)
    confidence, notes, found = explanation.confidence, list(explanation.notes), int(labels.max()) + 1
    if k is None and explanation.structure != NO_STRUCTURE:
        notes.insert(0, f"The number of clusters was estimated from the answers: {found:,}.")
    elif k is not None and found < k:
        notes.insert(0, f"The answers tell apart only {counted(found, 'cluster')}, not {k:,}.")
    return Clustering(
        answers.items,
        labels,
        confidence=confidence,
        notes=tuple(notes),
        probabilities=probabilities,
        workers=named_workers(explanation.workers, answers),
        structure=explanation.structure,
        matches=asked.upper(explanation.match),
    )


class _Candidates:
    """The explanations of one set of answers. Each is fitted when it is first needed."""

    def __init__(self, request: ClusterRequest) -> None:
        self._request, self._asked = request, request.asked
        self._most = request.k or request.answers.n_items
        self._rng = random_stream(request.seed, "small clusters")
        self._done = 0.0

    def winner(self) -> Explanation:
        request, asked = self._request, self._asked
        if request.k and request.k**2 < asked.n:
            return self._as_asked(request.k)
        name = self._choose()
        if name == LARGE:
            return self._large
        if name == BLOCKS:
            return self._blocks(asked, self._matching.rates, 2 * SWEEPS, self._part(0.9, 1)).explanation(
                self._most, self._rng
            )
        if name is None and asked.share_same > 0.5:
            return no_structure.all_alike(asked, self._most, self._large)
        matching = self._matching.explanation(self._most, self._rng)
        return matching if name == MATCHING else no_structure.unconfirmed(asked, matching)

    def _as_asked(self, k: int) -> Explanation:
        """So few clusters can only be large ones."""
        large = self._large
        if large.labels.max() == 0 and k > 1 and not self._request.outliers:
            note = "No structure was found: the items may be all alike, or the answers too few or too noisy."
            alike = no_structure.all_alike(self._asked, k, large) if self._asked.share_same > 0.5 else large
            return replace(alike, structure=NO_STRUCTURE, confidence=large.confidence / k, notes=(note,))
        if (linked := linked_share(self._asked, large.labels)).mean() < 0.5:
            note = (
                'Most items of a cluster are not linked by any chain of "same" answers, so their places are guesses. '
                "There may be many more clusters, or too few answers."
            )
            confidence = np.minimum(large.confidence, np.maximum(linked, 1 / k))
            return replace(large, confidence=confidence, notes=(*large.notes, note))
        return large

    def _choose(self) -> str | None:
        request, asked = self._request, self._asked
        if len(request.answers) > 10 * _MOST_CONTESTED:
            sample = neighbourhood(request.answers, asked, _MOST_CONTESTED, request.seed)
            part = ClusterRequest(sample, None, False, request.seed, self._part(0, 0.1))
            if _Candidates(part)._contest() == MATCHING:
                return MATCHING
            return LARGE if self._large_stands else None
        return self._contest()

    def _contest(self) -> str | None:
        answers, asked, seed = self._request.answers, self._asked, self._request.seed
        rates, progress, waiting = ErrorRates.learn(asked), self._part(0.5, 0.7), self._part(0.5, 0.5)

        def by_matching(hidden: np.ndarray) -> np.ndarray:
            nonlocal rates
            fit = Matching.sample(asked.hiding(hidden), SWEEPS // 2, self._rng, waiting)
            rates = fit.rates
            return fit.predicted()

        predictors: dict[str, Predictor] = {MATCHING: by_matching}
        if self._large_stands:
            predictors[LARGE] = lambda hidden: predict_hidden(
                answers, asked, hidden, self._large.labels, self._rng
            )
        if asked.n <= blocks.MOST_ITEMS:
            predictors[BLOCKS] = lambda hidden: self._blocks(
                asked.hiding(hidden), rates, SWEEPS, waiting
            ).predicted()
        yes, no = asked.counts[:, asked.together(self._large.labels)].sum(axis=1)
        if winner := best_predictor(answers, asked, predictors, bool(yes < no), seed, progress):
            return winner
        if repeats_confirm_matches(asked):
            return MATCHING
        return LARGE if self._large_stands else None

    @cached_property
    def _large(self) -> Explanation:
        request, k = self._request, self._request.k
        # Far more clusters than √n are for the other explanations to find.
        given = k if k and k <= 2 * math.sqrt(self._asked.n) else None
        progress = self._part(0.1, 0.5 if not k or k**2 >= self._asked.n else 1)
        return fit_large_clusters(
            request.answers, self._asked, given, request.outliers, request.seed, progress
        )

    @cached_property
    def _large_stands(self) -> bool:
        """Whether it found clusters that hang together, and that the answers do not contradict."""
        labels = self._large.labels
        return bool(
            labels.min() < labels.max()
            and not contradiction(self._asked, labels)
            and linked_share(self._asked, labels).mean() >= 0.5
        )

    @cached_property
    def _matching(self) -> Matching:
        return Matching.sample(self._asked, SWEEPS, self._rng, self._part(0.7, 0.9))

    def _blocks(self, asked: AskedPairs, rates: ErrorRates, sweeps: int, progress: Progress) -> Blocks:
        k = self._request.k
        return Blocks.sample(
            asked, rates, k if k and k <= 2 * math.sqrt(asked.n) else None, sweeps, self._rng, progress
        )

    def _part(self, start: float, stop: float) -> Progress:
        return progress_between(self._report, start, stop)

    def _report(self, share: float, message: str) -> None:
        """Which fits are needed is not known beforehand, so the bar waits where it would step back."""
        self._done = max(self._done, share)
        self._request.progress(self._done, message)


def _in_order(explanation: Explanation, outliers: bool) -> tuple[np.ndarray, np.ndarray | sparse.csr_array]:
    """Labels from the largest cluster down, with probabilities to match. An item that is alone may be an outlier."""
    labels, chances = explanation.labels, explanation.probabilities
    if isinstance(chances, np.ndarray):
        return labels, chances / chances.sum(axis=1, keepdims=True)
    alone = np.bincount(labels)[labels] == 1
    ordered = largest_first(np.where(alone & outliers, OUTLIER, labels))
    width = int(ordered.max()) + 1 + outliers
    column = np.empty(chances.shape[1], int)
    column[labels] = ordered % width
    entries, own = chances.tocoo(), np.maximum(explanation.confidence, 1e-3)
    other = column[entries.col] != ordered[entries.row] % width
    rows = np.r_[entries.row[other], np.arange(len(labels))]
    # The consensus can go against an item's own samples; its cluster still comes first.
    values = np.r_[np.minimum(entries.data, 0.99 * own[entries.row])[other], own]
    places = rows, np.r_[column[entries.col[other]], ordered % width]
    chances = sparse.csr_array((values.astype(np.float32), places), shape=(len(labels), width))
    if len(labels) * width > MAX_DENSE_ITEMS**2:
        return ordered, chances
    dense = chances.toarray()
    # What is left is the chance of a cluster that was not found. Spread evenly, it favours none.
    dense += np.maximum(1 - dense.sum(axis=1, keepdims=True), 0) / width
    return ordered, dense / dense.sum(axis=1, keepdims=True)


def named_workers(workers: pd.DataFrame | None, answers: Answers) -> pd.DataFrame | None:
    if workers is None or answers.workers is None or len(workers) < 2:
        return None
    codes = workers.index.to_numpy()
    who = {
        "worker": np.array(answers.worker_ids, object)[codes],
        "answers": np.bincount(answers.workers)[codes],
    }
    return pd.concat([pd.DataFrame(who), workers.reset_index(drop=True)], axis=1)
