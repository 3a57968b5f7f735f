"""One set of answers, described and clustered, with the evidence on how far to trust it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explorer.analysis.findings import is_fine_grained
from explorer.core import Caution, InputError
from explorer.crowd import Adjacency, Clustering, density_matrix, summarise
from explorer.crowd.method import MAX_CLUSTERS
from explorer.crowd.summary import Summary
from explorer.crowd.trust import (
    DOUBTFUL,
    answers_behind,
    cluster_names,
    confusable_clusters,
    match_probabilities,
    uncertain_items,
)
from explorer.crowd.truth import gives_classes, is_pairs, true_classes
from explorer.data import Answers, Items
from explorer.datasets import CrowdData
from explorer.metrics import PairScores, Scores

MOST_UNCERTAIN = 200


@dataclass(frozen=True, eq=False)
class Analysis:
    """`data.truth` and `scores` are None without truth, `uncertain`, `evidence` and `pairs` for the paper's methods.

    The tables call clusters by number. `density` is between the true classes, and without them the same as
    `cluster_density`. `uncertain` lists the doubtful items, and `evidence` the answers behind the first 200.
    `pairs` has the match probability of every asked pair. `classes` has each item's true class, and is None
    like `scores` if the truth only marks some pairs. `pair_scores` need a truth by pairs, or small clusters.
    """

    data: CrowdData
    summary: Summary
    adjacency: Adjacency
    density: pd.DataFrame
    clustering: Clustering
    scores: Scores | None
    notes: tuple[str, ...]
    confusable: pd.DataFrame
    uncertain: pd.DataFrame | None
    evidence: pd.DataFrame | None
    pairs: pd.DataFrame | None
    classes: pd.Series | None
    pair_scores: PairScores | None
    cluster_density: pd.DataFrame

    def named_density(self, names: Mapping[int, str]) -> pd.DataFrame:
        """`cluster_density`, under the user's names for the clusters."""
        spelling = dict(
            zip(cluster_names(self.clustering), cluster_names(self.clustering, names), strict=True)
        )
        return self.cluster_density.rename(index=spelling, columns=spelling)


def analyse(
    data: CrowdData, found: Clustering, truth: pd.Series | None, items: Items | None, seed: int
) -> Analysis:
    answers = data.answers if found.guide is None else data.answers.with_items(found.items)
    if items is not None:
        answers = answers.with_items(items.ids)
        found = found.over(answers.items)
    truth, notes = data.truth if truth is None else truth, [*answers.notes, *found.notes]
    notes.sort(key=lambda note: not isinstance(note, Caution))
    if items is not None:
        notes += items.notes
    classes, scores, pair_scores = None, None, None
    if truth is not None:
        notes += truth.attrs.get("notes", ())
        try:
            if gives_classes(truth):
                scores, classes = found.score(truth), true_classes(found.items, truth)
            if is_pairs(truth) or is_fine_grained(found):
                pair_scores = found.score_pairs(truth, answers)
                notes.append(f"Against the truth: {pair_scores}.")
        except InputError as error:
            truth = None
            notes.append(f"The truth was not used. {error}")
    if scores and scores.n_items < answers.n_items:
        notes.append(f"Scores cover the {scores.n_items:,} items that have both answers and a true class.")
    data, uncertain, evidence = replace(data, answers=answers, truth=truth), None, None
    if found.probabilities is not None:
        uncertain = uncertain_items(found, below=DOUBTFUL)
        evidence = answers_behind(answers, found, uncertain["item"].head(MOST_UNCERTAIN))
    cluster_density = _density(answers, found.to_frame().set_index("item")["cluster"], seed)
    return Analysis(
        data,
        summarise(answers, truth, seed),
        Adjacency.from_answers(answers, seed),
        cluster_density if classes is None else _density(answers, classes.dropna(), seed),
        found,
        scores,
        tuple(notes),
        confusable_clusters(answers, found),
        uncertain,
        evidence,
        _pairs(answers, found),
        classes,
        pair_scores,
        cluster_density,
    )


def _pairs(answers: Answers, found: Clustering) -> pd.DataFrame | None:
    """A result that contradicts the answers claims no probability, and the pairs that go most against it come first."""
    if found.matches is None:
        return None
    pairs = match_probabilities(answers, found)
    if not found.contradicted:
        return pairs
    margin = (pairs["said_same"] - pairs["said_different"]) * np.where(pairs["together"], 1, -1)
    return pairs.assign(probability=np.nan).iloc[np.argsort(margin, kind="stable")].reset_index(drop=True)


def _density(answers: Answers, classes: pd.Series, seed: int) -> pd.DataFrame:
    """Between the largest classes or clusters."""
    classes = classes[classes != ""]
    largest = classes.value_counts().index[:MAX_CLUSTERS]
    density = density_matrix(answers, classes[classes.isin(largest)], seed)
    return density.reindex(index=largest, columns=largest)
