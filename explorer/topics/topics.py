"""The items' own groups at every level of one tree, and how sure each is."""

from copy import deepcopy
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from explorer.data.features import Features
from explorer.data.random_streams import random_stream
from explorer.topics.names import Namer
from explorer.topics.space import ItemSpace
from explorer.topics.tree import TopicTree, distinctness, topic_counts

_MOST_LEAVES = 5_000  # Ward's tree of so many takes 2 s and 200 MB
_RESAMPLES = 5


class Topics:
    """`levels` are the numbers of topics worth offering, and `best` the one at which they stand out most."""

    _made: "WeakKeyDictionary[Features, dict[int, Topics]]" = WeakKeyDictionary()

    def __init__(self, features: Features, seed: int) -> None:
        self.space, self.namer, rng = ItemSpace.of(features), Namer(features), random_stream(seed, "topics")
        self._tree = TopicTree(self.space.smoothed, rng, _MOST_LEAVES)
        self._rng, self._first_twin = rng, self.space.distinct[features.twins]
        self._cuts: dict[int, np.ndarray] = {}
        self.levels = topic_counts(self.space.n)

    @classmethod
    def of(cls, features: Features, seed: int = 0) -> "Topics":
        made = cls._made.setdefault(features, {})
        if seed not in made:
            made[seed] = cls(features, seed)
        return made[seed]

    @cached_property
    def best(self) -> int:
        return max(self.levels, key=lambda count: distinctness(self.space, self.cut(count)))

    @cached_property
    def _resampled(self) -> list[TopicTree]:
        """Of the plain points. Smoothed ones hide the doubt: they expect 330 misplaced on Banking77, for 1,090."""
        rng = deepcopy(self._rng)
        return [TopicTree(self.space.points, rng) for _ in range(_RESAMPLES)]

    def cut(self, count: int) -> np.ndarray:
        """Each item's topic, from 0. A finer cut only splits those of a coarser one."""
        if count not in self._cuts:
            self._cuts[count] = np.unique(self._tree.cut(count)[self._first_twin], return_inverse=True)[1]
        return self._cuts[count].copy()

    def halves(self, rows: np.ndarray) -> np.ndarray:
        """0 or 1 for each of these items: the two parts that they fall into."""
        return TopicTree(
            self.space.smoothed[self._first_twin[rows]], random_stream(0, "halves"), _MOST_LEAVES
        ).cut(2)

    def chances(self, topics: np.ndarray) -> np.ndarray:
        """(items, topics): where each item's fellows are now, when the tree is grown from other samples."""
        count, rows = topics.max() + 1, np.arange(len(topics))
        total = np.zeros((len(topics), count), np.float32)
        for tree in self._resampled:
            other = tree.cut(count)[self._first_twin]
            shared = sparse.coo_array((np.ones(len(rows), np.float32), (other, topics))).toarray()
            total += (shared / shared.sum(axis=1, keepdims=True).clip(1))[other]
        return total / _RESAMPLES

    def typical_first(self, rows: np.ndarray) -> np.ndarray:
        """These items, from the nearest to their centre outwards."""
        points = self.space.points[rows]
        return rows[np.argsort(np.sum((points - points.mean(axis=0)) ** 2, axis=1), kind="stable")]
