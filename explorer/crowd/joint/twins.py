"""Items with identical features get identical chances, unless the answers tell them apart."""

import numpy as np
from scipy import sparse

from explorer.crowd.asked_pairs import AskedPairs
from explorer.data.answers import Answers
from explorer.data.features import Features
from explorer.data.twins import mean_over_twins, twin_labels


def alike_for_twins(chances: np.ndarray, features: Features, answers: Answers) -> np.ndarray:
    """`chances` is (items, clusters), and begins with the features' rows.

    Twins with the same votes share their mean. Those without any follow their twins that have some.
    """
    twins = features.twins
    rows = np.flatnonzero(np.bincount(twins)[twins] > 1)
    if not len(rows):
        return chances
    twins, votes = twins[rows], _votes(AskedPairs.of(answers))[rows]
    answered = np.diff(votes.indptr) > 0
    same_votes = twin_labels(np.column_stack([twins, twin_labels(votes)]))
    own = mean_over_twins(chances[rows], same_votes, np.ones_like(answered))
    n_answered = np.bincount(twins, answered)[twins][:, None]
    # Their own chances count as one twin more, since coarse features make twins of unlike items.
    followed = (n_answered * mean_over_twins(own, twins, answered) + own) / (n_answered + 1)
    alike = chances.copy()
    alike[rows] = np.where(answered[:, None], own, followed)
    return alike


def _votes(asked: AskedPairs) -> sparse.csr_array:
    """(items, 2 × items): how often each item was called the same as each other, and how often different."""
    ends = (np.r_[asked.first, asked.second], np.r_[asked.second, asked.first])
    sides = [sparse.csr_array((np.tile(count, 2), ends), shape=(asked.n, asked.n)) for count in asked.counts]
    return sparse.csr_array(sparse.hstack(sides))
