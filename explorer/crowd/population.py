"""The true clusters of a simulation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.core import MAX_ITEMS, InputError, check_probability, check_whole

OUTLIER = -1
"""The label of an item that belongs to no cluster. Two outliers are "different"."""


@dataclass(frozen=True)
class Population:
    """Clusters of the given sizes, plus outliers."""

    sizes: tuple[int, ...]
    outliers: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "sizes", checked_sizes(self.sizes))
        check_whole("The number of outliers", self.outliers, 0)
        check_whole("The number of items", self.n, 3, MAX_ITEMS)

    @classmethod
    def of(cls, n: int, k: int, outliers: int = 0, imbalance: float = 0.0) -> "Population":
        """n items in all. Sizes fall evenly from the largest to (1 - imbalance) times that."""
        members = check_whole("n", n, 3, MAX_ITEMS) - check_whole("The number of outliers", outliers, 0)
        if members < check_whole("K", k, 1):
            raise InputError(
                f"{n:,} items with {outliers:,} outliers leave too few for {k:,} clusters. "
                "Raise n, or lower K or the outliers."
            )
        weights = np.linspace(1, 1 - check_probability("The imbalance", imbalance), k)
        shares = (members - k) * weights / weights.sum()
        sizes = 1 + np.floor(shares).astype(int)
        sizes[np.argsort(np.floor(shares) - shares, kind="stable")[: members - sizes.sum()]] += 1
        return cls(tuple(sizes.tolist()), outliers)

    @property
    def n(self) -> int:
        return sum(self.sizes) + self.outliers

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def n_pairs(self) -> int:
        return self.n * (self.n - 1) // 2

    @property
    def same_share(self) -> float:
        """The share of pairs whose items are in one cluster."""
        return sum(size * (size - 1) for size in self.sizes) / (2 * self.n_pairs)

    @property
    def region(self) -> int:
        """|R| of Program 4.1: the entries of the adjacency matrix that lie inside clusters."""
        return sum(size * size for size in self.sizes)

    def labels(self) -> np.ndarray:
        """Every item's cluster, cluster by cluster, with the outliers last."""
        return np.repeat([*range(self.k), OUTLIER], [*self.sizes, self.outliers])


def checked_sizes(sizes: Any) -> tuple[int, ...]:
    if isinstance(sizes, str) or not np.iterable(sizes):
        raise InputError(f"sizes needs a number for each cluster, such as [100, 50], not {sizes!r}.")
    checked = tuple(check_whole("A cluster's size", size, 1) for size in sizes)
    check_whole("The number of clusters", len(checked), 1)
    return checked


def truly_same(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one == other) & (one >= 0)
