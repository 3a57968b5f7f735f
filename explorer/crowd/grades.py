"""Graded answers as votes: how far each says "same", and how many votes it is worth."""

import numpy as np

from explorer.data.answers import Answers


def graded_votes(answers: Answers) -> tuple[np.ndarray, np.ndarray]:
    """Each answer's grade from 0 to 1, or NaN if it has none, and the votes that it is worth.

    The ends of a scale are seldom used, so the mean share on each side of the middle is a plain no or yes.
    The mean of m votes varies 1/m as much as one vote, so the grades' variance gives their worth m.
    """
    shares = np.full(len(answers), np.nan) if answers.shares is None else answers.shares
    if (plain := np.isnan(shares)).all():
        return shares, np.ones(len(answers))
    low, high = shares[shares < 0.5], shares[shares > 0.5]
    no, yes = low.mean() if len(low) else 0, high.mean() if len(high) else 1
    grades = np.interp(shares, [no, 0.5, yes], [0, 0.5, 1])
    given = grades[~plain]
    # One is added to both sums of squares, for grades that do not vary at all.
    worth = (given.sum() * (1 - given.mean()) + 1) / (len(given) * given.var() + 1)
    return grades, np.where(plain, 1, worth)


def grade_or_vote(grades: np.ndarray, same: np.ndarray) -> np.ndarray:
    """The grade where there is one, and elsewhere 1 for "same" and 0 for "different"."""
    return same if (plain := np.isnan(grades)).all() else np.where(plain, same, grades)


def split_votes(grades: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A grade g is g of a vote for "same" and 1 − g of one against. For each part: its vote, its side and its size."""
    parts = np.column_stack([1 - grades, grades])
    vote, same = np.nonzero(parts)
    return vote, same, parts[vote, same]
