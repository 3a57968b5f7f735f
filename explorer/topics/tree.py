"""Groups that the features show by themselves: a tree, which can be cut into any number of topics."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from explorer.data.neighbours import nearest_among, squared_distances
from explorer.topics.means import averaging
from explorer.topics.space import ItemSpace

_SAMPLED_SHARE, _FEWEST_SAMPLED, _MOST_SAMPLED = 0.8, 30, 2_000
_ALL_COUNTS_TO, _SMALLEST_TOPIC, MOST_TOPICS = 12, 5, 300


class TopicTree:
    """Ward's tree over a random sample of the points. Every other item follows its nearest in the sample.

    Trees from several samples differ where the features leave doubt.
    """

    def __init__(self, points: np.ndarray, rng: np.random.Generator, size: int | None = None) -> None:
        size = size or int(np.clip(_SAMPLED_SHARE * len(points), _FEWEST_SAMPLED, _MOST_SAMPLED))
        sample = points[rng.permutation(len(points))[:size]]
        self._merges, self._leaf = linkage(sample, "ward"), nearest_among(points, sample)

    def cut(self, count: int) -> np.ndarray:
        """Each item's topic, from 0. There are fewer than `count` only if items are identical."""
        return np.unique(fcluster(self._merges, count, "maxclust")[self._leaf], return_inverse=True)[1]


def topic_counts(n: int) -> list[int]:
    """The levels at which a tree of n items is worth cutting: every small count, then steps of a fifth."""
    counts = list(range(2, min(n, _ALL_COUNTS_TO) + 1))
    while (finer := round(1.2 * counts[-1])) <= min(n / _SMALLEST_TOPIC, MOST_TOPICS):
        counts.append(finer)
    return counts


def distinctness(space: ItemSpace, topics: np.ndarray) -> float:
    """How well a cut suits the features. Modularity alone favours too few topics, and the silhouette too many."""
    return _modularity(space, topics) + _silhouette(space.points[space.distinct], topics[space.distinct])


def _modularity(space: ItemSpace, topics: np.ndarray) -> float:
    """The share of the neighbour graph's weight that lies inside topics, less what chance would put there."""
    edges = space.graph.tocoo()
    shares = edges.data / edges.data.sum()
    inside = shares @ (topics[edges.row] == topics[edges.col])
    return float(inside - np.sum(np.bincount(topics[edges.row], shares) ** 2))


def _silhouette(points: np.ndarray, topics: np.ndarray) -> float:
    """By how much points are nearer to the centre of the rest of their topic than to any other, from -1 to 1."""
    if not np.ptp(topics):
        return 0.0
    topics = np.unique(topics, return_inverse=True)[1]
    sizes = np.bincount(topics)
    centres = averaging(topics, len(sizes)) @ points
    rows = np.arange(len(points))[:: len(points) // _MOST_SAMPLED + 1]
    distances, own = np.sqrt(squared_distances(points[rows], centres)), (np.arange(len(rows)), topics[rows])
    size = sizes[topics[rows]]
    inside, distances[own] = distances[own] * size / np.maximum(size - 1, 1), np.inf
    outside = distances.min(axis=1)
    return float(np.mean((size > 1) * (outside - inside) / (np.maximum(inside, outside) + 1e-9)))
