"""Answers as votes on the distinct pairs that were asked about."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from explorer.crowd.grades import grade_or_vote, graded_votes
from explorer.data.answers import EMPTY, Answers, QuestionKind

_REPEAT_CORRELATION = 0.1  # a pair that misleads one worker tends to mislead the next


def pair_weight(size: int | np.ndarray) -> np.ndarray:
    """What one pair of a query of this size counts for, when it is treated as if asked alone."""
    return np.sqrt(2 / np.asarray(size))


def repeat_weight(times: np.ndarray) -> np.ndarray:
    """What each answer counts for, if its pair was asked this many times."""
    return np.asarray(1 / (1 + _REPEAT_CORRELATION * (times - 1)))


def pair_keys(first: np.ndarray, second: np.ndarray, n: int) -> np.ndarray:
    """One number for each unordered pair of n items."""
    return np.asarray(np.minimum(first, second).astype(np.int64) * n + np.maximum(first, second))


def components(n: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A label from 0 for each of n items, equal where a chain of these pairs links them."""
    links = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(n, n))
    return np.asarray(connected_components(links, directed=False)[1])


@dataclass(frozen=True, eq=False)
class AskedPairs:
    """`first` < `second` list the distinct pairs. The other arrays have an entry for each vote.

    A vote is what one answer says about one `pair`: whether it is the `same`, and how far, as a `grade` from 0 to 1.
    `gold` is 1 or 0 where a control question says whether the pair is the same, and -1 elsewhere. `chosen` marks
    the votes on pairs that `ask` chose.
    """

    n: int
    first: np.ndarray
    second: np.ndarray
    pair: np.ndarray
    same: np.ndarray
    grade: np.ndarray
    weight: np.ndarray
    answer: np.ndarray
    worker: np.ndarray
    gold: np.ndarray
    chosen: np.ndarray

    @classmethod
    def of(cls, answers: Answers) -> "AskedPairs":
        votes, n = answers.pairs(), answers.n_items
        keys, pair, times = np.unique(
            pair_keys(votes.first, votes.second, n), return_inverse=True, return_counts=True
        )
        grades, worth = graded_votes(answers)
        weight = (pair_weight(answers.sizes) * worth)[votes.answer] * repeat_weight(times)[pair]
        worker = np.zeros(len(pair), np.int32) if answers.workers is None else answers.workers[votes.answer]
        gold = np.full(len(pair), -1, np.int8)
        if answers.gold is not None:
            known = answers.gold[votes.answer, 0] != EMPTY
            gold[known] = replace(answers, groups=answers.gold).pairs().same[known]
        first, second = (part.astype(np.int32) for part in np.divmod(keys, n))
        grade = grade_or_vote(grades[votes.answer], votes.same)
        chosen = answers.is_kind(QuestionKind.CHOSEN)[votes.answer]
        return cls(n, first, second, pair, votes.same, grade, weight, votes.answer, worker, gold, chosen)

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def counts(self) -> np.ndarray:
        """(2, pairs): how many votes say "same", and how many "different"."""
        return np.stack(
            [np.bincount(self.pair[said], minlength=len(self)) for said in (self.same, ~self.same)]
        )

    @cached_property
    def partners(self) -> np.ndarray:
        """For each item, the number of others that it was compared with."""
        return np.bincount(self.first, minlength=self.n) + np.bincount(self.second, minlength=self.n)

    def totals(self) -> np.ndarray:
        """(2, pairs): the summed weight of the votes for "same", and for "different"."""
        return np.stack(
            [np.bincount(self.pair, self.weight * said, len(self)) for said in (self.grade, 1 - self.grade)]
        )

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """The symmetric n × n matrix with a value for each pair."""
        upper = sparse.csr_array((values, (self.first, self.second)), shape=(self.n, self.n))
        return sparse.csr_array(upper + upper.T)

    def upper(self, values: np.ndarray) -> sparse.coo_array:
        """The n × n matrix with a value for each pair above its diagonal."""
        return sparse.coo_array((values, (self.first, self.second)), shape=(self.n, self.n))

    def together(self, labels: np.ndarray) -> np.ndarray:
        """A mask of the pairs that share a cluster. Outliers, with negative labels, share none."""
        return np.asarray((labels[self.first] == labels[self.second]) & (labels[self.first] >= 0))
