"""What an embedding of forced choices says beside their clusters: how alike each two items are, and any continuum."""

import hashlib
from collections import deque
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.metrics import silhouette_score

from explorer.core import Progress, counted, no_progress
from explorer.crowd.forced_choice.embedding import Embedding, random_embedding, refit
from explorer.crowd.forced_choice.triplets import Triplets
from explorer.data.answers import Answers

_DISTINCT = 0.7
"""The silhouette above which groups have gaps between them (Kaufman and Rousseeuw). An even line scores 0.63."""
_RIDGES = 3.0 ** -np.arange(6)
_PARTS = 5
_ENOUGH_HIDDEN = 2_000
_MOST_ANSWERS, _MOST_AN_ITEM = 50_000, 100


@dataclass(frozen=True)
class Score:
    """For each hidden answer: the log-probability gained over chance, and whether it was the model's first choice."""

    gains: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(cls, predictions: list[tuple[Triplets, np.ndarray, np.ndarray]]) -> "Score":
        """From each fold's hidden answers, an attentive person's (3, m) shares, and the workers' skills."""
        gains, hits = [], []
        for hidden, shares, skills in predictions:
            gains.append(np.log(hidden.with_lapses(shares[0], skills) / hidden.chance))
            # The chosen pair is always listed first, so a tie must not count as a hit.
            best = np.isclose(shares, shares.max(axis=0), rtol=1e-9)
            hits.append(best[0] / best.sum(axis=0))
        return cls(np.concatenate(gains), np.concatenate(hits))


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


def embedding_notes(answers: Answers, labels: np.ndarray, seed: int = 0) -> list[str]:
    """How well the embedding predicts hidden choices, and whether it shows gaps between the items' `labels`."""
    tuned, labels = (
        tuned_embedding(Triplets.of(answers.only_asked()), seed, no_progress),
        labels[answers.times_shown > 0],
    )
    chance = np.concatenate([hidden.chance for _, hidden in tuned.folds]).mean()
    notes = [
        f"Of {counted(len(tuned.score.hits), 'forced choice')} hidden from it, that model predicted "
        f"{tuned.score.hits.mean():.0%}; chance is {chance:.0%}."
    ]
    if 1 < len(set(labels)) < len(labels) and silhouette_score(tuned.whole.points, labels) < _DISTINCT:
        notes.append(
            "No clear gaps part these groups: the items may lie on a continuum, which the groups only cut."
        )
    return notes


@dataclass(frozen=True)
class TunedEmbedding:
    """The fit to all answers; each fold's shown and hidden answers, and how the hidden ones were predicted."""

    whole: Embedding
    folds: list[tuple[Triplets, Triplets]]
    score: Score


_recent: deque[tuple[tuple[object, ...], TunedEmbedding]] = deque(maxlen=2)


def tuned_embedding(triplets: Triplets, seed: int, progress: Progress) -> TunedEmbedding:
    content = b"".join(array.tobytes() for array in (triplets.items, triplets.free, triplets.workers))
    key = (hashlib.sha256(content).digest(), triplets.n, triplets.n_workers, seed)
    if (tuned := dict(_recent.copy()).get(key)) is None:
        tuned = _tuned(triplets, np.random.default_rng(seed), progress)
        _recent.append((key, tuned))
    return tuned


def _tuned(triplets: Triplets, rng: np.random.Generator, progress: Progress) -> TunedEmbedding:
    parts = folds(triplets, rng)
    fits = [random_embedding(triplets, rng) for _ in parts]
    path: list[tuple[float, list[Embedding], Score]] = []
    for step, ridge in enumerate(_RIDGES):
        tick = partial(progress, step / (len(_RIDGES) + 1), "Placing the items")
        # A strong ridge flattens dimensions for good, unless they are shaken.
        fits = [
            refit(Embedding(fit.points + random_embedding(shown, rng).points, fit.skills), shown, ridge, tick)
            for fit, (shown, _) in zip(fits, parts, strict=True)
        ]
        score = Score.of(
            [(hidden, fit.shares(hidden), fit.skills) for fit, (_, hidden) in zip(fits, parts, strict=True)]
        )
        path.append((ridge, fits, score))
        if step and score.gains.sum() < path[-2][2].gains.sum() - 1:
            break
    ridge, fits, score = max(path, key=lambda found: found[2].gains.sum())
    tick = partial(progress, len(_RIDGES) / (len(_RIDGES) + 1), "Placing the items")
    start = Embedding(fits[0].points + random_embedding(triplets, rng).points, fits[0].skills)
    return TunedEmbedding(refit(start, triplets, ridge, tick), parts, score)


def folds(triplets: Triplets, rng: np.random.Generator) -> list[tuple[Triplets, Triplets]]:
    """Shown and hidden answers. All about the same three items are hidden together, so memory earns nothing."""
    low, middle, high = np.sort(triplets.items, axis=0)
    question = np.unique((low * triplets.n + middle) * triplets.n + high, return_inverse=True)[1]
    part = rng.permutation(question.max() + 1)[question] % _PARTS
    used = rng.permutation(len(triplets)) < max(_MOST_ANSWERS, _MOST_AN_ITEM * triplets.n)
    count = min(_PARTS, part.max() + 1, int(np.ceil(_ENOUGH_HIDDEN * _PARTS / len(triplets))))
    return [(triplets.take(used & (part != i)), triplets.take(used & (part == i))) for i in range(count)]
