"""Clusters, a continuum and no structure compete to predict hidden choices, and the winner labels the items."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from explorer.core import InputError, Progress, counted, no_progress, progress_between
from explorer.crowd.clustering import LARGE_CLUSTERS, NO_STRUCTURE, Clustering, largest_first
from explorer.crowd.forced_choice.consensus import consensus
from explorer.crowd.forced_choice.cuts import DISTINCT, best_cut, cut, cut_chances
from explorer.crowd.forced_choice.held_out import Score, clearly_positive
from explorer.crowd.forced_choice.sampler import MOST_CLUSTERS, sample_clusters
from explorer.crowd.forced_choice.skills import LEVELS, skill_beliefs, skill_table
from explorer.crowd.forced_choice.triplets import Triplets
from explorer.crowd.forced_choice.tuning import TunedEmbedding, tuned_embedding
from explorer.crowd.method import ClusterRequest
from explorer.data.answers import Answers

_CHAINS = 4
_ANSWERS_IN_ALL_CHAINS = 200_000


@dataclass(frozen=True)
class _Groups:
    """(n, K) chances, (levels, workers) beliefs about skill, and what to say about them."""

    chances: np.ndarray
    skill_beliefs: np.ndarray | None
    notes: tuple[str, ...] = ()


def cluster_forced_choices(request: ClusterRequest) -> Clustering:
    """Cluster the items of odd-one-out and nearer-of-two answers."""
    answers, triplets = request.answers, Triplets.of(request.answers)
    if not len(triplets):
        raise InputError("None of the answers is a forced choice among three items.")
    rng = np.random.default_rng(request.seed)
    tuned = tuned_embedding(triplets, request.seed, progress_between(request.progress, 0, 0.4))
    clusters = score_clusters(tuned, rng, progress_between(request.progress, 0.4, 0.6))
    best = max(clusters, tuned.score, key=lambda score: score.gains.sum())
    structured = clearly_positive(best.gains)
    if not structured:
        groups = _guess(request, tuned, rng)
    elif clearly_positive(tuned.score.gains - clusters.gains):
        groups = _cuts(request, triplets, tuned, rng)
    else:
        groups = _clusters(request, triplets, tuned, rng)
    columns = groups.chances.argmax(axis=1)
    labels = largest_first(columns)
    chances = groups.chances[:, columns[np.unique(labels, return_index=True)[1]]]
    notes = [*groups.notes, _accuracy_note(best, tuned), *_unused(request, triplets, chances.shape[1])]
    return Clustering(
        answers.items,
        labels,
        confidence=chances.max(axis=1) * structured,
        notes=tuple(notes),
        probabilities=chances if structured else np.full(chances.shape, 1 / chances.shape[1]),
        workers=None
        if groups.skill_beliefs is None
        else skill_table(answers, triplets, groups.skill_beliefs),
        structure=LARGE_CLUSTERS if structured else NO_STRUCTURE,
    )


def predicted_similarity(answers: Answers, seed: int = 0) -> np.ndarray:
    """Each pair's chance of being kept together against a random third item, by an attentive person.

    It is (n, n) and symmetric, with a unit diagonal. An item without any answer has the chance level, 1/3.
    """
    similarity = np.full((answers.n_items, answers.n_items), 1 / 3)
    if len(triplets := Triplets.of(answers.only_asked())):
        embedding, asked = tuned_embedding(triplets, seed, no_progress).whole, answers.times_shown > 0
        similarity[np.ix_(asked, asked)] = embedding.similarity(np.random.default_rng(seed))
    np.fill_diagonal(similarity, 1)
    return similarity


def score_clusters(tuned: TunedEmbedding, rng: np.random.Generator, progress: Progress) -> Score:
    """How well clusters predict the hidden answers. K is left free, so that too small a K is no sign of a continuum."""
    predictions = []
    for fold, ((shown, hidden), fit) in enumerate(zip(tuned.folds, tuned.fits, strict=True)):
        tick = partial(progress, fold / len(tuned.folds), "Predicting hidden answers")
        samples = sample_clusters(shown, fit.points, None, rng, tick)
        shares = np.mean([sample.shares(hidden) for sample in samples], axis=0)
        predictions.append((hidden, shares, LEVELS @ np.mean([s.skill_beliefs for s in samples], axis=0)))
    return Score.of(predictions)


def _clusters(
    request: ClusterRequest, triplets: Triplets, tuned: TunedEmbedding, rng: np.random.Generator
) -> _Groups:
    count = int(np.clip(_ANSWERS_IN_ALL_CHAINS // len(triplets), 1, _CHAINS))
    ticks = [partial(request.progress, 0.6 + 0.4 * chain / count, "Clustering") for chain in range(count)]
    chains = [sample_clusters(triplets, tuned.whole.points, request.k, rng, tick) for tick in ticks]
    beliefs = np.mean([sample.skill_beliefs for chain in chains for sample in chain], axis=0)
    return _Groups(consensus(chains), beliefs)


def _cuts(
    request: ClusterRequest, triplets: Triplets, tuned: TunedEmbedding, rng: np.random.Generator
) -> _Groups:
    points, k = tuned.whole.points, request.k
    counts = range(2, min(MOST_CLUSTERS, triplets.n // 2 + 1) + 1) if k is None else range(k, k + 1)
    labels, silhouette = best_cut(points, counts, rng, partial(request.progress, 0.8, "Clustering"))
    note = (
        "The groups are distinct, but items also differ within them."
        if silhouette > DISTINCT
        else "The items lie on a continuum: positions predict hidden answers clearly better than clusters do. "
        "The groups are only cuts through it, so their confidence is lowered."
    )
    beliefs = skill_beliefs(triplets, tuned.whole.shares(triplets)[0])
    return _Groups(cut_chances(points, labels, silhouette), beliefs, (note,))


def _guess(request: ClusterRequest, tuned: TunedEmbedding, rng: np.random.Generator) -> _Groups:
    labels = cut(tuned.whole.points, request.k or 1, rng)
    note = (
        "No structure was found: nothing predicts hidden answers clearly better than chance, so they may be too few "
        "or too noisy. Do not rely on these groups."
    )
    return _Groups(np.eye(labels.max() + 1)[labels], None, (note,))


def _accuracy_note(score: Score, tuned: TunedEmbedding) -> str:
    chance = np.concatenate([hidden.chance for _, hidden in tuned.folds]).mean()
    return (
        f"Of {counted(len(score.hits), 'forced choice')} hidden from the model, it predicted "
        f"{score.hits.mean():.0%}; chance is {chance:.0%}."
    )


def _unused(request: ClusterRequest, triplets: Triplets, found: int) -> list[str]:
    """Notes on what was asked for or given, but played no part."""
    notes = []
    if request.k is not None and found < request.k:
        notes.append(f"{request.k:,} clusters were allowed, but the result has only {found:,}.")
    if request.outliers:
        notes.append(
            "Outliers are not looked for in forced choices. An odd item may get a cluster of its own."
        )
    if others := len(request.answers) - len(triplets):
        notes.append(f"Not forced choices, and so left out: {counted(others, 'answer')}.")
    return notes
