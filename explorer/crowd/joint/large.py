"""A few large clusters from answers and features: from the best joint fit to a result."""

from collections.abc import Iterator
from itertools import count

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.clustering import LARGE_CLUSTERS, Clustering, largest_first
from explorer.crowd.joint import held_out
from explorer.crowd.joint.guide import Guide, subject_of
from explorer.crowd.joint.prior import COMPACT
from explorer.crowd.joint.search import JointSearch, Tested
from explorer.crowd.joint.space import ItemSpace
from explorer.crowd.likelihood.method import named_workers
from explorer.crowd.likelihood.worker_table import worker_table
from explorer.crowd.method import ClusterRequest
from explorer.crowd.population import OUTLIER
from explorer.crowd.trust import ALIKE
from explorer.data.features import Features

_UNTESTED_DOUBT = 0.3  # where the answers are too few to vouch for the features' groups
_WORDS = ((0.85, "a lot"), (0.5, "fairly far"), (-np.inf, "a little"))


def fit_jointly(request: ClusterRequest, features: Features) -> Clustering | None:
    """None if the features do not foretell held-out answers. The request's items begin with the features' rows."""
    answers, asked, steps = request.answers, request.asked, count(1)
    search = JointSearch(answers, ItemSpace.of(features), request.seed, lambda: _report(request, steps))
    tested = search.tested(request.k + request.outliers) if request.k else search.with_best_count()
    if not search.features_help(tested):
        return None
    fit, prior, beliefs = search.final(tested)
    outlying = _outlying(asked, beliefs) if request.outliers else None
    if request.k and request.outliers and outlying is None:
        fit, prior, beliefs = search.final(tested := search.tested(request.k))

    best = _without_unseen_cuts(asked, beliefs.argmax(axis=0), outlying)
    labels = largest_first(np.where(best == outlying, OUTLIER, best))
    found = int(labels.max()) + 1
    joined = pd.crosstab(best, beliefs.argmax(axis=0)).to_numpy()
    regrouping = np.zeros((found + request.outliers, len(beliefs)), np.float32)
    regrouping[labels, beliefs.argmax(axis=0)] = 1
    beliefs, by_features = (_normalised(regrouping @ each) for each in (beliefs, prior.by_features))
    if search.too_few:
        beliefs = (1 - _UNTESTED_DOUBT) * beliefs + _UNTESTED_DOUBT / len(beliefs)
    labels = np.where((best := beliefs.argmax(axis=0)) == found, OUTLIER, best)

    match = np.einsum("km,km->m", beliefs[:found, asked.first], beliefs[:found, asked.second])
    workers = worker_table(fit.model.kinds, fit.worker_beliefs, fit.factors.worker_codes)
    verdict = _verdict(tested, search.too_few, subject_of(features))
    trials = tuple(
        zip(search.held, (each.prior.beliefs.argmax(axis=0) for each in tested.trials), strict=True)
    )
    notes = []
    if request.k and found < request.k:
        notes.append(f"The answers tell apart only {counted(found, 'cluster')}, not {request.k:,}.")
    if smaller := int(joined.sum() - joined.max(axis=1).sum()):
        notes.append(
            f"The {subject_of(features)} split a cluster further, but people do not, so it was left whole. If the "
            f"split is real, about {counted(smaller, 'more item')} would be misplaced."
        )
    return Clustering(
        answers.items,
        labels,
        confidence=beliefs.max(axis=0),
        notes=tuple(notes),
        probabilities=beliefs.T,
        workers=named_workers(workers, answers),
        structure=LARGE_CLUSTERS,
        matches=asked.upper(match),
        guide=Guide(features, answers.items, verdict, True, prior.trust, beliefs, by_features, trials=trials),
    )


def _report(request: ClusterRequest, steps: Iterator[int]) -> None:
    request.progress((step := next(steps)) / (step + 150), "Testing the features on held-out answers")


def _normalised(chances: np.ndarray) -> np.ndarray:
    return np.asarray((chances + 1e-9) / (chances + 1e-9).sum(axis=0))


def _votes_between(asked: AskedPairs, labels: np.ndarray, k: int) -> np.ndarray:
    """(2, k, k): the votes for "same", and all votes."""
    ends = np.sort([labels[asked.first], labels[asked.second]], axis=0)
    yes, no = (np.bincount(ends[0] * k + ends[1], said, k * k).reshape(k, k) for said in asked.totals())
    return np.stack([yes, yes + no])


def _outlying(asked: AskedPairs, beliefs: np.ndarray) -> int | None:
    """The cluster whose items are unlike even each other, if there is one."""
    yes, votes = _votes_between(asked, beliefs.argmax(axis=0), len(beliefs)).diagonal(axis1=1, axis2=2)
    inside = (yes + yes.sum() / max(votes.sum(), 1)) / (votes + 1)
    return int(inside.argmin()) if inside.min() < ALIKE * np.median(inside) else None


def _without_unseen_cuts(asked: AskedPairs, labels: np.ndarray, outlying: int | None) -> np.ndarray:
    """Joins clusters that only the features tell apart: people call them "same" as often as their own members."""
    k = int(labels.max()) + 1
    while True:
        yes, votes = _votes_between(asked, labels, k)
        yes_inside, inside = (np.add.outer(each.diagonal(), each.diagonal()) for each in (yes, votes))
        rate, rate_inside = yes / (votes + 1e-9), yes_inside / (inside + 1e-9)
        elsewhere = (np.triu(yes, 1).sum() - yes) / (np.triu(votes, 1).sum() - votes + 1e-9)
        pooled = (yes + yes_inside + 1) / (votes + inside + 2)
        error = np.sqrt(pooled * (1 - pooled) * (1 / (votes + 1e-9) + 1 / (inside + 1e-9)))
        gap = (rate_inside - rate) / error
        unseen = np.triu((gap < 2) & (rate - (rate_inside + elsewhere) / 2 > 2 * error), 1)
        if outlying is not None and outlying < k:
            unseen[outlying], unseen[:, outlying] = False, False
        if not unseen.any():
            return labels
        kept, gone = np.unravel_index(np.where(unseen, gap, np.inf).argmin(), gap.shape)
        labels = np.where(labels == gone, kept, labels)


def _verdict(tested: Tested, too_few: bool, subject: str) -> str:
    if too_few or not tested.trials:
        return (
            f"The answers are too few to test the {subject} well, so the clusters may be theirs, not people's. "
            "Confidences were lowered."
        )
    share = held_out.skill_of_features(tested.trials).sum() / max(
        held_out.skill_of_looks(tested.trials).sum(), 1e-9
    )
    word = next(word for least, word in _WORDS if share >= least)
    text = (
        f"The {subject} are trusted {word}: without an item's own answers, they foretell held-out answers about it "
        f"{min(share, 1):.0%} as well as with them."
    )
    if tested.trust.shape != COMPACT:
        return f"{text} People's clusters do not follow the main groups of the {subject}."
    if tested.trust.capped:
        return f"{text} Some items mislead every worker alike, so the {subject} can outvote the answers."
    return text
