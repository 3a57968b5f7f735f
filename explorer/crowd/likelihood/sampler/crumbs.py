"""The one rival to the sampler's model: that its clusters are only crumbs of larger ones.

The sampler takes the asked pairs for candidates, which hold the matches. But the answers may be a thin or noisy sample
of large clusters. They then look like shuffled answers, and an item has as many mates as the share of "same"
implies.
"""

import numpy as np
from scipy.special import expit

from explorer.crowd.asked_pairs import AskedPairs
from explorer.data.answers import Answers

_WORK, _FEWEST_SHUFFLES, _MOST_SHUFFLES = 200_000, 12, 80
_USUAL_DEPARTURE = 5.0  # in standard deviations, of real matches from shuffled answers


def share_missing(asked: AskedPairs, labels: np.ndarray) -> np.ndarray:
    """For each item, the share of its cluster that was not found, if the answers are such a sample."""
    size = np.bincount(labels)[labels]
    missing_mates = max(asked.same.mean() * (asked.n - 1) - np.mean(size - 1), 0)
    return np.asarray(missing_mates / (size + missing_mates))


def chance_shuffled(answers: Answers, asked: AskedPairs, rng: np.random.Generator) -> float:
    """From even odds, by how far a few patterns depart from those of the same answers, dealt to the queries anew."""
    first_vote = np.searchsorted(asked.answer, np.arange(len(answers)))
    place = np.arange(len(asked.answer)) - first_vote[asked.answer]
    by_size, source, shuffled = np.argsort(answers.sizes, kind="stable"), np.empty(len(answers), int), []
    for _ in range(np.clip(_WORK // len(place), _FEWEST_SHUFFLES, _MOST_SHUFFLES)):
        source[by_size] = np.argsort(answers.sizes + rng.random(len(answers)))
        shuffled.append(_patterns(asked, asked.same[first_vote[source[asked.answer]] + place]))
    # One is added to the variance because these are counts, and often all but constant.
    variance = np.var(shuffled, axis=0)
    squares = (_patterns(asked, asked.same) - np.mean(shuffled, axis=0)) ** 2 / (variance + 1)
    wider = 1 + _USUAL_DEPARTURE**2 * variance / (variance + 1)
    return float(expit(np.sum(np.log(wider) - squares) / 2))


def _patterns(asked: AskedPairs, same: np.ndarray) -> np.ndarray:
    """How many pairs have votes that disagree, how many chains of two matches there are, how many of them close,
    and how many other candidates the matched items had."""
    yes, votes = np.bincount(asked.pair, same, len(asked)), asked.counts.sum(axis=0)
    links = asked.matrix(1.0 * (2 * yes > votes))
    links.eliminate_zeros()
    mates = np.diff(links.indptr).astype(float)
    return np.array(
        [
            np.sum((yes > 0) & (yes < votes)),
            mates @ (mates - 1) / 2,
            (links @ links * links).sum() / 6,
            mates @ np.log(asked.partners),
        ]
    )
