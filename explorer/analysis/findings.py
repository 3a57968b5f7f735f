"""What a clustering may be said to show, in words that claim no more than the answers support."""

import numpy as np

from explorer.core import counted
from explorer.crowd import Clustering
from explorer.crowd.clustering import NO_STRUCTURE, SMALL_CLUSTERS, UNASKED
from explorer.crowd.population import OUTLIER
from explorer.crowd.trust import is_doubtful
from explorer.metrics import Scores

_MANY_CLUSTERS = 50


def headline(found: Clustering, scores: Scores | None = None) -> str:
    """The result in a sentence or two, with the true number of misplaced items if there are `scores`."""
    if warning := caution(found):
        return warning + (f" By the truth, {_misplaced(scores)}." if scores else "")
    if is_matching(found):
        text = f"{duplicates(found)} {counted(count_doubtful_pairs(found), 'doubtful pair')}"
        whole = "the records"
    else:
        text = f"Found {counted(found.k, 'cluster')}"
        if outliers := int((found.labels == OUTLIER).sum()):
            text += f" and {counted(outliers, 'outlier')}"
        whole = counted(int((found.labels != UNASKED).sum()), "item")
    if found.expected_misplaced is None:
        return text + (f"; {_misplaced(scores)}." if scores else ".")
    text += f"; expect {_about(found.expected_misplaced)} of {whole} to be misplaced"
    asides = [likely_range(found), f"by the truth: {scores.misplaced:,}" if scores else ""]
    return text + (f" ({'; '.join(filter(None, asides))})." if any(asides) else ".")


def likely_range(found: Clustering) -> str:
    """The range of the number of misplaced items, or "" if it holds only one number."""
    low, high = found.misplaced_range or (0, 0)
    return f"likely {low:,} to {high:,}" if low < high else ""


def outcome(found: Clustering, scores: Scores | None, name: str) -> str:
    """The same as a clause, for comparing the answers called `name` with others."""
    if found.contradicted:
        return f"{name} gives a result that contradicts its answers"
    if found.structure == NO_STRUCTURE:
        return f"no structure shows yet in {name}"
    if scores:
        return f"{counted(scores.misplaced, 'item')} misplaced with {name}"
    what = _groups(found) if is_matching(found) else counted(found.k, "cluster")
    expected = found.expected_misplaced
    return f"{what} from {name}" + ("" if expected is None else f" (expect {_about(expected)} misplaced)")


def caution(found: Clustering) -> str:
    """Why the clusters must not be taken as a finding, or "" if they may."""
    if found.contradicted:
        return "This result contradicts the answers. Do not rely on it."
    if found.structure == NO_STRUCTURE:
        return "No structure shows in the answers yet."
    return ""


def duplicates(found: Clustering) -> str:
    """The clusters in the words of someone who matches records."""
    records, single = int((found.labels != UNASKED).sum()), int(alone(found).sum())
    return f"{counted(records, 'record')}: {_groups(found)}, and {single:,} alone."


def alone(found: Clustering) -> np.ndarray:
    """A mask of the items that were asked about and share a cluster with no other."""
    return np.isin(found.labels, [OUTLIER, *np.flatnonzero(found.sizes == 1)])


def is_fine_grained(found: Clustering) -> bool:
    """Whether the clusters are too many to look at one by one, or mostly single items and twins."""
    return found.k > _MANY_CLUSTERS or (found.k > 2 and bool(found.sizes.mean() < 3))


def is_matching(found: Clustering) -> bool:
    """Whether to speak of records and duplicates. A few dozen small clusters are more likely kinds of things."""
    return found.structure == SMALL_CLUSTERS and is_fine_grained(found)


def count_doubtful_pairs(found: Clustering) -> int:
    """How many asked pairs are joined, or kept apart, without being sure of it."""
    if found.matches is None:
        return 0
    first, second = found.labels[np.array(found.matches.coords)]
    together = (first == second) & (first >= 0)
    return int(is_doubtful(found.matches.data.astype(float).round(4), together).sum())


def _groups(found: Clustering) -> str:
    return f"{counted(int((found.sizes > 1).sum()), 'group')} of duplicates"


def _misplaced(scores: Scores) -> str:
    return f"{scores.misplaced:,} of {scores.n_items:,} items are misplaced"


def _about(expected: float) -> str:
    return "fewer than 1" if expected < 0.95 else f"about {expected:,.0f}"
