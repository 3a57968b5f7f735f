"""A running study in numbers: quick counts, slower clusters, and the slowest, its curves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.analysis.findings import alone, caution, is_fine_grained
from explorer.collect.features import study_features
from explorer.collect.records import KINDS, ODD, SORT, LiveStudy, StudyItems
from explorer.collect.store import Collected, Store
from explorer.core import counted
from explorer.crowd import Adjacency, Answers, Clustering, cluster
from explorer.crowd.clustering import UNASKED
from explorer.crowd.sorts.similarity import Similarity
from explorer.crowd.summary import mean_seconds
from explorer.crowd.truth import true_classes
from explorer.metrics import Scores, variation_of_information

QUERY_NAMES = {2: "edge", 3: "triangle"}
ALL = 0
"""In place of a query's size: every answer of the study."""
# The curve's earlier points stay at these numbers of answers, so each is fitted once.
_CHECKPOINTS = np.unique(np.round(6 * 1.4 ** np.arange(36)).astype(int)).tolist()
_FIRST_SORTS = [1, 2, 3, 4]


@dataclass(frozen=True, eq=False)
class Tally:
    """What needs no fit. `answers` and `matrices` are by query size, and sorts are under ALL."""

    study: LiveStudy
    changes: int
    collected: Collected
    answers: dict[int, Answers]
    matrices: dict[int, Adjacency | Similarity]

    def name(self, size: int) -> str:
        return "triplet" if self.study.setup.kind == ODD else QUERY_NAMES.get(size, "sort")

    def seconds(self, size: int) -> float | None:
        return mean_seconds(self.answers[size]) if size in self.answers else None


