"""The last guard: does a clustering agree with the answers that it was made from?"""

import numpy as np

from explorer.core import counted
from explorer.crowd.asked_pairs import AskedPairs

CLEARLY = 3.0
"""The standard errors beyond which a difference is not put down to chance."""


def contradiction(asked: AskedPairs, labels: np.ndarray) -> str:
    """A clause that says how the labels go against most of the answers, or "" if they do not."""
    (yes, no), inside = asked.counts, asked.together(labels)
    lumped, denied = np.sum(inside & (yes == 0)), np.sum(yes == 0)
    if lumped > denied / 2 and lumped > np.sum(inside & (yes > 0)):
        return f'it puts together {counted(lumped, "pair")} that only ever got the answer "different"'

    # Among many pairs that are apart, a few are called the same by everybody through bad luck.
    repeated = ~inside & (yes + no > 1)
    unlucky = np.sum((yes[~inside].sum() / max((yes + no)[~inside].sum(), 1)) ** (yes + no)[repeated])
    parted, kept = np.sum(repeated & (no == 0)), np.sum(inside & (yes > 1))
    if parted - unlucky > max(kept, CLEARLY * np.sqrt(unlucky)) or (parted > kept and not no.any()):
        return f'it parts {counted(parted, "pair")} that everybody called "same"'
    return ""
