"""Descriptions of real answers: the paper's Table 3 and its empirical densities (§6)."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.crowd.adjacency import Adjacency
from explorer.crowd.designs import RULE_OF_THUMB
from explorer.crowd.population import OUTLIER
from explorer.crowd.truth import Truth, gives_classes, share_wrong, true_classes
from explorer.data.answers import Answers
from explorer.data.random_streams import random_stream
from explorer.inputs import AnswersLike, as_answers

_OUTLIER_NAMES = ("outlier", "outliers")


@dataclass(frozen=True)
class Summary:
    """The size and quality of a set of answers. `seen` is a share of all pairs, and `error` of those seen."""

    items: int
    queries: int
    workers: int | None
    distinct_pairs: int
    seen: float
    error: float | None
    seconds: float | None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([asdict(self)])

    def _repr_html_(self) -> str:
        return f"<p>{self}</p>"

    def __str__(self) -> str:
        text = f"{counted(self.queries, 'answer')} about {counted(self.items, 'item')}"
        if self.workers is not None:
            text += f" from {counted(self.workers, 'worker')}"
        seen = "under 0.1%" if 0 < self.seen < 0.001 else f"{self.seen:.1%}"
        text += f"; {counted(self.distinct_pairs, 'distinct pair')} ({seen} of all)"
        if self.error is not None:
            text += f", {self.error:.1%} of them wrong"
        return text + ("" if self.seconds is None else f"; {self.seconds:.1f} s a query")


def summarise(answers: AnswersLike, truth: Truth | None = None, seed: int = 0) -> Summary:
    """Describe a set of answers, like a row of the paper's Table 3.

    Parameters
    ----------
    answers : the answers to describe.
    truth : the true class of each item, as a Series or a mapping by id, or which pairs match. Two items
        of a class named "outlier" count as different.
    seed : fixes which answer is kept for a pair that has several.

    Returns
    -------
    The numbers of items, queries, workers and pairs, the share of pairs that is wrong, and the mean time.
    """
    answers = as_answers(answers)
    graph, error = Adjacency.from_answers(answers, seed), None
    if truth is not None and not gives_classes(truth):
        ids = np.array(answers.items, dtype=object)
        error = share_wrong(pd.Series(graph.same, [ids[graph.first], ids[graph.second]]), truth)
    elif truth is not None:
        classes = true_classes(answers.items, truth).dropna().astype(str)
        labels = np.where(classes.str.lower().isin(_OUTLIER_NAMES), OUTLIER, pd.factorize(classes)[0])
        wrong = graph.among(pd.Index(answers.items).isin(classes.index)).wrong(labels)
        error = float(wrong.mean()) if len(wrong) else None
    workers = None if answers.workers is None else len(np.unique(answers.workers))
    return Summary(
        answers.n_items, len(answers), workers, len(graph), graph.seen, error, mean_seconds(answers)
    )


def density_matrix(answers: AnswersLike, classes: Truth, seed: int = 0) -> pd.DataFrame:
    """Find how often the crowd says "same" inside each class and between each two.

    Parameters
    ----------
    answers : the crowd's answers.
    classes : the class or cluster of each item, as a Series or a mapping by id.
    seed : fixes which answer is kept for a pair that has several.

    Returns
    -------
    A symmetric (classes, classes) table of the share of asked pairs called "same"; NaN where none was asked.
    """
    answers = as_answers(answers)
    codes, names = pd.factorize(true_classes(answers.items, classes))
    graph = Adjacency.from_answers(answers, seed).among(codes >= 0)
    codes, k = codes[codes >= 0], len(names)
    cell = codes[graph.first] * k + codes[graph.second]
    asked, same = (np.bincount(cell, weights, k * k).reshape(k, k) for weights in (None, graph.same))
    with np.errstate(invalid="ignore"):
        return pd.DataFrame((same + same.T) / (asked + asked.T), index=names, columns=names)


def mean_seconds(answers: Answers) -> float | None:
    if answers.seconds is None or np.isnan(answers.seconds).all():
        return None
    return float(np.nanmean(answers.seconds))


def random_subset(answers: Answers, count: int, seed: int = 0) -> Answers:
    """`count` of the answers, worker by worker, as if fewer workers had been hired."""
    rng = random_stream(seed, "subset of answers")
    order = rng.permutation(len(answers))
    if answers.workers is not None:
        order = order[
            np.argsort(rng.permutation(len(answers.worker_ids))[answers.workers[order]], kind="stable")
        ]
    return answers.take(np.sort(order[:count]))


def at_equal_time(first: AnswersLike, second: AnswersLike, seed: int = 0) -> tuple[Answers, Answers, str]:
    """Make two sets of answers comparable, by cutting the costlier one down to the other's working time.

    Whole workers are dropped at random. Unless both sets have times, a query costs half a pair for each item
    that it shows, so a triangle costs 1.5 pairs.

    Parameters
    ----------
    first, second : the two sets, such as pairs and triangles about the same items.
    seed : fixes which workers are kept.

    Returns
    -------
    What is left of `first`, what is left of `second`, and a sentence that says how they were cut.
    """
    first, second = as_answers(first), as_answers(second)
    both = (first, second)
    prices = [mean_seconds(answers) or 0.0 for answers in both]
    timed = min(prices) > 0
    if not timed:
        prices = [float(answers.sizes.mean()) / 2 if len(answers) else 1.0 for answers in both]
    budget = min(price * len(answers) for price, answers in zip(prices, both, strict=True))
    one, other = (
        random_subset(a, round(budget / price), seed) for price, a in zip(prices, both, strict=True)
    )
    if timed:
        how = f"{budget / 3600:,.1f} hours of work each"
    else:
        how = (
            f"the work of {budget:,.0f} pairs each; without times, a triangle counts as {RULE_OF_THUMB} pairs"
        )
    kept = f"{len(one):,} of {len(first):,} and {len(other):,} of {len(second):,} answers"
    return one, other, f"Compared at equal worker time ({how}): {kept}."
