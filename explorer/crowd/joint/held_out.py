"""How well a fit foretells answers that it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from explorer.crowd.joint.prior import FeaturePrior, Trust
from explorer.data.answers import Answers

_FOLDS, _ENOUGH_VOTES = 4, 2_000
_STRENGTH_SPREAD = 0.35  # of its logarithm, before any answer is seen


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

    def agreement(self, own: np.ndarray, partners: np.ndarray) -> np.ndarray:
        """By item, its part in the correlation between the votes and the chance of sharing a cluster."""
        return self.correlation(np.einsum("km,km->m", own[:, self.item], partners[:, self.partner]))

    def correlation(self, together: np.ndarray) -> np.ndarray:
        together = together - together.mean()
        scale = np.linalg.norm(together) * np.linalg.norm(self.surprise) + 1e-9
        return np.asarray(np.bincount(self.item, together * self.surprise, self.n) / scale)

    def likelihoods(self, beliefs: np.ndarray) -> np.ndarray:
        """(K, n): how well each cluster for an item explains its votes, given its partners' `beliefs`."""
        own, other = beliefs[:, self.item], beliefs[:, self.partner]
        together = np.einsum("km,km->m", own, other)
        design = np.column_stack([together, 1 - together])
        inside, between = np.linalg.lstsq(design, self.same * 1.0)[0].clip(0.02, 0.98)
        chance = between + (inside - between) * other
        summing = sparse.csr_array(
            (np.ones(len(self.item)), (np.arange(len(self.item)), self.item)), (len(self.item), self.n)
        )
        return np.asarray(softmax(np.log(np.where(self.same, chance, 1 - chance)) @ summing, axis=0))


@dataclass(frozen=True, eq=False)
class Trial:
    """A fit to the other answers, and the `votes` that it has not seen. `looks` are propagation's beliefs."""

    votes: Votes
    prior: FeaturePrior
    looks: np.ndarray


def skill(trials: Sequence[Trial]) -> np.ndarray:
    """By item, parts that add up to the correlation between the clusters and the held-out votes."""
    return np.asarray(np.mean([t.votes.agreement(t.prior.beliefs, t.prior.beliefs) for t in trials], axis=0))


def skill_of_features(trials: Sequence[Trial]) -> np.ndarray:
    """As `skill`, when one item of each pair is placed by its features alone."""
    return np.asarray(np.mean([t.votes.agreement(t.prior.by_features, t.looks) for t in trials], axis=0))


def skill_of_looks(trials: Sequence[Trial]) -> np.ndarray:
    """As `skill`, with no cap on what an item's own answers say."""
    return np.asarray(np.mean([t.votes.agreement(t.looks, t.looks) for t in trials], axis=0))


def standard_errors(parts: np.ndarray) -> float:
    """How many of them the sum of the items' `parts` lies above 0. A vote counts for two items."""
    return float(parts.sum() / (np.sqrt(2 * np.sum(parts**2)) + 1e-12))


def learnt_strength(trust: Trust, cases: Sequence[tuple[np.ndarray, np.ndarray]]) -> Trust:
    """The trust under which each case's feature scores best foretell its (K, n) likelihoods."""

    def loss(log_strength: float) -> float:
        tried = replace(trust, strength=math.exp(log_strength))
        fits = (np.sum(tried.as_seen(tried.chances(scores)) * said, axis=0) for scores, said in cases)
        return float((log_strength / _STRENGTH_SPREAD) ** 2 / 2 - sum(np.log(fit).sum() for fit in fits))

    best = minimize_scalar(loss, bounds=(-3, 1), method="bounded", options={"xatol": 0.03}).x
    return replace(trust, strength=math.exp(best))
