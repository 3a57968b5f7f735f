"""Clusters from answers and features in one model, fitted from topics that the answers have dealt or regrown."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from explorer.core import Caution, counted
from explorer.crowd.clustering import LARGE_CLUSTERS, Clustering, largest_first
from explorer.crowd.consistency import CLEARLY
from explorer.crowd.joint.dealing import dealt_topics, evidence_for, topics_foretell
from explorer.crowd.joint.guide import Guide, subject_of
from explorer.crowd.joint.held_out import put_back
from explorer.crowd.joint.prior import FeaturePrior
from explorer.crowd.joint.regrowth import Regrowth, regrow
from explorer.crowd.joint.twins import alike_for_twins
from explorer.crowd.likelihood.factors import Factors
from explorer.crowd.likelihood.method import named_workers
from explorer.crowd.likelihood.positions import dispersion
from explorer.crowd.likelihood.propagation import Fit
from explorer.crowd.likelihood.starts import SpectralStarts, softened
from explorer.crowd.likelihood.worker_table import worker_table
from explorer.crowd.method import ClusterRequest
from explorer.crowd.population import OUTLIER
from explorer.data.answers import Answers, QuestionKind
from explorer.data.features import Features
from explorer.data.random_streams import random_stream
from explorer.topics.space import ItemSpace
from explorer.topics.topics import Topics
from explorer.topics.tree import TopicTree
from explorer.topics.trust import Trust

_TREES, _STEPS = 5, 10
_REGROWN_STEPS = 2  # more undo what chosen pairs have settled: six lose 0.005 to 0.02 of ARI on Banking77
_COMPACT_ARI = 0.5  # with the features' own groups: about 0.75 on the real photos, and 0.1 on crossed texts
_EVIDENCE_BLUR = 0.015
"""Nats a vote or item. Evidence only thins out failed fits. At full weight one would win, and leave no doubt."""
_MOST_MISLEADING = 0.2  # the share of the real dogs that the answers alone misplace
_NOTABLE_MISLEADING = 0.05
_SHARE_OF_ALONE = 0.6
"""The answers' own clusters, where they are clear, outweigh all trees, as they can part what no topic does: VI 0.50
on the real birds, for 0.58. If they are fewer than the trees', the answers were too few, and the shares are swapped."""


def fit_jointly(request: ClusterRequest, features: Features, alone: Clustering | None) -> Clustering | None:
    """None if the features do not foretell the answers. The request's items begin with the features' rows.

    `alone` is the result of the answers alone, if that is clear.
    """
    answers, asked, space = request.answers, request.asked, ItemSpace.of(features)
    rng = random_stream(request.seed, "topics")
    request.progress(0.0, "Testing the features on the answers")
    trees = [TopicTree(space.smoothed, rng) for _ in range(_TREES)]
    lead = max(topics_foretell(space, trees[0], asked), put_back(space, alone).lead if alone else 0)
    # Few "same" answers cannot vouch even for good features, and cannot do without them either.
    if lead < (CLEARLY if alone else min(CLEARLY, math.sqrt(asked.counts[0].sum()) / 4 - 1)):
        return None

    starts = [_beliefs(labels, request) for labels in dealt_topics(space, trees, asked, request.k)]
    shares = np.full(_TREES, 1 / _TREES)
    if alone:
        start = _beliefs(alone.labels, request)
        place, share = (0, _SHARE_OF_ALONE) if len(start) >= len(starts[0]) else (_TREES, 1 - _SHARE_OF_ALONE)
        starts.insert(place, start)
        shares = np.insert((1 - share) * shares, place, share)
    factors, tick = Factors(answers), _ticker(request, (len(starts) + 1) * _STEPS)
    probe = FeaturePrior(space, Trust(), starts[0])
    fit = Fit(factors, starts[0], request.outliers, prior=probe).run(_STEPS, tick)
    trust = _trust(request, fit, probe, trees[0])
    priors = [FeaturePrior(space, trust, start) for start in starts]
    for prior in priors:
        Fit(factors, prior.beliefs, request.outliers, like=fit, prior=prior).run(_STEPS, tick)
    evidence = np.array([evidence_for(prior.beliefs.argmax(axis=0), asked, request.k) for prior in priors])
    shares = softmax(np.log(shares) + evidence / (_EVIDENCE_BLUR * (len(asked.same) + asked.n)))

    beliefs = _mean([prior.beliefs for prior in priors], shares)
    return _result(request, features, fit, beliefs, priors[shares.argmax()].trust, lead, bool(alone))


def fit_regrown(request: ClusterRequest, features: Features) -> Clustering:
    """For pairs that `ask` chose, without K. They cannot test the features, as they are those in most doubt."""
    asked, topics = request.asked, Topics.of(features, request.seed)
    tick = _ticker(request, _REGROWN_STEPS + 1)
    tick()
    grown = regrow(topics, asked)
    prior = FeaturePrior(topics.space, Trust(), start := _beliefs(grown.labels, request))
    fit = Fit(Factors(request.answers), start, request.outliers, prior=prior).run(_REGROWN_STEPS, tick)
    beliefs = prior.beliefs * np.r_[grown.sureness, np.ones(asked.n - len(features))].astype(np.float32)
    found = _result(request, features, fit, beliefs, prior.trust, lead=None, is_k_clear=True)
    return replace(found, notes=(*found.notes, *_skills(request, grown)))


def are_chosen(answers: Answers) -> bool:
    return bool(answers.is_kind(QuestionKind.CHOSEN).mean() > 0.5)


