"""Do two given sets of people sort differently? A permutation test, for the whole and for each pair of items."""

from dataclasses import dataclass

import numpy as np

from explorer.core import Progress, no_progress
from explorer.crowd.sorts.piles import Piles
from explorer.data.answers import EMPTY

PERMUTATIONS = 999
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Difference:
    """`p_value` is for all pairs together. `of_pairs` is (items, items), corrected for looking at every pair."""

    p_value: float
    of_pairs: np.ndarray


def permutation_test(
    piles: Piles, is_second: np.ndarray, rng: np.random.Generator, progress: Progress = no_progress
) -> Difference:
    """People change sides with their whole sorts, since the pairs of one person are not independent.

    A pair's gap is the squared difference of the two sides' shares, times n₁n₂/(n₁ + n₂) for those who sorted both
    items. The whole is judged by the sum of the gaps, and each pair against the largest (Westfall and Young).
    """
    shuffled = rng.permuted(np.tile(is_second, (PERMUTATIONS, 1)), axis=1)
    sides = np.vstack([is_second, shuffled]).astype(np.float32)
    first, second = np.triu_indices(piles.n_items, 1)
    total, largest, observed = np.zeros(len(sides)), np.zeros(len(sides)), np.zeros(len(first))
    step = _CELLS_AT_ONCE // max(sides.shape)
    for start in range(0, len(first), step):
        progress(start / len(first), "Comparing the segments")
        block = slice(start, start + step)
        gaps = _gaps(piles.labels[:, first[block]], piles.labels[:, second[block]], sides)
        total, largest, observed[block] = (
            total + gaps.sum(axis=1),
            np.maximum(largest, gaps.max(axis=1)),
            gaps[0],
        )
    p_value = float(_share_reaching(total, total[:1])[0])
    of_pairs = np.ones((piles.n_items, piles.n_items))
    # No pair stands out unless the whole does, so the two verdicts cannot contradict each other.
    of_pairs[first, second] = of_pairs[second, first] = _share_reaching(largest, observed).clip(p_value)
    return Difference(p_value, of_pairs)


def _gaps(one: np.ndarray, other: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """(permutations, pairs), from the piles of each pair's two items, which are (people, pairs)."""
    seen = (one != EMPTY) & (other != EMPTY)
    joined = seen & (one == other)
    seen_there, joined_there = ((sides @ each.astype(np.float32)).astype(float) for each in (seen, joined))
    everybody = seen.sum(axis=0).clip(1)
    excess = joined_there - seen_there * joined.sum(axis=0) / everybody
    return np.asarray(excess**2 * everybody / (seen_there * (everybody - seen_there)).clip(1))


def _share_reaching(by_chance: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A tie counts, also one that rounding has broken."""
    return np.asarray(1 - np.searchsorted(np.sort(by_chance), values - 1e-9) / len(by_chance))
