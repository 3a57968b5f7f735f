"""Forced choices in one layout, and the rule by which people are taken to choose."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.data.answers import Answers, QuestionKind

FIRST, SECOND = [0, 0, 1], [1, 2, 2]
"""The rows of `Triplets.items` that make up a triplet's three pairs. The chosen pair comes first."""


@dataclass(frozen=True, eq=False)
class Triplets:
    """`items` is (3, m): the two kept together, then the one set apart. An anchor is in the first row.

    `free` marks the odd-one-out questions. In the others, the pair without the anchor could not be chosen.
    """

    n: int
    items: np.ndarray
    free: np.ndarray
    workers: np.ndarray
    n_workers: int

    @classmethod
    def of(cls, answers: Answers) -> "Triplets":
        """The forced choices among the answers."""
        forced = answers.is_forced
        queries, groups = (rows[forced, :3].reshape(-1, 3) for rows in (answers.queries, answers.groups))
        apart = groups != (groups.sum(axis=1, keepdims=True) == 2)
        items = np.take_along_axis(queries, np.argsort(apart, axis=1, kind="stable"), axis=1)
        workers = np.zeros(len(answers), int) if answers.workers is None else answers.workers
        return cls(
            answers.n_items,
            np.ascontiguousarray(items.T, np.intp),
            answers.is_kind(QuestionKind.ODD_ONE_OUT)[forced],
            workers[forced].astype(np.intp),
            int(workers.max(initial=0)) + 1,
        )

    def __len__(self) -> int:
        return len(self.free)

    def take(self, rows: np.ndarray) -> "Triplets":
        items = np.ascontiguousarray(self.items[:, rows])
        return replace(self, items=items, free=self.free[rows], workers=self.workers[rows])

    @cached_property
    def chance(self) -> np.ndarray:
        """How likely a random click is to give each answer."""
        return np.where(self.free, 1 / 3, 1 / 2)

    def with_lapses(self, attentive: np.ndarray, skills: np.ndarray) -> np.ndarray:
        """Each answer's probability, given that of an attentive person and each worker's skill."""
        return self.chance + skills[self.workers] * (attentive - self.chance)


def choice_shares(likeness: np.ndarray, free: np.ndarray) -> np.ndarray:
    """An attentive person's chance of choosing each of three pairs: a softmax over those on offer (axis 0)."""
    odds = np.exp(np.clip(likeness - likeness[0], -30, 30))
    odds[2] *= free
    return odds / odds.sum(axis=0)


def slopes(triplets: Triplets, shares: np.ndarray, skills: np.ndarray) -> np.ndarray:
    """The (3, m) derivatives of each answer's log-probability by the likeness of its three pairs."""
    attended = skills[triplets.workers] * shares[0] / triplets.with_lapses(shares[0], skills)
    slope = -attended * shares
    slope[0] += attended
    return slope
