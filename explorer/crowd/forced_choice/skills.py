"""Workers' skill: the share of their answers that are not random clicks."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from explorer.crowd.forced_choice.triplets import Triplets
from explorer.crowd.likelihood.worker_table import worker_table
from explorer.data.answers import Answers

LEVELS = np.array([0, 0.2, 0.4, 0.6, 0.75, 0.9, 0.99])
"""The skills that a worker can have. Nobody is perfect, so no single answer rules anything out."""
USUAL_LEVEL = 5


def skill_beliefs(triplets: Triplets, attentive: np.ndarray) -> np.ndarray:
    """(levels, workers) posteriors, given each answer's probability for an attentive person.

    How common each level is in this crowd is learnt too.
    """
    lift = attentive / triplets.chance - 1
    evidence = [np.bincount(triplets.workers, np.log1p(level * lift), triplets.n_workers) for level in LEVELS]
    likelihood = softmax(evidence, axis=0)
    common = np.ones(len(LEVELS))
    for _ in range(10):
        common = 1 + common * (likelihood @ (1 / (common @ likelihood)))
    return common[:, None] * likelihood / (common @ likelihood)


def skill_table(answers: Answers, triplets: Triplets, beliefs: np.ndarray) -> pd.DataFrame | None:
    """The columns of the likelihood method's table. A forced choice leaves no room for a bias, so that is 0."""
    codes, counts = np.unique(triplets.workers, return_counts=True)
    if len(codes) < 2:
        return None
    table = worker_table(np.column_stack([LEVELS, np.zeros(len(LEVELS))]), beliefs[:, codes], codes)
    who = pd.DataFrame({"worker": np.array(answers.worker_ids, object)[codes], "answers": counts})
    return pd.concat([who, table.reset_index(drop=True)], axis=1)
