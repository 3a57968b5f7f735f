"""What to ask next in record matching: doubtful pairs again, and new pairs that close or break a doubtful chain."""

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.crowd.asked_pairs import AskedPairs, pair_keys, repeat_weight
from explorer.crowd.clustering import Clustering
from explorer.crowd.sampling import is_repeat
from explorer.crowd.trust import DOUBTFUL, is_doubtful
from explorer.data.answers import Answers

_PARTNERS = 5
"""Chains run through an item's likeliest partners only, which keeps their number linear in the items."""
_FADING = 0.6
"""What is left of a decision's doubt after each query that bears on it."""


def doubtful_queries(
    answers: Answers,
    clustering: Clustering,
    size: int,
    count: int,
    barred: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """At most `count` distinct queries, the most useful first. None is built on one of the (s, 2) `barred` pairs.

    A pair that has been asked is offered again only if it is doubtful, and a new one if it may well be a match.
    """
    asked, n = AskedPairs.of(answers), answers.n_items
    match = sparse.csr_array(clustering.matches)[asked.first, asked.second].clip(0, 1)
    partners, chances = _likeliest_partners(asked, match)
    chains, chained = _chains(partners, chances)
    pairs, chance = np.vstack([np.column_stack([asked.first, asked.second]), chains]), np.r_[match, chained]
    # An answer tells less the more often its pair has been asked, since a pair can mislead everyone.
    times = np.r_[asked.counts.sum(axis=0), np.zeros(len(chains))]
    worth = chance * (1 - chance) * repeat_weight(times + 1) ** 2
    # Where few matches went unasked, a new pair is seldom one, and the next fit would mistake its being
    # asked for evidence.
    inside = clustering.sizes @ (clustering.sizes - 1) // 2
    unasked = inside - asked.together(clustering.labels).sum()
    worth[len(asked) :] *= (share_unasked := (unasked + 1) / (inside + 2)) ** 2
    wanted = is_doubtful(chance, np.equal(*clustering.labels[pairs].T))
    wanted[len(asked) :] &= share_unasked > 1 - DOUBTFUL
    if clustering.guide is not None and (alike := clustering.guide.candidates) is not None:
        ends = np.column_stack(
            [pd.Index(answers.items).get_indexer(pd.Index(alike[f"item_{end}"])) for end in "ab"]
        )
        likely = alike["probability"].to_numpy()
        pairs, worth = np.vstack([ends, pairs]), np.r_[likely * (1 - likely), worth]
        wanted = np.r_[likely > 1 - DOUBTFUL, wanted]
    keys, barred_keys = (pair_keys(each[:, 0], each[:, 1], n) for each in (pairs, barred))
    usable = wanted & ~is_repeat(pairs) & ~np.isin(keys, barred_keys)

    order = rng.permutation(np.flatnonzero(usable))
    order = order[np.argsort(-worth[order], kind="stable")]
    pairs, worth = pairs[order], worth[order]
    decision = _decisions(pairs, clustering)
    worth = worth * _FADING ** pd.Series(decision).groupby(decision).cumcount().to_numpy()
    pairs = pairs[np.argsort(-worth, kind="stable")]
    queries = pairs if size == 2 else _with_a_third(pairs, partners, rng)
    return np.asarray(queries[~is_repeat(queries)][:count])


def _likeliest_partners(asked: AskedPairs, match: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n, _PARTNERS) positions, padded with -1, and their chances of matching the item."""
    item, partner, chance = (
        np.r_[asked.first, asked.second],
        np.r_[asked.second, asked.first],
        np.tile(match, 2),
    )
    order = np.lexsort((-chance, item))
    rank = np.arange(len(order)) - np.searchsorted(item[order], item[order])
    kept, rank = order[rank < _PARTNERS], rank[rank < _PARTNERS]
    partners, chances = np.full((asked.n, _PARTNERS), -1), np.zeros((asked.n, _PARTNERS))
    partners[item[kept], rank], chances[item[kept], rank] = partner[kept], chance[kept]
    return partners, chances


def _chains(partners: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs that share a partner, with the chance that both match it; the likeliest first."""
    left, right = np.triu_indices(_PARTNERS, 1)
    chance = (chances[:, left] * chances[:, right]).ravel()
    order = np.argsort(-chance, kind="stable")[: np.count_nonzero(chance)]
    return np.column_stack([partners[:, left].ravel()[order], partners[:, right].ravel()[order]]), chance[
        order
    ]


def _decisions(pairs: np.ndarray, clustering: Clustering) -> np.ndarray:
    """Equal numbers for pairs that decide one thing: whether two clusters join, or an item stays in its own."""
    n = len(clustering.labels)
    one, other = np.where(clustering.labels < 0, clustering.k + np.arange(n), clustering.labels)[pairs].T
    weaker = pairs[np.arange(len(pairs)), np.asarray(clustering.confidence)[pairs].argmin(axis=1)]
    return np.where(one == other, -1 - weaker, pair_keys(one, other, 2 * n))


def _with_a_third(pairs: np.ndarray, partners: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Triangles: each pair with a likely partner of one of its items, or else with any other item."""
    anyone = (rng.integers(len(partners), size=(len(pairs), 1)) + np.arange(3)) % len(partners)
    options = np.hstack([partners[pairs[:, 0], :2], partners[pairs[:, 1], :2]])[:, [0, 2, 1, 3]]
    options = np.hstack([options, anyone])
    fits = (options >= 0) & (options != pairs[:, :1]) & (options != pairs[:, 1:])
    return np.column_stack([pairs, options[np.arange(len(pairs)), fits.argmax(axis=1)]])
