"""Many clusters of a few items each, as when the question is "the same person?"."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import log_expit, softmax

from explorer.core import Progress
from explorer.crowd.likelihood.consensus import beliefs_in, consensus, membership, together
from explorer.crowd.likelihood.factors import Factors, repeat_weight, revealed_weights
from explorer.crowd.likelihood.propagation import MANY_FACTORS, Fit
from explorer.crowd.likelihood.sampler import sample_labels
from explorer.crowd.likelihood.starts import agglomerate, softened
from explorer.crowd.sampling import random_stream
from explorer.data.answers import Answers

_FEWEST_CLUSTERS, _MOST_MEMBERS, _MOST_BELIEFS = 7, 16, 100_000_000
_MOST_ANSWERS, _MOST_SAMPLED, _MOST_LABELS_RATED = 1_000_000, 150_000, 128
_CHAINS, _SWEEPS, _WORK = (3, 16), 100, 400_000
_FINER, _HARDLY_ASKED, _APART, _FOLDS = 0.7, 0.1, 0.65, 4
_ABOUT_AS_MANY = 1.25
_REFINING_STEPS, _COOLING = 25, 2.0
_CLEARLY = 4.0  # standard errors


@dataclass(frozen=True, eq=False)
class SmallClusters:
    """(K, n) `beliefs`, and a `fit` that rates the workers on them."""

    beliefs: np.ndarray
    fit: Fit


def are_small(answers: Answers, k: int) -> bool:
    """Whether `k` clusters are many and small, and their beliefs fit in memory."""
    n = answers.n_items
    return (
        k >= _FEWEST_CLUSTERS
        and n <= _MOST_MEMBERS * k
        and n * k <= _MOST_BELIEFS
        and len(answers) <= _MOST_ANSWERS
    )


def fit_small_clusters(
    answers: Answers, joined: np.ndarray, k: int, seed: int, progress: Progress
) -> SmallClusters:
    """At most `k` clusters, starting from the votes' `joined`."""
    n, factors, rng = answers.n_items, Factors(answers), random_stream(seed, "small clusters")
    votes = _votes(answers, _rated(factors, joined))
    if n * k > _MOST_SAMPLED:
        beliefs = _voted(votes, joined, k, rng)
    else:
        chains = int(np.clip(_WORK // (n * k + votes.nnz), *_CHAINS))
        starts = np.where(joined < k, joined, rng.integers(k, size=(chains, n)))
        shares = together(sample_labels(votes, starts, k, _SWEEPS, rng, progress))
        beliefs = beliefs_in(consensus(shares, k), shares)
        if np.mean(answers.sizes == 3) > 0.5:
            # The sampler sees a triangle as three pairs, which tell less than the one answer.
            fits = (
                Fit(factors, start).run(_REFINING_STEPS) for start in (beliefs + 1e-3, softened(joined, k))
            )
            best = max(fits, key=lambda fit: fit.evidence)
            return SmallClusters(
                softmax(np.log(best.beliefs) / (_COOLING if best.echoes else 1), axis=0), best
            )
    return SmallClusters(beliefs, _rated(factors, beliefs.argmax(axis=0)))


def small_without_k(
    coarse: np.ndarray, answers: Answers, seed: int, progress: Progress
) -> SmallClusters | None:
    """Small clusters, where the `coarse` ones are small already or the crowd keeps groups apart inside them."""
    if len(answers) > MANY_FACTORS:
        return None
    joined = agglomerate(answers)
    k, company = int(joined.max()) + 1, np.bincount(joined)[joined].mean()
    found = len(np.unique(coarse))
    if are_small(answers, found) and found <= k <= _ABOUT_AS_MANY * found:
        return fit_small_clusters(answers, joined, k, seed, progress)
    much_finer = company <= min(_MOST_MEMBERS, _FINER * np.bincount(coarse)[coarse].mean())
    if not (much_finer and are_small(answers, k)):
        return None
    pairs = answers.pairs()
    within = coarse[pairs.first] == coarse[pairs.second]
    # If only likely pairs were asked, a coarse cluster can be a heap of groups that never met.
    never_met = np.sum(within & (joined[pairs.first] != joined[pairs.second])) < _HARDLY_ASKED * within.sum()
    if never_met or _votes_foretell(answers, coarse, seed):
        return fit_small_clusters(answers, joined, k, seed, progress)
    return None


def _votes_foretell(answers: Answers, coarse: np.ndarray, seed: int) -> bool:
    """Whether groups found without a query tell its answer far better than the coarse clusters alone.

    Votes break any sparse answers into crumbs that look firm, so only held-out queries can judge them.
    """
    pairs = answers.pairs()
    query = np.unique(np.sort(answers.queries, axis=1), axis=0, return_inverse=True)[1].ravel()
    fold = random_stream(seed, "folds").integers(_FOLDS, size=query.max() + 1)[query]
    found = np.array([agglomerate(answers.take(np.flatnonzero(fold != out))) for out in range(_FOLDS)])
    joined = found[fold[pairs.answer], pairs.first] == found[fold[pairs.answer], pairs.second]
    within = coarse[pairs.first] == coarse[pairs.second]
    weights = repeat_weight(pairs.first, pairs.second, answers.n_items)
    counts = np.array([weights @ (within & joined), weights @ (within & ~joined)]) + 1e-9
    inside, parted = np.array([weights @ (within & side & pairs.same) for side in (joined, ~joined)]) / counts
    errors = (inside - parted) / np.sqrt(np.sum(0.25 / counts))
    # Where the coarse clusters are small themselves, their number is known to come out low.
    if are_small(answers, len(np.unique(coarse))):
        return bool(errors > _CLEARLY / 2)
    return bool(errors > _CLEARLY and parted < _APART * inside)


def _voted(votes: sparse.csr_array, joined: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Too many to sample: each item's chances, with all the others left where the votes put them."""
    n, k = len(joined), min(k, int(joined.max()) + 1)
    members = membership(joined)[:k]
    inside = joined[(pairs := sparse.coo_array(votes)).row] == joined[pairs.col]
    p, q = (
        ((total := pairs.data[side].sum()).real + 1) / (total.real + total.imag + 2)
        for side in (inside, ~inside)
    )
    odds = members @ (votes.real * np.log(p / q) + votes.imag * np.log((1 - p) / (1 - q))).astype(np.float32)
    # The noise scatters items that no answer places; the bonus keeps an item that is alone in its own cluster.
    logs = odds.toarray() + 1e-3 * rng.random((k, n), np.float32) + 2e-3 * members
    return np.asarray(softmax(logs, axis=0))


def _rated(factors: Factors, labels: np.ndarray) -> Fit:
    """To save memory, clusters beyond the first hundred or so share labels, which misjudges few pairs."""
    labels = labels % _MOST_LABELS_RATED
    return Fit(factors, softened(labels, labels.max() + 1)).rate_workers()


def _votes(answers: Answers, fit: Fit) -> sparse.csr_array:
    """Each answer counts for as much as it says about its pair, coming from that worker."""
    pairs, n = answers.pairs(), answers.n_items
    weights = revealed_weights(answers, pairs)
    inside, between = fit.model.values[:2]
    if fit.factors.n_workers > 1 and inside > between:
        skill, bias, _ = fit.traits_behind(answers)[:, pairs.answer]
        sign = np.where(pairs.same, 1, -1)
        says = sign * (log_expit(sign * (bias + skill * inside)) - log_expit(sign * (bias + skill * between)))
        kind = pairs.same.astype(int)
        weights = weights * says * np.bincount(kind)[kind] / (np.bincount(kind, says)[kind] + 1e-9)
    upper = sparse.csr_array(
        (weights * np.where(pairs.same, 1, 1j), (pairs.first, pairs.second)), shape=(n, n)
    )
    return sparse.csr_array(upper + upper.T)
