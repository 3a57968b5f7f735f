"""From answers to clusters: the table of methods, and the one entry point that pages, commands and notebooks share."""

from dataclasses import replace
from functools import partial

import numpy as np

from explorer.core import (
    MAX_ITEMS,
    Caution,
    InputError,
    Progress,
    check_seed,
    check_whole,
    counted,
    no_progress,
)
from explorer.crowd.asked_pairs import AskedPairs, components
from explorer.crowd.clustering import SMALL_CLUSTERS, UNASKED, Clustering
from explorer.crowd.consistency import contradiction
from explorer.crowd.convex.method import cluster_convexly
from explorer.crowd.discovery import discover
from explorer.crowd.joint.method import cluster_with_features, lined_up
from explorer.crowd.likelihood.method import cluster_by_likelihood
from explorer.crowd.method import ClusterRequest, CrowdMethod, cluster_graph
from explorer.crowd.own_method import cluster_by_function
from explorer.crowd.sorts.method import CONSENSUS, cluster_shares, cluster_sorts
from explorer.crowd.spectral import cluster_rows, cluster_spectrally
from explorer.data.answers import Answers, QuestionKind
from explorer.data.features import Features
from explorer.data.own_methods import Method, check_method, method_name
from explorer.inputs import AnswersLike, FeaturesLike, as_answers, as_features

CROWD_METHODS = {
    "likelihood": CrowdMethod("Likelihood", cluster_by_likelihood, cost=4),
    "spectral": CrowdMethod("Spectral", partial(cluster_graph, cluster_spectrally)),
    "kmeans": CrowdMethod("k-means", partial(cluster_graph, cluster_rows)),
    "convex": CrowdMethod("Convex", cluster_convexly, cost=100),
}
DEFAULT_METHOD = "likelihood"


def are_shares(answers: Answers) -> bool:
    """Whether they are a similarity matrix. Graded pairs have shares too, but count as votes."""
    has_shares = answers.shares is not None and not np.isnan(answers.shares).all()
    return has_shares and not answers.is_kind(QuestionKind.GRADE).any()


def are_forced_choices(answers: Answers) -> bool:
    return bool(answers.is_forced.all())


