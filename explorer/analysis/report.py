"""From one set of answers, or two, to the report that the `answers` page shows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from explorer.analysis.answers import Analysis, analyse
from explorer.analysis.findings import headline, outcome
from explorer.analysis.own_judgement import Question
from explorer.analysis.pins import Pins, pinned_labels
from explorer.analysis.sorts.analysis import SortAnalysis, with_groups
from explorer.analysis.sorts.study import SortStudy
from explorer.core import Progress, counted, progress_between
from explorer.crowd import (
    Batch,
    Clustering,
    SourceComparison,
    at_equal_time,
    cluster,
    compare_sources,
    next_queries,
    pin_items,
)
from explorer.crowd.joint.verdicts import Verdicts, with_verdicts
from explorer.crowd.truth import gives_classes
from explorer.data import Answers, Features, Items
from explorer.data.own_methods import Method
from explorer.datasets import CrowdData

_PAIR_SCORES = ("precision", "recall", "f1")
_MOST_IN_TREE, _LEAST_SEEN = 500, 0.25


@dataclass(frozen=True, eq=False)
class Report:
    """The analysis of one set of answers, or of two at equal worker time.

    Attributes
    ----------
    analyses : tuple of Analysis
        One for each set of answers.
    comparison : str
        How two sets were cut down to equal worker time, in words.
    batch : Batch or None
        The queries to ask next, if they were asked for.
    tree : SortAnalysis or None
        The tree, matrix and map of the first set, if they were asked for and fit. If not, `why_no_tree` says why.
    sources : SourceComparison or None
        With features, the first set's answers alone, its items alone, and both.
    question : Question or None
        The pair for the user to judge, if it was asked for. It comes ahead of the `analyses`.
    """

    analyses: tuple[Analysis, ...]
    comparison: str = ""
    batch: Batch | None = None
    tree: SortAnalysis | None = None
    why_no_tree: str = ""
    sources: SourceComparison | None = None
    question: Question | None = None

    @property
    def clustering(self) -> Clustering:
        return self.analyses[0].clustering

    @property
    def headline(self) -> str:
        if len(self.analyses) == 1:
            return headline(self.clustering, self.analyses[0].scores)
        contradicted_first = sorted(self.analyses, key=lambda analysis: not analysis.clustering.contradicted)
        outcomes = (outcome(each.clustering, each.scores, each.data.name) for each in contradicted_first)
        return f"At equal worker time: {', '.join(outcomes)}."

    def to_frame(self) -> pd.DataFrame:
        """The paper's Table 3 and the scores, one row a set of answers."""
        rows = [
            {
                "answers": a.data.name,
                **vars(a.summary),
                "k": a.clustering.k,
                "expected_misplaced": a.clustering.expected_misplaced,
                **(vars(a.scores) if a.scores else {}),
                **({name: getattr(a.pair_scores, name) for name in _PAIR_SCORES} if a.pair_scores else {}),
                "structure": a.clustering.structure,
                "contradicted": a.clustering.contradicted,
            }
            for a in self.analyses
        ]
        return pd.DataFrame(rows).drop(columns="n_items", errors="ignore")

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, float_format="{:z.3f}".format)


@dataclass(frozen=True, eq=False)
class ClusteredAnswers:
    """The slow part of a report, which the truth and the items file leave as it is.

    A comparison cuts the `sets` down to equal worker time; `all_answers` is the first set in full.
    """

    sets: tuple[CrowdData, ...]
    clusterings: tuple[Clustering, ...]
    comparison: str
    all_answers: Answers
    k: int | None
    seed: int

    def report(self, truth: pd.Series | None, items: Items | None, pins: Pins, verdicts: Verdicts) -> Report:
        fitted = zip(
            self.sets, (with_verdicts(self._pinned(pins), verdicts), *self.clusterings[1:]), strict=True
        )
        return Report(tuple(analyse(*each, truth, items, self.seed) for each in fitted), self.comparison)

    def sources(self, truth: pd.Series | None, progress: Progress) -> SourceComparison | None:
        """Without the pins, which only one of the three would have."""
        if self.clusterings[0].guide is None or not len(self.sets[0].answers):
            return None
        classes = truth if truth is not None and gives_classes(truth) else None
        return compare_sources(
            self.sets[0].answers, self.clusterings[0], classes, seed=self.seed, progress=progress
        )

    def _pinned(self, pins: Pins) -> Clustering:
        labels = pinned_labels(pins, self.clusterings[0])
        found = pin_items(self.sets[0].answers, self.clusterings[0], labels)
        if idle := len(pins) - len(labels):
            note = f"Not applied, as the item or its cluster is gone: {counted(idle, 'pin')}."
            return replace(found, notes=(note, *found.notes))
        return found

    def with_tree(self, report: Report) -> Report:
        answers, summary = self.sets[0].answers.only_asked(), report.analyses[0].summary
        if not len(answers):
            return replace(report, why_no_tree="A tree needs answers, and there are none yet.")
        if answers.n_items > _MOST_IN_TREE:
            why = f"A tree shows at most {_MOST_IN_TREE} items, and there are {answers.n_items:,}."
            return replace(report, why_no_tree=why)
        study, seen = (
            SortStudy(answers, "average", self.seed),
            summary.distinct_pairs / math.comb(answers.n_items, 2),
        )
        if seen < _LEAST_SEEN and not study.is_modelled:
            why = f"A tree needs answers about {_LEAST_SEEN:.0%} of all pairs or more, and these cover {seen:.1%}."
            return replace(report, why_no_tree=why)
        return replace(report, tree=with_groups(study, self.clusterings[0].over(answers.items)))

    def with_next_batch(
        self, report: Report, count: int, size: int | None, ask_skipped: bool, progress: Progress
    ) -> Report:
        answers = self.all_answers.with_items(report.clustering.items)
        found = None if self.comparison else report.clustering
        batch = next_queries(
            answers,
            count,
            self.k,
            size,
            features=guide.features if (guide := report.clustering.guide) and not found else None,
            clustering=found,
            ask_skipped=ask_skipped,
            seed=self.seed,
            progress=progress,
        )
        return replace(report, batch=batch)


def fit_answers(
    sets: Sequence[CrowdData],
    k: int | None,
    method: Method,
    outliers: bool,
    seed: int,
    progress: Progress,
    features: Features | None = None,
    one_to_one: bool = False,
) -> ClusteredAnswers:
    """Cluster one set of answers, or two at equal worker time."""
    all_answers, comparison = sets[0].answers, ""
    if len(sets) == 2:
        first, second, comparison = at_equal_time(all_answers, sets[1].answers, seed)
        sets = [replace(sets[0], answers=first), replace(sets[1], answers=second)]
    parts = [progress_between(progress, i / len(sets), (i + 1) / len(sets)) for i in range(len(sets))]
    clusterings = tuple(
        cluster(
            data.answers,
            k,
            method,
            features=features,
            outliers=outliers,
            one_to_one=one_to_one,
            seed=seed,
            progress=part,
        )
        for data, part in zip(sets, parts, strict=True)
    )
    return ClusteredAnswers(tuple(sets), clusterings, comparison, all_answers, k, seed)
