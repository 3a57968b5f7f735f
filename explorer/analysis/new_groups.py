"""Groups that the user may have missed: items that resemble each other, and none of her groups."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from explorer.core import counted
from explorer.data.cells import listed
from explorer.data.features import Features
from explorer.data.words import count_terms
from explorer.perception.directions import unit_points
from explorer.perception.grouping import Grouping

_MOST_SAMPLED, _MOST_GROUPS, _FEWEST_ITEMS, _WORDS = 1_000, 5, 3, 4
_WIDEST = 1.0  # the mean distance between two members' directions: an angle of 60 degrees


@dataclass(frozen=True)
class PossibleGroup:
    """`items` start with the most typical. `words` are typical of their texts, if they have any."""

    items: tuple[str, ...]
    words: tuple[str, ...]

    def __str__(self) -> str:
        about = f" about {', '.join(self.words)}" if self.words else ""
        return f"{counted(len(self.items), 'item')}{about} ({listed(list(self.items), 3)})"


def possible_groups(features: Features, grouping: Grouping, user: str | None = None) -> list[PossibleGroup]:
    """The largest first. Of very many unlike items, a sample is looked at."""
    if grouping.unlike is None:
        return []
    rng, unlike = np.random.default_rng(0), grouping.unlike[:, grouping.columns_of(user)[0]]
    rows = np.sort(rng.permutation(np.flatnonzero(unlike))[:_MOST_SAMPLED])
    if len(rows) < _FEWEST_ITEMS:
        return []
    points = unit_points(features, rows)
    labels = fcluster(linkage(points, "average"), _WIDEST, "distance")
    sizes, others, found = np.bincount(labels), rng.permutation(np.flatnonzero(~unlike))[:_MOST_SAMPLED], []
    for label in np.argsort(-sizes, kind="stable")[: min(_MOST_GROUPS, (sizes >= _FEWEST_ITEMS).sum())]:
        own = points[labels == label]
        members = rows[labels == label][np.argsort(-own @ own.mean(axis=0), kind="stable")]
        words = _typical_words(features.texts, members, others) if features.texts else ()
        found.append(PossibleGroup(tuple(features.items[row] for row in members), words))
    return found


def missing_groups(grouping: Grouping, switch: str, user: str | None = None) -> list[str]:
    """A warning if the groups so far cover little of the items. `switch` says how to leave the rest out."""
    if grouping.unlike is None:
        return []
    columns = grouping.columns_of(user)
    placed = grouping.members[:, columns].any(axis=1)
    if 2 * (unlike := int(grouping.unlike[placed, columns[0]].sum())) <= placed.sum():
        return []
    return [f"{unlike:,} of the members resemble none of the groups. Add more groups, or {switch}."]


def _typical_words(texts: tuple[str, ...], members: np.ndarray, others: np.ndarray) -> tuple[str, ...]:
    counts, _, words = count_terms([texts[row] for row in (*members, *others)])
    inside, outside = (counts[: len(members)] > 0).sum(axis=0), (counts[len(members) :] > 0).sum(axis=0)
    excess = np.where(inside > 1, inside / len(members) - outside / max(len(others), 1), 0)
    return tuple(
        words[column] for column in np.argsort(-excess, kind="stable")[:_WORDS] if excess[column] > 0
    )
