"""How far a user's groups are from those that the data suggests, and which items moved."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer.core import counted
from explorer.perception.grouping import Grouping
from explorer.topics.topics import Topics


@dataclass(frozen=True, eq=False)
class Departure:
    """One of her groups beside the data's closest `topic`. `joined` rows are only hers, and `left` only the topic's.

    `origins` and `destinations` name where each of those is in the data's groups, and in hers.
    """

    group: str
    topic: str
    shared: int
    joined: np.ndarray
    origins: list[str]
    left: np.ndarray
    destinations: list[str]

    @property
    def moved(self) -> int:
        return len(self.joined) + len(self.left)


def departures(grouping: Grouping, user: str, seed: int, by_number: bool = False) -> list[Departure]:
    """Each group gets its closest topic at any level of the tree, so that the number of groups is no difference."""
    assert grouping.features is not None
    topics, columns, found = Topics.of(grouping.features, seed), grouping.columns_of(user), []
    names, labels = [*grouping.groups["group"].iloc[columns], ""], grouping.labels_of(user)
    cuts = [topics.cut(level) for level in topics.levels]
    named: dict[int, dict[int, str]] = {}
    for name, members in zip(names, grouping.members[:, columns].T, strict=False):
        overlaps = [_jaccard(cut, members) for cut in cuts]
        at = int(np.argmax([each.max() for each in overlaps]))
        cut, topic = cuts[at], int(overlaps[at].argmax())
        if at not in named:
            named[at] = {each: f"Group {each + 1}" for each in range(cut.max() + 1)}
            named[at] |= {} if by_number else topics.namer(cut)
        inside = (cut == topic) & members.any()
        joined, left = np.flatnonzero(members & ~inside), np.flatnonzero(inside & ~members)
        origins, destinations = (
            [named[at][each] for each in cut[joined]],
            [names[each] for each in labels[left]],
        )
        shared = int((members & inside).sum())
        found.append(Departure(name, named[at][topic], shared, joined, origins, left, destinations))
    return found


def verdict(found: list[Departure]) -> str:
    moved, shared = sum(each.moved for each in found), sum(each.shared for each in found)
    if not moved:
        return "Your groups are the data's own: no item moved."
    return (
        f"Your groups differ from the data's own in {moved:,} of {counted(moved + shared, 'membership')} "
        f"({moved / (moved + shared):.0%})."
    )


def moved_items(found: list[Departure], items: tuple[str, ...]) -> pd.DataFrame:
    """`group,change,item,data_group,your_group`, a row for each item that joined or left a group."""
    rows = []
    for each in found:
        for row, origin in zip(each.joined, each.origins, strict=True):
            rows.append((each.group, "joined", items[row], origin, each.group))
        for row, destination in zip(each.left, each.destinations, strict=True):
            rows.append((each.group, "left", items[row], each.topic, destination))
    return pd.DataFrame(rows, columns=["group", "change", "item", "data_group", "your_group"])


def _jaccard(cut: np.ndarray, members: np.ndarray) -> np.ndarray:
    shared = np.bincount(cut, members)
    return np.asarray(shared / (np.bincount(cut) + members.sum() - shared))
