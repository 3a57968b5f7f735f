"""Where each item is: in one of the user's groups, in a group that the data suggests, set aside, or nowhere."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import InputError, Progress, no_progress
from explorer.data.cells import listed
from explorer.data.features import Features
from explorer.perception.grouping import Grouping
from explorer.topics.placing import described, misfits, place
from explorer.topics.topics import Topics
from explorer.topics.trust import Trust

NOWHERE, SET_ASIDE = -1, -2
YOURS, SUGGESTED = "yours", "suggested"
_FEWEST_LEFT = 3  # of a topic whose other items are taken; fewer are strays, and no group
Halves = tuple[Collection[str], Collection[str]]


@dataclass(frozen=True, eq=False)
class Arrangement:
    """`labels` count through `names`, of which the first `own` are the user's. `level` is the tree's cut, if any."""

    features: Features
    seed: int
    grouping: Grouping | None
    user: str
    labels: np.ndarray
    names: list[str]
    own: int
    level: int = 0
    by_number: bool = False
    """Whether the columns make no names, as with pixels."""

    @property
    def topics(self) -> Topics:
        return Topics.of(self.features, self.seed)

    @property
    def suggested(self) -> list[str]:
        return self.names[self.own :]

    def next_level(self, more: bool, level: int = 0) -> int | None:
        """The next finer or coarser level after `level`, or after this one. None at the end of the tree."""
        level, levels = level or self.level, self.topics.levels
        return next(
            (n for n in (levels if more else levels[::-1]) if (n > level if more else n < level)), None
        )

    def rows_of(self, name: str) -> np.ndarray:
        """A group's items, the most typical first."""
        if name not in self.names:
            raise InputError(f"There is no group “{name}”. There are {listed(self.names) or 'none'}.")
        rows = np.flatnonzero(self.labels == self.names.index(name))
        return self.topics.typical_first(rows) if len(rows) else rows

    def ids(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.features.items[row] for row in rows)

    def halves(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the two parts that a group falls into, the larger first."""
        rows = self.rows_of(name)
        second = self.topics.halves(rows) == 1 if len(rows) > 1 else np.zeros(len(rows), bool)
        if not second.any():
            raise InputError(f"“{name}” cannot be split, since it has no two items that differ.")
        return (rows[second], rows[~second]) if second.mean() > 0.5 else (rows[~second], rows[second])

    def new_name(self, rows: np.ndarray) -> str:
        """For a group of these items."""
        labels = np.where(np.isin(np.arange(len(self.labels)), rows), 0, NOWHERE)
        by_content = {} if self.by_number else self.topics.namer(labels)
        return _unused(by_content.get(0, f"Group {len(self.names) + 1}"), self.names)

    def to_frame(self) -> pd.DataFrame:
        """`item,group,kind[,text]`, a row for each item. The kind says whose group it is, or why there is none."""
        return self._table(self.features.items, self.labels, self.features.texts)

    def place(self, features: Any, progress: Progress = no_progress) -> pd.DataFrame:
        """As `to_frame` for new items, with a `confidence`. The user's groups choose first, as in `Grouping.place`."""
        new = described(self.features, features, progress)
        labels, confidence = np.full(len(new.content), NOWHERE), np.full(len(new.content), np.nan)
        placements = [] if self.grouping is None else [(self.grouping.placement(new, self.user), 0)]
        if self.suggested:
            classes = [*range(self.own, len(self.names)), *range(self.own), SET_ASIDE]
            beliefs = (self.labels == np.array(classes)[:, None]).astype(np.float32)
            beliefs = beliefs[beliefs.any(axis=1)]
            placements.append((place(self.features, beliefs, len(self.suggested), Trust(), new), self.own))
        for found, first in placements:
            rows = np.flatnonzero((labels == NOWHERE) & (found.labels >= 0))
            labels[rows] = first + found.labels[rows]
            confidence[rows] = found.chances[rows, found.labels[rows]]
        table = self._table(new.content.ids, labels, new.content.texts if new.content.has_texts else ())
        table.insert(3, "confidence", confidence.round(4))
        return table

    def _table(self, items: Collection[str], labels: np.ndarray, texts: Collection[str]) -> pd.DataFrame:
        kinds = [YOURS] * self.own + [SUGGESTED] * len(self.suggested) + ["set aside", "fits no group"]
        table = pd.DataFrame({"item": list(items), "group": np.array([*self.names, "", ""], object)[labels]})
        table["kind"] = np.array(kinds, object)[labels]
        return table.assign(text=list(texts)) if len(texts) else table


def arrange(
    features: Features,
    grouping: Grouping | None,
    user: str,
    level: int = 0,
    seed: int = 0,
    aside: Collection[str] = (),
    splits: Iterable[Halves] = (),
    by_number: bool = False,
) -> Arrangement:
    """Suggests the tree's topics for the items in none of her groups, in the tree's order. Level 0 is the best cut."""
    ids, labels, names = pd.Index(features.items), np.full(len(features), NOWHERE), []
    if grouping is not None:
        labels, names = (
            grouping.labels_of(user),
            grouping.groups["group"].iloc[grouping.columns_of(user)].tolist(),
        )
    own = len(names)
    labels[(labels == NOWHERE) & ids.isin(aside)] = SET_ASIDE
    if not (free := labels == NOWHERE).any():
        return Arrangement(features, seed, grouping, user, labels, names, own)
    topics = Topics.of(features, seed)
    cut = topics.cut(level or topics.best)
    left = np.bincount(cut, free)
    free &= (left >= np.minimum(_FEWEST_LEFT, np.bincount(cut)))[cut]
    unfit = misfits(topics.space, cut)
    free &= ~unfit | unfit.all()
    parts = cut.copy()
    for halves in splits:
        parts = _split(parts, *(free & ids.isin(half) for half in halves))
    _, first, found = np.unique(parts[free], return_index=True, return_inverse=True)
    labels[free] = own + found
    by_content = topics.namer(np.where(free, labels - own, NOWHERE)) if free.any() and not by_number else {}
    for at, topic in enumerate(cut[free][first]):
        names.append(_unused(by_content.get(at, f"Group {topic + 1}"), names))
    level = level or (topics.best if free.any() or not own else 0)
    return Arrangement(features, seed, grouping, user, labels, names, own, level, by_number)


def _split(parts: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The second half becomes the next part, unless this level of the tree has the two apart already."""
    if not (first.any() and second.any()):
        return parts
    part = np.bincount(parts[first]).argmax()
    if part != np.bincount(parts[second]).argmax():
        return parts
    return np.asarray(parts + ((parts > part) | (second & (parts == part))))


def _unused(name: str, taken: Iterable[str]) -> str:
    taken, free, number = {each.casefold() for each in taken}, name, 1
    while free.casefold() in taken:
        number += 1
        free = f"{name} ({number})"
    return free
