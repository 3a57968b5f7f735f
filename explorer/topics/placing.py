"""New items' places among groups that stay as they are, and which items fit no group."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import InputError, Progress, counted, no_progress
from explorer.data.cells import listed
from explorer.data.features import Features, Matrix, dense
from explorer.data.items import Items
from explorer.encoders.encoding import encode_like
from explorer.inputs import as_content
from explorer.topics.means import averaging
from explorer.topics.space import ItemSpace
from explorer.topics.trust import Trust

NO_GROUP = -1


class Described(NamedTuple):
    """New items, and their rows in the columns of the old ones."""

    content: Items
    matrix: Matrix


_last_encoded: WeakKeyDictionary[Features, Described] = WeakKeyDictionary()
"""A page places the same items again after each correction."""


@dataclass(frozen=True, eq=False)
class Placement:
    """`chances` is (new items, groups). An item that resembles no group has the label -1 whatever they are."""

    items: tuple[str, ...]
    chances: np.ndarray
    labels: np.ndarray
    texts: tuple[str, ...] = ()

    def to_frame(self, names: list[str], column: str, no_group: str) -> pd.DataFrame:
        own = self.chances[np.arange(len(self.labels)), self.labels].astype(float).round(4)
        frame = pd.DataFrame({"item": self.items, column: np.array([*names, no_group], object)[self.labels]})
        frame["confidence"] = np.where(self.labels == NO_GROUP, np.nan, own)
        return frame.assign(text=self.texts) if self.texts else frame


def place(
    features: Features,
    beliefs: np.ndarray,
    groups: int,
    trust: Trust,
    new: Any,
    progress: Progress = no_progress,
) -> Placement:
    """`beliefs` is (classes, old items). Classes past the first `groups` hold old items that are in no group."""
    space = ItemSpace.of(features)
    content, matrix = described(features, new, progress)
    # In single precision, an item's chances would depend a little on those that come with it.
    points, beliefs = space.place(matrix, np.float64), beliefs[:, : space.n]
    neighbours = space.neighbours_of(points)
    chances = trust.chances(space.scores_of_new(beliefs, points, neighbours)).T
    best, rows = chances.argmax(axis=1), space.projection.comparable(matrix)
    gaps = space.gaps_to(rows, np.repeat(np.arange(len(best)), neighbours.shape[1]), neighbours.ravel())
    unfit = _are_remote(space, beliefs.argmax(axis=0), best, rows, gaps.reshape(neighbours.shape).min(axis=1))
    labels = np.where(unfit | (best >= groups), NO_GROUP, best)
    return Placement(tuple(content.ids), chances, labels, tuple(content.texts) if content.has_texts else ())


def misfits(space: ItemSpace, labels: np.ndarray) -> np.ndarray:
    """A mask of the space's own items that resemble no group."""
    return _are_remote(space, labels, labels, space.projection.rows, space.gaps)


def _are_remote(
    space: ItemSpace, old: np.ndarray, best: np.ndarray, rows: Matrix, gaps: np.ndarray
) -> np.ndarray:
    """Whether the nearest item is unusually far (Tukey's fence), and farther than two of the group are apart.

    The first test alone would mark the rim of a cloud in few dimensions, and the second half of one in many.
    """
    usual = space.gaps[np.isfinite(space.gaps)]
    low, high = np.quantile(usual[usual > 0], [0.25, 0.75]) if usual.any() else (0, 0)
    average, own = averaging(old, max(old.max(), best.max()) + 1), space.projection.rows
    apart = np.sqrt(2 * (average @ _squares(own) - _squares(average @ own)).clip(0))
    remote = gaps > np.maximum(high + 1.5 * (high - low), apart[best])
    if sparse.issparse(rows):  # texts of unit length that share no word are √2 apart, and one without words 1
        remote |= (gaps**2 > 2 - 1e-4) | (_squares(rows) == 0)
    return np.asarray(remote)


def _squares(rows: Any) -> np.ndarray:
    return np.asarray((rows * rows).sum(axis=1))


def described(own: Features, new: Any, progress: Progress = no_progress) -> Described:
    return new if isinstance(new, Described) else Described(*_rows(own, new, progress))


def _encoded(own: Features, new: Items, progress: Progress) -> Described:
    if (last := _last_encoded.get(own)) is None or last.content is not new:
        last = _last_encoded[own] = Described(new, encode_like(own, new, progress))
    return last


def _rows(own: Features, new: Any, progress: Progress) -> tuple[Items, Matrix]:
    if isinstance(new, pd.DataFrame) and set(own.names) <= set(map(str, new)) and not own.terms:
        table = new.set_index("item") if "item" in new else new
        return Items(list(table.index)), _checked(own, table.rename(columns=str)[list(own.names)].to_numpy())
    if sparse.issparse(new) or (
        isinstance(new, np.ndarray | list) and np.asarray(new[:1]).dtype.kind in "fiub"
    ):
        rows = _checked(own, new)
        return Items([str(row) for row in range(rows.shape[0])]), rows
    content = as_content(new)
    if isinstance(content, Items):
        return _encoded(own, content, progress)
    if content.terms or (
        content.encoder and (content.encoder, content.revision) != (own.encoder, own.revision)
    ):
        return _encoded(own, content.content, progress)
    order = pd.Index(content.names).get_indexer(pd.Index(own.names))
    if (order < 0).any() and not any(all(map(str.isdecimal, each.names)) for each in (own, content)):
        lacking = [name for name, at in zip(own.names, order, strict=True) if at < 0]
        raise InputError(f"The new items lack {counted(len(lacking), 'feature')}: {listed(lacking)}.")
    return content.content, _checked(own, content.matrix if (order < 0).any() else content.matrix[:, order])


def _checked(own: Features, rows: Any) -> Matrix:
    problem = InputError(f"Each new item needs a finite number for the same {len(own.names):,} features.")
    try:
        rows = sparse.csr_array(rows) if sparse.issparse(rows) else np.atleast_2d(np.asarray(rows, float))
    except ValueError as error:
        raise problem from error
    if rows.shape[1:] != (len(own.names),) or not rows.shape[0] or not np.isfinite(rows.sum()):
        raise problem
    return sparse.csr_array(rows) if sparse.issparse(own.matrix) else dense(rows)
