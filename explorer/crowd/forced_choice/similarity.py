"""What an embedding of forced choices says beside their clusters: how alike each two items are, and any continuum."""

import numpy as np
from sklearn.metrics import silhouette_score

from explorer.core import counted, no_progress
from explorer.crowd.forced_choice.triplets import Triplets
from explorer.crowd.forced_choice.tuning import tuned_embedding
from explorer.data.answers import Answers

_DISTINCT = 0.7
"""The silhouette above which groups have gaps between them (Kaufman and Rousseeuw). An even line scores 0.63."""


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