@dataclass(frozen=True, eq=False)
class Findings:
    """p and q are the shares of "same" inside and between the clusters found, unless those are mere guesses.

    `error` is the VI to the truth, or without one the expected misplaced items, after `seconds` of work.
    `curves` has rows of (seconds, error): of each query size alone if there are two, and under ALL of the
    earlier fits of all answers. They may be a few answers behind the rest.
    """

    clustering: Clustering
    n_answers: int
    scores: Scores | None
    p: float | None
    q: float | None
    seconds: float
    error: float
    curves: dict[int, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Live:
    """A study as it stands. `findings` may be a few answers behind, and is None until there are some."""

    items: StudyItems
    tally: Tally
    findings: Findings | None = None

    @property
    def has_truth(self) -> bool:
        return self.tally.collected.truth is not None

    @property
    def headline(self) -> str:
        if self.findings is None:
            return (
                "Finding the clusters…"
                if len(self.tally.collected.answers)
                else "Waiting for the first answer."
            )
        found, scores = self.findings.clustering, self.findings.scores
        unasked = int((found.labels == UNASKED).sum())
        if warning := caution(found):
            return warning + (f" {counted(unasked, 'item')} not shown yet." if unasked else "")
        single = int(alone(found).sum()) if is_fine_grained(found) else 0
        who = (
            f"With the {found.guide.subject}, the crowd" if found.guide and found.guide.used else "The crowd"
        )
        text = f"{who} sees {counted(found.k - single, 'cluster')}"
        if single:
            text += f" and {counted(single, 'item')} alone"
        error = self.findings.error
        if scores:
            text += f"; {scores.misplaced:,} of {counted(scores.n_items, 'item')} misplaced"
            text += f", {unasked:,} not shown yet" if unasked else ""
            return text + (f" (VI {error:z.2f})." if scores.misplaced or unasked else ".")
        text += f"; expect {error:,.1f} items to be misplaced"
        return text + (f", counting the {unasked:,} not shown yet." if unasked else ".")

    @property
    def curves(self) -> dict[int, np.ndarray]:
        """The curves to draw. That of ALL ends on the headline's own fit, however far behind the others are."""
        if self.findings is None or not self.findings.seconds:
            return {}
        found = self.findings
        earlier = found.curves.get(ALL, np.empty((0, 2)))
        whole = np.vstack([earlier[earlier[:, 0] < found.seconds], (found.seconds, found.error)])
        return found.curves | {ALL: whole}

    @property
    def verdict(self) -> str:
        """Edges against triangles, at the time that they really took."""
        curves = {size: curve for size, curve in self.curves.items() if size != ALL}
        if self.findings is None or len(curves) < 2:
            return ""
        if caution(self.findings.clustering) and not self.has_truth:
            return ""
        enough = 1e-9 if self.has_truth else 0.5
        if all(curve[-1, 1] < enough for curve in curves.values()):
            edges, triangles = (_time_to_converge(curves[size], enough) for size in QUERY_NAMES)
            reached = "were right" if self.has_truth else "were sure"
            return f"Edges alone {reached} by {edges:,.0f} s of work, triangles alone by {triangles:,.0f} s."
        spent = min(curve[-1, 0] for curve in curves.values())
        edges, triangles = (float(np.interp(spent, *curves[size].T)) for size in QUERY_NAMES)
        measure, spec = ("VI", ".2f") if self.has_truth else ("expected misplaced items", ".1f")
        errors = f"{edges:{spec}} from edges, {triangles:{spec}} from triangles"
        return f"After {spent:,.0f} s of work each: {measure} {errors}."

    def to_frame(self) -> pd.DataFrame:
        """The answers in the standard layout."""
        return self.tally.collected.answers.to_frame()

    def _repr_html_(self) -> str:
        return (
            f"<p><b>{self.headline}</b> {self.verdict}</p>{self.to_frame().to_html(max_rows=6, index=False)}"
        )


class Monitor:
    """Reads one study, and remembers the points of its curves."""

    def __init__(self, store: Store, study: str, fit: Callable[..., Clustering] = cluster) -> None:
        self.store, self.study, self._fit = store, study, fit
        self._errors: dict[tuple[object, ...], float] = {}

    @cached_property
    def items(self) -> StudyItems:
        return self.store.items(self.study)

    def stages(self) -> Iterator[Live]:
        """The study as it stands: its counts, then also its clusters, then also its curves."""
        tally = self.tally()
        yield Live(self.items, tally)
        if findings := self.findings(tally):
            yield Live(self.items, tally, findings)
            yield Live(self.items, tally, replace(findings, curves=self.curves(tally, findings)))

    def tally(self) -> Tally:
        # Read first, so that an answer that arrives meanwhile still counts as news.
        changes = self.store.changes(self.study)
        study, collected = self.store.study(self.study), self.store.collected(self.study)
        sizes = sorted(set(KINDS[study.setup.kind])) or [ALL]
        answers = {size: collected.answers.take(_of_size(collected.answers, size)) for size in sizes}
        matrices = {size: _matrix(study, part) for size, part in answers.items()}
        return Tally(study, changes, collected, answers, matrices)

    def findings(self, tally: Tally) -> Findings | None:
        """The clusters without the curves, or None if there are no answers."""
        answers, truth = tally.collected.answers, tally.collected.truth
        if not len(answers):
            return None
        found = self._cluster(tally.study, answers, tally.study.setup.k or None)
        scorable = (
            truth is not None and true_classes(found.items, truth)[found.labels != UNASKED].notna().any()
        )
        pairs = answers.pairs()
        inside = found.labels[pairs.first] == found.labels[pairs.second]
        p, q = (
            float(pairs.same[where].mean()) if where.any() and not caution(found) else None
            for where in (inside, ~inside)
        )
        scores = found.score(truth) if truth is not None and scorable else None
        seconds, error = float(_seconds_spent(answers)[-1]), _error(found, truth)
        return Findings(_by_first_member(found), len(answers), scores, p, q, seconds, error)

    def curves(self, tally: Tally, findings: Findings) -> dict[int, np.ndarray]:
        k, found = tally.study.setup.k or None, findings.clustering
        if k is None and tally.collected.truth is None and not (caution(found) or is_fine_grained(found)):
            # Earlier points are judged against the number of clusters that is known by now.
            k = max(found.k, 2)
        sizes = [*tally.answers, ALL] if len(tally.answers) > 1 else [ALL]
        curves = {size: self._curve(tally, size, k) for size in sizes}
        return {size: curve for size, curve in curves.items() if curve[:, 0].any()}

    def _curve(self, tally: Tally, size: int, k: int | None) -> np.ndarray:
        collected = tally.collected
        own = _of_size(collected.answers, size)
        answers, times = collected.answers.take(own), collected.times[own]
        checkpoints = _FIRST_SORTS + _CHECKPOINTS if tally.study.setup.kind == SORT else _CHECKPOINTS
        counts = [count for count in checkpoints if count < len(answers)]
        if size != ALL and len(answers):
            counts.append(len(answers))
        spent, points = _seconds_spent(answers), []
        for count in counts:
            # An undo, or a person who is taken out, changes which answers come first.
            key = (size, k, hash(times[:count].tobytes()))
            if key not in self._errors:
                found = self._cluster(tally.study, answers.take(slice(count)), k)
                self._errors[key] = _error(found, collected.truth)
            points.append((spent[count - 1], self._errors[key]))
        return np.array(points).reshape(-1, 2)

    def _cluster(self, study: LiveStudy, answers: Answers, k: int | None) -> Clustering:
        return self._fit(answers, k, features=study_features(self.store, study), seed=study.setup.seed)


def _of_size(answers: Answers, size: int) -> np.ndarray:
    return np.asarray((answers.sizes == size) | (size == ALL))


def _matrix(study: LiveStudy, answers: Answers) -> Adjacency | Similarity:
    if study.setup.kind == SORT:
        return Similarity.of_answers(answers)
    return Adjacency.from_answers(answers, study.setup.seed)


def _seconds_spent(answers: Answers) -> np.ndarray:
    """The work up to each answer. One that was not timed took the mean time."""
    return np.asarray(np.nan_to_num(np.asarray(answers.seconds), nan=mean_seconds(answers) or 0).cumsum())


def _by_first_member(found: Clustering) -> Clustering:
    """Numbered by size, clusters that are about as large would swap places at every fit."""
    labels = found.labels.copy()
    labels[labels >= 0] = pd.factorize(labels[labels >= 0])[0]
    return replace(found, labels=labels, probabilities=None)


def _error(found: Clustering, truth: pd.Series | None) -> float:
    """Over all items, so that answers about only a few do not look perfect. Mere guesses place no item."""
    if truth is None and caution(found):
        return len(found.items)
    if truth is None:
        return (found.expected_misplaced or 0.0) + int((found.labels == UNASKED).sum())
    classes = true_classes(found.items, truth)
    return variation_of_information(classes.dropna(), found.labels[classes.notna().to_numpy()])


def _time_to_converge(curve: np.ndarray, enough: float) -> float:
    """The time of the first point from which the error stays below `enough`."""
    return float(curve[np.flatnonzero(curve[:, 1] >= enough).max(initial=-1) + 1, 0])
