"""Gibbs sampling of a partition whose clusters are linked by asked pairs, in time linear in those pairs.

The log-probability of a partition is, up to a constant, the sum of `log_odds` over the pairs inside its clusters,
plus `by_size[s]` for each cluster of s items.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from explorer.crowd.asked_pairs import components

BLOCKS = 8
"""A sweep moves the items in this many steps. Those of one step seldom touch the same small cluster."""


def sweep(
    labels: np.ndarray,
    pairs: tuple[np.ndarray, np.ndarray],
    log_odds: np.ndarray,
    by_size: np.ndarray,
    rng: np.random.Generator,
    bonding: float = 0.0,
) -> np.ndarray:
    """New labels from 0, after each item has chosen between its partners' clusters and being alone.

    With `bonding`, up to 1, that share of the log-odds ties items into groups that move as one. So clusters can
    split and merge in one step (partial decoupling; Higdon, 1998).
    """
    (first, second), n = pairs, len(labels)
    group = np.arange(n)
    if bonding:
        spent = bonding * np.maximum(log_odds, 0)
        bonded = (labels[first] == labels[second]) & (rng.random(len(spent)) > np.exp(-spent))
        group, log_odds = components(n, first[bonded], second[bonded]), log_odds - spent
    group = rng.permutation(group.max() + 1)[group]
    one, other = group[first], group[second]
    between = one != other
    labels = _move_groups(labels, group, (one[between], other[between]), log_odds[between], by_size, rng)
    inside = labels[first] == labels[second]
    return components(n, first[inside], second[inside])


def _move_groups(
    labels: np.ndarray,
    group: np.ndarray,
    pairs: tuple[np.ndarray, np.ndarray],
    log_odds: np.ndarray,
    by_size: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    (one, other), mass = pairs, np.bincount(group)
    count, each, used = len(mass), np.arange(len(mass)), labels.max() + 1
    # Each group gets an imaginary partner in an empty cluster: joining it means being alone.
    cluster = np.tile(used + each, 2)
    cluster[group] = labels
    size = np.bincount(labels, minlength=used + count)
    links = sparse.csr_array(
        (
            np.r_[log_odds, log_odds, np.zeros(count)],
            (np.r_[one, other, each], np.r_[other, one, count + each]),
        )
    )
    for start, stop in pairwise(np.unique(np.linspace(0, count, BLOCKS + 1).astype(int))):
        moving, entries = slice(start, stop), slice(links.indptr[start], links.indptr[stop])
        choices = sparse.csr_array(
            (
                links.data[entries],
                cluster[links.indices[entries]],
                links.indptr[start : stop + 1] - entries.start,
            ),
            shape=(stop - start, len(size)),
        )
        choices.sum_duplicates()
        mover, target = np.repeat(each[moving], np.diff(choices.indptr)), choices.indices
        others = size[target] - mass[mover] * (target == cluster[mover])
        scores = choices.data + by_size[others + mass[mover]] - by_size[others] + rng.gumbel(size=len(target))
        chosen = scores == np.maximum.reduceat(scores, choices.indptr[:-1])[mover - start]
        np.subtract.at(size, cluster[moving], mass[moving])
        cluster[mover[chosen]] = target[chosen]
        np.add.at(size, cluster[moving], mass[moving])
    return np.asarray(cluster[group])