def cluster(
    answers: AnswersLike,
    k: int | None = None,
    method: Method = DEFAULT_METHOD,
    *,
    features: FeaturesLike = None,
    outliers: bool = False,
    one_to_one: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Clustering:
    """Find the clusters that people's answers point to.

    Parameters
    ----------
    answers : what people said: `Answers`, a DataFrame or file as for `read_answers`, or rows `(a, b, answer)`.
    k : the most clusters to find. Without it, their number is estimated.
    method : "likelihood", or one of the paper's: "spectral", "kmeans" or "convex". By default, sorts and
        similarity matrices get their consensus instead. It may also be your own `function(answers, k)`, which
        returns a label for each of `answers.items`. Labels that are texts become the clusters' names. None, NaN
        and -1 mean an outlier, unless the labels are just -1 and 1.
    features : what is known of the items, as for `perceive`. They are trusted as far as they foretell
        the answers, and also place the items that nobody was asked about.
    outliers : whether an item that resembles no cluster may be labelled -1.
    one_to_one : whether each item has at most one match, as between two tables without duplicates. It takes answers
        about pairs and the default method, without `k` or `features`.
    seed : the same seed gives the same result.
    progress : called with the share done and a message.

    Returns
    -------
    A `Clustering` of `answers.items`, and then of any that only the features have. An item that nothing places is
    labelled -2.

    Examples
    --------
    >>> answers = Answers.from_groupings(["abc", "abd", "cde"], ["llm", "llm", "lll"])
    >>> cluster(answers, k=2, method="spectral").labels.tolist()
    [1, 1, 0, 0, 0]
    """
    check_method("The method", method, CROWD_METHODS)
    check_seed(seed)
    if k is not None:
        check_whole("The number of clusters", k, 1, MAX_ITEMS)
    read = as_answers(answers)
    if one_to_one:
        _check_one_to_one(read, k, method, features)
    found = _clustered(
        read,
        None if features is None else as_features(features),
        method,
        k,
        outliers,
        one_to_one,
        seed,
        progress,
    )
    # What the reader left out would otherwise go unsaid.
    notes = (*found.notes, *(() if read is answers else read.notes))
    return replace(found, answers=read, notes=notes, function=method if callable(method) else None)


def _clustered(
    answers: Answers,
    features: Features | None,
    method: Method,
    k: int | None,
    outliers: bool,
    one_to_one: bool,
    seed: int,
    progress: Progress,
) -> Clustering:
    name = method_name(method)
    everything = answers if features is None else lined_up(answers, features)
    items = answers.items if features is None else tuple(dict.fromkeys([*answers.items, *everything.items]))
    if not len(answers) and features is not None and method == DEFAULT_METHOD:
        found: Clustering = discover(features, k, seed=seed, progress=progress)
        return replace(found, items=everything.items[: len(features)], chosen_names={}).over(items)
    if not len(answers):
        return Clustering(
            items, np.full(len(items), UNASKED), name, notes=("There are no answers to cluster.",)
        )
    request = ClusterRequest(answers.only_asked(), k, outliers, seed, progress, one_to_one)
    if features is None:
        return _fitted(request, method, answers).over(items, skipped=answers.only_skipped)
    are_votes = method == DEFAULT_METHOD and request.piles is None and not are_shares(answers)
    found = cluster_with_features(
        replace(request, answers=everything), features, lambda: _fitted(request, method, answers), are_votes
    )
    return replace(found, method=found.method or name, k_estimated=k is None).over(items)


def _check_one_to_one(answers: Answers, k: int | None, method: Method, features: object) -> None:
    obstacles = {
        "questions about more than two items": (answers.sizes > 2).any(),
        "a given number of clusters": k is not None,
        f"the {method_name(method)} method": method != DEFAULT_METHOD,
        "the items' features": features is not None,
    }
    if found := [obstacle for obstacle, is_there in obstacles.items() if is_there]:
        raise InputError(f"At most one match for each record does not go with {' or '.join(found)}.")


def _fitted(request: ClusterRequest, method: Method, given: Answers) -> Clustering:
    estimated, answers = request.k is None, request.answers
    if callable(method):
        return _checked(
            replace(
                cluster_by_function(method, given, request), method=method_name(method), k_estimated=estimated
            ),
            request,
        )
    if (
        method == DEFAULT_METHOD
        and not request.one_to_one
        and (request.piles is not None or are_shares(answers))
    ):
        found = cluster_shares(request) if request.piles is None else cluster_sorts(request)
        return replace(found, method=CONSENSUS, k_estimated=estimated)
    found = replace(CROWD_METHODS[method].fit(request), method=method, k_estimated=estimated)
    if (forced := int(answers.is_forced.sum())) and method != DEFAULT_METHOD:
        note = f"Took {counted(forced, 'forced choice')} as free groupings, so the clusters may be too many."
        found = replace(found, notes=(note, *found.notes))
    return _checked(found, request)


def _checked(found: Clustering, request: ClusterRequest) -> Clustering:
    """The result, with what the answers cannot support said first."""
    notes, asked, forced = list[str](), request.asked, request.answers.is_forced
    # Whoever must set one item apart has not called it different.
    if clause := contradiction(
        AskedPairs.of(request.answers.take(~forced)) if forced.any() else asked, found.labels
    ):
        advice = (
            "Try the likelihood method without K."
            if not found.k_estimated or found.confidence is None
            else ""
        )
        notes.append(
            Caution(f"This result contradicts the answers: {clause}. Do not rely on it. {advice}".strip())
        )
        found = replace(found, contradicted=True)
        if found.probabilities is not None:
            found = replace(found, confidence=np.zeros(asked.n), probabilities=0 * found.probabilities)
    parts = components(asked.n, asked.first, asked.second).max() + 1
    if parts > 1 and found.structure != SMALL_CLUSTERS:
        notes.append(
            f"The queries fall into {parts:,} parts that share no item, so the answers cannot say "
            "which clusters of different parts belong together."
        )
    if not asked.same.any():
        so = "these clusters are arbitrary" if found.k < asked.n else "every item stays alone"
        notes.append(f'No pair was called "same", so {so}.')
    return replace(found, notes=(*notes, *found.notes))
