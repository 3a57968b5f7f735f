"""The embedding whose ridge best predicts hidden answers. The last few are remembered."""

import hashlib
from collections import deque
from dataclasses import dataclass
from functools import partial

import numpy as np

from explorer.core import Progress
from explorer.crowd.forced_choice.embedding import Embedding, random_embedding, refit
from explorer.crowd.forced_choice.held_out import Score, folds
from explorer.crowd.forced_choice.triplets import Triplets

_RIDGES = 3.0 ** -np.arange(6)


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
