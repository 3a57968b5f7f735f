"""How well a fit foretells answers, or items' clusters, that it has not seen."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from explorer.crowd.clustering import UNASKED, Clustering
from explorer.crowd.population import OUTLIER
from explorer.data.answers import Answers
from explorer.topics.space import ItemSpace
from explorer.topics.trust import Trust

_FOLDS, _ENOUGH_VOTES = 4, 2_000
_MOST_BELIEFS, _STEPS = 20_000_000, 8


def folds(answers: Answers, rng: np.random.Generator) -> list[np.ndarray]:
    """Masks of a quarter of the answers each, until enough are held out. Repeats of a query go together."""
    query = np.unique(np.sort(answers.queries, axis=1), axis=0, return_inverse=True)[1].ravel()
    fold = rng.permutation(query.max() + 1)[query] % _FOLDS
    wanted = min(_FOLDS, math.ceil(_FOLDS * _ENOUGH_VOTES / len(answers.pairs().same)))
    return [held for each in range(wanted) if (held := fold == each).any() and not held.all()]


@dataclass(frozen=True, eq=False)
class Votes:
    """What some answers say about pairs, each pair once from either side. `surprise` is less the worker's habit."""

    n: int
    item: np.ndarray
    partner: np.ndarray
    same: np.ndarray
    surprise: np.ndarray

    @classmethod
    def of(cls, answers: Answers, rows: np.ndarray) -> "Votes":
        pairs = answers.pairs()
        by = np.zeros_like(pairs.answer) if answers.workers is None else answers.workers[pairs.answer]
        habit = ((np.bincount(by, pairs.same) + 5 * pairs.same.mean()) / (np.bincount(by) + 5))[by]
        kept = rows[pairs.answer]
        first, second, same = pairs.first[kept], pairs.second[kept], pairs.same[kept]
        ends = np.r_[first, second], np.r_[second, first]
        return cls(answers.n_items, *ends, np.tile(same, 2), np.tile(same - habit[kept], 2))

    def correlation(self, together: np.ndarray) -> np.ndarray:
        """By item, its part in the correlation between the votes and sharing a cluster."""
        together = together - together.mean()
        scale = np.linalg.norm(together) * np.linalg.norm(self.surprise) + 1e-9
        return np.asarray(np.bincount(self.item, together * self.surprise, self.n) / scale)

    def logs(self, beliefs: np.ndarray, inside: float, between: float) -> np.ndarray:
        """(K, n): how well each cluster for an item explains its votes, given its partners' `beliefs`."""
        chance = between + (inside - between) * beliefs.T
        said = (
            sparse.csr_array((each * 1.0, (self.item, self.partner)), (self.n, self.n))
            for each in (self.same, ~self.same)
        )
        return np.asarray(next(said) @ np.log(chance) + next(said) @ np.log(1 - chance)).T

    def rates(self, labels: np.ndarray) -> tuple[float, float]:
        """How often "same" is said inside these clusters, and between them."""
        together = (labels[self.item] == labels[self.partner]) & (labels[self.item] >= 0)
        inside, between = (
            (self.same[votes].sum() + 1) / (votes.sum() + 2) for votes in (together, ~together)
        )
        return inside, between


def standard_errors(parts: np.ndarray) -> float:
    """How many of them the sum of the items' `parts` lies above 0. A vote counts for two items."""
    return float(parts.sum() / (np.sqrt(2 * np.sum(parts**2)) + 1e-12))


@dataclass(frozen=True, eq=False)
class PutBack:
    """The share of items that the features put `right`, its `lead` over chance in standard errors, and how."""

    lead: float = 0.0
    right: float = 0.0
    by_chance: float = 0.0
    trust: Trust = field(default_factory=Trust)
    beliefs: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    by_features: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))


def put_back(space: ItemSpace, found: Clustering) -> PutBack:
    """Holds out each item of a result that never saw the features, and places it by the others."""
    k, rows = found.k + int(OUTLIER in found.labels), np.flatnonzero(found.labels[: space.n] != UNASKED)
    if k < 2 or k * len(found.items) > _MOST_BELIEFS:
        return PutBack()
    own = found.labels[rows] % k
    shares = np.bincount(own, minlength=k) / len(own)
    beliefs = np.tile(shares[:, None], len(found.items)).astype(np.float32)
    beliefs[:, rows] = own == np.arange(k)[:, None]
    scores, trust = space.scores(beliefs), Trust()
    for _ in range(_STEPS):
        trust = trust.learnt(scores[:, :, rows], beliefs[:, rows])
    by_features = trust.chances(scores)
    guesses = by_features[:, rows].argmax(axis=0)
    right, by_chance = guesses == own, shares[guesses]
    lead = np.sum(right - by_chance) / math.sqrt(by_chance @ (1 - by_chance) + 1e-9)
    return PutBack(lead, right.mean(), by_chance.mean(), trust, beliefs, by_features)