def _skills(request: ClusterRequest, grown: Regrowth) -> Iterator[str]:
    """Of those who answered chosen pairs. They are few, and may be one, who has no row in a table of workers."""
    asked, ids = request.asked, request.answers.worker_ids
    sided = grown.twigs.one_sided(asked)
    for judge in np.unique(asked.worker[asked.chosen]):
        name, (inside, between) = f"“{ids[judge]}”" if ids else "the judge", grown.rates[:, judge]
        if sided.chances[judge] > 0.5:
            said = "same" if sided.habit[judge] else "different"
            yield Caution(f"The answers of {name} hardly count: they say “{said}” whatever the pair.")
        else:
            yield (
                f"By the checks, {name} calls about {inside:.0%} of the pairs in one group the same, "
                f"and {between:.0%} of the others."
            )


def _result(
    request: ClusterRequest,
    features: Features,
    fit: Fit,
    beliefs: np.ndarray,
    trust: Trust,
    lead: float | None,
    is_k_clear: bool,
) -> Clustering:
    answers, asked = request.answers, request.asked
    beliefs = _in_order(alike_for_twins(beliefs.T, features, answers).T, request.outliers)
    found, by_features = (
        len(beliefs) - request.outliers,
        trust.chances(ItemSpace.of(features).scores(beliefs)),
    )
    verdict = _verdict(
        subject_of(features), lead, trust, by_features.argmax(axis=0) == beliefs.argmax(axis=0)
    )
    match = sum((each[asked.first] * each[asked.second] for each in beliefs[:found]), np.zeros(len(asked)))
    notes = []
    if not request.k:
        advice = "" if is_k_clear else " The answers are too few to be sure of it, so give it if you know it."
        notes.append(f"The number of clusters was estimated: {found:,}.{advice}")
    elif found < request.k:
        notes.append(f"The answers tell apart only {counted(found, 'cluster')}, not {request.k:,}.")
    return Clustering(
        answers.items,
        np.where((best := beliefs.argmax(axis=0)) == found, OUTLIER, best),
        confidence=beliefs.max(axis=0),
        notes=tuple(notes),
        probabilities=beliefs.T,
        workers=named_workers(
            worker_table(fit.model.kinds, fit.worker_beliefs, fit.factors.worker_codes), answers
        ),
        structure=LARGE_CLUSTERS,
        matches=asked.upper(match),
        guide=Guide(features, answers.items, verdict, True, trust, beliefs, by_features),
    )


def _beliefs(labels: np.ndarray, request: ClusterRequest) -> np.ndarray:
    """To start from, with a last row for any outliers. Items past the labels have no opinion."""
    padded = np.r_[labels, np.full(request.answers.n_items - len(labels), -1)]
    beliefs = softened(padded, int(labels.max()) + 1)
    if request.outliers:
        return np.vstack([beliefs, SpectralStarts(request.answers, request.seed).misfits(beliefs)])
    return beliefs


def _ticker(request: ClusterRequest, total: int) -> Callable[[], None]:
    steps = count()
    return lambda: request.progress(next(steps) / total, "Fitting answers and features together")


def _trust(request: ClusterRequest, fit: Fit, prior: FeaturePrior, tree: TopicTree) -> Trust:
    """From a first fit. The share of items that mislead is at most that of the errors beyond chance."""
    from sklearn.metrics import adjusted_rand_score

    by_chance = 1 + CLEARLY * math.sqrt(2 / np.minimum(request.asked.partners, fit.k).sum())
    misleading = min(1 - by_chance / max(dispersion(request.answers, fit), by_chance), _MOST_MISLEADING)
    topics = tree.cut(fit.k)
    if adjusted_rand_score(topics, prior.beliefs.argmax(axis=0)[: len(topics)]) > _COMPACT_ARI:
        return Trust(misleading=misleading, compact=True)
    return replace(prior.trust, misleading=misleading)


def _mean(fits: Sequence[np.ndarray], shares: np.ndarray) -> np.ndarray:
    """In the clusters of the first fit that has not failed. What others put in clusters unlike these is left out."""
    first = fits[int(np.argmax(shares > shares.max() / 5))]
    mean = np.zeros_like(first)
    for beliefs, share in zip(fits, shares, strict=True):
        own, counterpart = linear_sum_assignment(first @ beliefs.T, maximize=True)
        mean[own] += share * beliefs[counterpart]
    return np.minimum(mean, 1)


def _in_order(beliefs: np.ndarray, outliers: bool) -> np.ndarray:
    """The clusters that have an item, from the largest down, and then any outliers."""
    best = beliefs.argmax(axis=0)
    real = best[best < len(beliefs) - outliers]
    rows = real[np.unique(largest_first(real), return_index=True)[1]]
    return beliefs[np.r_[rows, -1] if outliers else rows]


def _verdict(subject: str, lead: float | None, trust: Trust, agree: np.ndarray) -> str:
    if lead is None:
        return f"The {subject} proposed the groups, and the answers joined and split them."
    if lead < CLEARLY:
        return f"The answers are too few to test the {subject} well, so the clusters may be theirs, not people's."
    text = (
        f"The {subject} foretell what people answered. Without its own answers, {agree.mean():.0%} of the items "
        "would be in the same cluster."
    )
    if trust.misleading > _NOTABLE_MISLEADING:
        return f"{text} Some items mislead every worker alike, so the {subject} can outvote the answers."
    return text
