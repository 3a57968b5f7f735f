"""Which of the clusters from belief propagation are large ones, and not lumps of small clusters or of loners.

Given K large clusters to fill, belief propagation fills them, whatever the items are.
"""

import math

import numpy as np
from scipy import sparse

from explorer.crowd.asked_pairs import AskedPairs, components, pair_keys
from explorer.data.answers import Answers

_FEWEST_ITEMS = 30
"""On real studies of 10 to 22 items, the sampler misplaced a sixth fewer than belief propagation."""
_MOST_CLIQUES = 4.0
"""Large clusters, real and simulated, had up to 2 times the expected cliques of three, and lumps of matches over 40."""
_FEWEST_MATES = 3.5
"""What a member's surplus of "same" must amount to. Lumps of small clusters reached 3.1; real mixed birds had 4."""
_LARGE_ANYWAY, _FINER = 50, 2.0
"""Real items vary, so finer structure always shows at last. From this mean size on, it is not taken for clusters."""


def in_large_cluster(answers: Answers, asked: AskedPairs, labels: np.ndarray) -> np.ndarray:
    """A mask of the items whose cluster is one of at most √n, hides no smaller ones, and holds together."""
    sizes, root = np.bincount(labels), math.sqrt(asked.n)
    if (
        asked.n < _FEWEST_ITEMS
        or len(sizes) > root
        or _excess_of_cliques(answers, asked, labels) > _MOST_CLIQUES
        or (sizes.mean() < _LARGE_ANYWAY and _finer_structure(answers, asked, labels) > _FINER)
    ):
        return np.zeros(asked.n, bool)
    return np.asarray(((sizes > root / 2) & _holds_together(asked, labels))[labels])


def _holds_together(asked: AskedPairs, labels: np.ndarray) -> np.ndarray:
    """For each cluster, whether "same" links most of it, and is clearly commoner inside it than with other items."""
    (yes, no), inside, sizes = asked.totals(), asked.together(labels), np.bincount(labels)
    links, ends = inside & (yes >= no), labels[np.r_[asked.first, asked.second]]
    chains = components(asked.n, asked.first[links], asked.second[links])
    is_linked = np.bincount(labels, np.bincount(chains)[chains]) > (sizes / 2) ** 2

    def share_same(pairs: np.ndarray) -> np.ndarray:
        same, votes = (np.bincount(ends, np.tile(each * pairs, 2), len(sizes)) for each in (yes, yes + no))
        return np.asarray((same + 0.5) / (votes + 1))

    contrast = share_same(inside) - share_same(~inside)
    return np.asarray(is_linked & (contrast * sizes > _FEWEST_MATES * np.abs(contrast).max()))


def _excess_of_cliques(answers: Answers, asked: AskedPairs, labels: np.ndarray) -> float:
    """Threes that were all called the same, over their number if each cluster's "same" answers were spread evenly."""
    inside = asked.together(labels)
    same = asked.counts[0] * inside
    degree, squares = (
        np.bincount(np.r_[asked.first, asked.second], np.tile(x, 2), asked.n) for x in (same, same**2)
    )
    onward = np.bincount(labels, degree**2 - squares) / np.maximum(np.bincount(labels, degree), 1)
    return _closed(answers, asked, 1.0 * (asked.same & inside[asked.pair])) / (np.sum(onward**3) / 6 + 1)


def _finer_structure(answers: Answers, asked: AskedPairs, labels: np.ndarray) -> float:
    """In standard errors, how transitive the residuals are: if a is like b and b like c, then c is like a."""
    block = pair_keys(labels[asked.first], labels[asked.second], labels.max() + 1)[asked.pair]
    residuals = asked.grade - np.bincount(block, asked.grade)[block] / np.bincount(block)[block]
    variance = _triples(asked, np.bincount(asked.pair, residuals) ** 2)
    return _closed(answers, asked, residuals) / math.sqrt(variance + 1e-9)


def _closed(answers: Answers, asked: AskedPairs, values: np.ndarray) -> float:
    """Σ of the products of three votes that close a triple of items. One answer agrees with itself, so is left out."""
    total = _triples(asked, np.bincount(asked.pair, values))
    for size in np.unique(answers.sizes[answers.sizes > 2]).tolist():
        (left, right), own = (
            np.triu_indices(size, 1),
            np.zeros((np.sum(answers.sizes == size), size, size), "f4"),
        )
        own[:, left, right] = values[(answers.sizes == size)[asked.answer]].reshape(len(own), -1)
        total -= np.sum(own @ own * own, dtype=float)
    return total


def _triples(asked: AskedPairs, values: np.ndarray) -> float:
    upper = sparse.csr_array(asked.upper(values))
    upper.eliminate_zeros()
    return float((upper @ upper * upper).sum())
