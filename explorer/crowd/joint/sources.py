"""Answers alone, items alone and both, side by side; and the items on which people and features disagree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import softmax

from explorer.core import InputError, Progress, no_progress, progress_between
from explorer.crowd.asked_pairs import components
from explorer.crowd.clustering import SMALL_CLUSTERS, UNASKED, Clustering, largest_first
from explorer.crowd.joint.guide import Guide
from explorer.crowd.joint.held_out import Votes, folds, standard_errors
from explorer.crowd.joint.matching import likeness, neighbouring_pairs
from explorer.crowd.methods import CROWD_METHODS, DEFAULT_METHOD, cluster
from explorer.crowd.population import OUTLIER
from explorer.crowd.spectral import kmeans
from explorer.crowd.truth import Truth
from explorer.data.answers import Answers
from explorer.data.random_streams import random_stream
from explorer.inputs import AnswersLike, as_answers
from explorer.topics.space import ItemSpace

ANSWERS_ALONE, ITEMS_ALONE, TOGETHER = "Answers alone", "Items alone", "Both"
_NEARLY, _CLEARLY_VI = 0.85, 0.05


@dataclass(frozen=True, eq=False)
class SourceComparison:
    """What the answers and the items' features each find, and what they find together.

    Parameters
    ----------
    results : the three clusterings, by "Answers alone", "Items alone" and "Both".
    table : a row for each. `held_out` is the correlation between sharing a cluster and being called "same" in
        answers that the fit has not seen, with its standard `error`. With a truth there are `vi`, `ari` and
        `misplaced`, over all items; those that a result leaves out count as one cluster.
    verdict : the table in words.
    """

    results: dict[str, Clustering]
    table: pd.DataFrame
    verdict: str


def compare_sources(
    answers: AnswersLike,
    both: Clustering,
    truth: Truth | None = None,
    *,
    seed: int = 0,
    progress: Progress = no_progress,
) -> SourceComparison:
    """Find out what the answers add to the features, and the features to the answers.

    Parameters
    ----------
    answers : those that were clustered.
    both : the result of `cluster` with `features`. The items alone are given its number of clusters.
    truth : each item's true class, by item id.
    seed : the same seed gives the same result.
    progress : called with the share done and a message.

    Returns
    -------
    A `SourceComparison`.
    """
    answers = as_answers(answers)
    guide, answers = _guide(both), answers.with_items(both.items)
    k, method = (
        max(both.k, 1),
        both.function or (both.method if both.method in CROWD_METHODS else DEFAULT_METHOD),
    )
    asked_for = None if both.k_estimated else k
    held = folds(answers, random_stream(seed, "comparison"))
    parts = iter(np.linspace(0, 1, 2 * len(held) + 1, endpoint=False))

    def fitted(some: Answers, with_features: bool) -> Clustering:
        part = progress_between(progress, start := next(parts), start)
        return cluster(
            some,
            k if with_features and both.structure != SMALL_CLUSTERS else asked_for,
            method,
            features=guide.features if with_features and guide.used else None,
            outliers=OUTLIER in both.labels,
            seed=seed,
            progress=lambda share, _: part(share, "Comparing answers, items and both"),
        ).over(both.items)

    results = {ANSWERS_ALONE: fitted(answers, False), ITEMS_ALONE: _items_alone(both, seed), TOGETHER: both}
    skills = {name: np.zeros(len(both.items)) for name in results}
    for rows in held:
        votes, rest = Votes.of(answers, rows), answers.take(~rows)
        alone = fitted(rest, False)
        together = fitted(rest, True) if guide.used else alone
        refits = results | {ANSWERS_ALONE: alone, TOGETHER: together}
        for name, found in refits.items():
            one, other = found.labels[votes.item], found.labels[votes.partner]
            skills[name] += votes.correlation((one == other) & (one >= 0)) / len(held)
    table = pd.DataFrame(
        [
            {"clusters": found.k, "placed": int(np.sum(found.labels != UNASKED))}
            | {
                "held_out": skills[name].sum() if held else np.nan,
                "error": np.sqrt(2 * len(found.items) * skills[name].var()),
            }
            | ({} if truth is None else _scores(found, truth))
            for name, found in results.items()
        ],
        index=pd.Index(list(results), name="source"),
    )
    return SourceComparison(results, table, _verdict(table, skills, guide))


def disagreements(answers: AnswersLike, both: Clustering) -> pd.DataFrame:
    """List the items that people put in one cluster, and their features in another.

    Parameters
    ----------
    answers : those that were clustered.
    both : the result of `cluster` with `features`.

    Returns
    -------
    `item,cluster,people,people_sure,features,features_sure`, with labels from 0 and the sharpest disagreement first.
    For matching, and if the features were not used, it is empty.
    """
    answers = as_answers(answers)
    guide = _guide(both)
    columns = ["item", "cluster", "people", "people_sure", "features", "features_sure"]
    if guide.by_features is None or not len(answers):
        return pd.DataFrame(columns=columns)
    n = guide.by_features.shape[1]
    answers, labels = answers.with_items(guide.items), both.over(guide.items).labels
    votes = Votes.of(answers, np.ones(len(answers), bool))
    members = np.eye(len(guide.by_features))[np.maximum(labels, OUTLIER)].T
    by_people = softmax(votes.logs(members, *votes.rates(labels)), axis=0)[:, :n]
    sides = []
    for chances in (by_people, guide.by_features):
        best = chances.argmax(axis=0)
        sides += [np.where(best == both.k, OUTLIER, best), chances.max(axis=0)]
    table = pd.DataFrame(dict(zip(columns, [guide.items[:n], labels[:n], *sides], strict=True)))
    sharpness = table[["people_sure", "features_sure"]].min(axis=1)
    clash = (table["people"] != table["features"]) & (sharpness > 0.6)
    return table.loc[sharpness[clash].sort_values(ascending=False, kind="stable").index].reset_index(
        drop=True
    )


def _guide(both: Clustering) -> Guide:
    if both.guide is None:
        raise InputError("This needs the result of cluster(answers, features=...).")
    return both.guide


def _items_alone(both: Clustering, seed: int) -> Clustering:
    """k-means; or for matching, the nearest pairs joined until there are as many clusters."""
    guide = _guide(both)
    space = ItemSpace.of(guide.features)
    k = min(max(both.k + (OUTLIER in both.labels), 1), space.n)
    if both.structure == SMALL_CLUSTERS or k > space.n / 4:
        pairs = neighbouring_pairs(space)
        tree = minimum_spanning_tree(
            sparse.csr_array((1 - likeness(space, *pairs), tuple(pairs)), (space.n,) * 2)
        ).tocoo()
        joins = np.argsort(tree.data, kind="stable")[: max(np.sum(both.labels >= 0) - both.k, 0)]
        labels = components(space.n, tree.row[joins], tree.col[joins])
    else:
        labels = kmeans(space.points, k, seed, 10 if space.n < 5_000 else 2)
    return Clustering(guide.items[: space.n], largest_first(labels), "k-means").over(both.items)


def _scores(found: Clustering, truth: Truth) -> dict[str, float]:
    scores = Clustering(found.items, np.where(found.labels == UNASKED, found.k, found.labels)).score(truth)
    return {"vi": scores.vi, "ari": scores.ari, "misplaced": scores.misplaced}


def _verdict(table: pd.DataFrame, skills: dict[str, np.ndarray], guide: Guide) -> str:
    items, foretold = f"{guide.subject} alone", table["held_out"]
    if "vi" in table:
        vi = table["vi"]
        if vi[ITEMS_ALONE] < vi[ANSWERS_ALONE] - _CLEARLY_VI and vi[ITEMS_ALONE] < vi[TOGETHER] + _CLEARLY_VI:
            return (
                f"The {items} beat all the answers, and the answers add little. Think before paying for more."
            )
        if vi[TOGETHER] < vi.drop(TOGETHER).min() - _CLEARLY_VI:
            return "Both together come nearer the truth than either alone."
        best = "answers alone" if vi[ANSWERS_ALONE] < vi[ITEMS_ALONE] else items
        how = "nearest" if vi.min() < vi[TOGETHER] - _CLEARLY_VI else "as near as both to"
        return f"The {best} come {how} the truth."
    if max(map(standard_errors, skills.values())) < 2:
        return "None of the three foretells held-out answers clearly, so they cannot be compared yet."
    if foretold[ITEMS_ALONE] > _NEARLY * foretold.max():
        how = "better than" if foretold[ITEMS_ALONE] > foretold[ANSWERS_ALONE] else "nearly as well as"
        return (
            f"The {items} foretell new answers {how} the other answers do, which also foretell the mistakes that "
            "workers share. More answers may add little, so look at the disagreements before paying for more."
        )
    if standard_errors(skills[TOGETHER] - skills[ANSWERS_ALONE]) > 2:
        return "Both together foretell held-out answers better than either alone."
    return f"The {items} miss what people see, and add little to the answers."
