"""What the numbers in graded pairs mean: which end of their scale is "alike", and where the scale ends."""

import math

import numpy as np
from scipy import sparse

from explorer.core import Undecided

ALIKE, APART = "alike", "apart"
PROBABILITY_NAMES = ("clerical match score", "match probability", "probability", "prob", "match prob")
GRADE_NAMES: dict[str, str | None] = {
    **dict.fromkeys(PROBABILITY_NAMES, ALIKE),
    **dict.fromkeys(
        ("similarity", "similarity score", "similarity rating", "sim", "cosine similarity"), ALIKE
    ),
    **dict.fromkeys(("match score", "relatedness", "likeness", "affinity"), ALIKE),
    **dict.fromkeys(("distance", "dist", "cosine distance", "dissimilarity", "dissimilarity rating"), APART),
    **dict.fromkeys(("rating", "grade", "score")),
}
"""Names for a column of grades, the best first, with what a higher number means if the name says so."""

BEYOND_DOUBT = 4.0
"""Of `transitivity`. On the 40 studies of word senses, 28 pass it. The wrong direction never reached 1."""
_PAIRS_JUDGED = 50_000
_LONGEST_RATING_SCALE = 10


def which_way(subject: str) -> Undecided:
    return Undecided(
        f"{subject} may be similarities or distances. What does a higher number mean?",
        {"More alike": {"higher": ALIKE}, "Further apart": {"higher": APART}},
    )


def transitivity(pairs: np.ndarray, values: np.ndarray) -> float:
    """In standard errors, how far two high values among three items go with a high third. `pairs` is (m, 2).

    Two items that are like a third are like each other, so it is positive for similarities. Distances turn its sign.
    """
    n = int(pairs.max()) + 1
    keys, pair = np.unique(np.sort(pairs, axis=1).astype(np.int64) @ [n, 1], return_inverse=True)
    means = (np.bincount(pair, values) / np.bincount(pair))[:_PAIRS_JUDGED]
    centred, cells = means - means.mean(), np.divmod(keys[:_PAIRS_JUDGED], n)

    def over_triples(factors: np.ndarray) -> float:
        upper = sparse.csr_array((factors, cells), shape=(n, n))
        return float((upper @ upper * upper).sum())

    # The second is the variance with the values shuffled. Without it, an odd pair in one group would count.
    variance = max(over_triples(centred**2), over_triples(np.full(len(means), means.var())))
    return over_triples(centred) / math.sqrt(variance) if np.ptp(means) and variance else 0.0


def scale_ends(values: np.ndarray) -> tuple[float, float]:
    """Round numbers just outside the values, so that the batches of one study get one scale. Ratings start by 1."""
    low, high = float(values.min()), float(values.max())
    if low == high or (1 < high <= _LONGEST_RATING_SCALE and not (values % 1).any()):
        return min(low, 1 if high > 1 else 0), max(high, 1)
    step = 10.0 ** math.floor(math.log10((high - low) / 5))  # the middle moves by a tenth at most
    return math.floor(round(low / step, 9)) * step, math.ceil(round(high / step, 9)) * step
