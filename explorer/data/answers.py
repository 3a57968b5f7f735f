"""The one type that carries people's answers, simulated or real."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import compress
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from explorer.core import MAX_ANSWERS, MAX_ITEMS, MAX_QUERY_SIZE, InputError, counted
from explorer.data.people import beside, checked_people, combined

EMPTY = -1
"""Pads the rows of queries that are shorter than the longest."""

ITEM_COLUMNS = tuple(f"item_{letter}" for letter in ascii_lowercase[:MAX_QUERY_SIZE])
_PAPER_SPELLING = {
    "AA": "same", "AB": "different",
    "AAA": "lll", "AAB": "llm", "ABA": "lml", "ABB": "mll", "ABC": "lmj",
}  # fmt: skip


class QuestionKind(IntEnum):
    """What a person was asked to do with the items of a query."""

    GROUPING = 0
    """Group them freely: all alike, all different, or anything between."""
    ODD_ONE_OUT = 1
    """Set one of three apart. The other two share a group."""
    NEARER = 2
    """Say which of two is nearer to the first item. It shares a group with the first."""
    SORT = 3
    """Sort many items into piles, which may have names."""
    GRADE = 4
    """Say how alike two items are, on a scale or as a probability."""
    CHOSEN = 5
    """Say whether two items are the same, when `ask` chose each to stand for a group of alike ones."""


class Pairs(NamedTuple):
    """Every pair that the answers reveal, repeats included, in the answers' order; first < second."""

    first: np.ndarray
    second: np.ndarray
    same: np.ndarray
    answer: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Answers:
    """Queries of two or more items, of any length, and the grouping given for each. Immutable.

    A pair that occurs in no query was never asked. That is neither "different" nor "skipped".

    Parameters
    ----------
    items : n distinct ids. An item need not occur in any query.
    queries : (m, size) positions in `items`; shorter queries end in -1.
    groups : (m, size) integers; equal values in a row mean one group.
    workers : (m,) positions in `worker_ids`, or None.
    worker_ids : the workers' names; "" stands for an unknown worker.
    seconds : (m,) time taken, NaN where unknown, or None.
    notes : sentences on what was left out or assumed when the answers were read.
    kinds : (m,) the `QuestionKind` of each query, or None if all are free groupings.
    pile_names : (m, size) the name of the pile that each item was put in, "" for none; or None.
    gold : (m, size) the right grouping of a control question, a row of -1 for any other; or None.
    skipped : (s, size) like `queries`, for those that were shown but skipped or marked unsure; or None.
    shares : (m,) from 0 to 1: a pair's grade, or from a similarity matrix the share of people who put it together.
        NaN for any other answer; or None. The pair's `groups` are one if its share is over a half.
    people : a DataFrame of what else is known about the workers, with their ids as its index; or None.
    categories : the names of the piles that a closed or hybrid sort gave to everybody.

    Examples
    --------
    >>> len(Answers.from_groupings([("a", "b"), ("a", "b", "c")], ["ll", "lml"]))
    2
    """

    items: tuple[str, ...]
    queries: np.ndarray
    groups: np.ndarray
    workers: np.ndarray | None = None
    worker_ids: tuple[str, ...] = ()
    seconds: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    kinds: np.ndarray | None = None
    pile_names: np.ndarray | None = None
    gold: np.ndarray | None = None
    skipped: np.ndarray | None = None
    shares: np.ndarray | None = None
    people: pd.DataFrame | None = None
    categories: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        items = tuple(map(str, self.items))
        queries = np.asarray(self.queries)
        _check_queries(items, queries)
        width = max(2, int((queries != EMPTY).any(axis=0).sum())) if len(queries) else queries.shape[1]
        object.__setattr__(self, "items", items)
        object.__setattr__(self, "people", checked_people(self.people))
        object.__setattr__(self, "categories", tuple(dict.fromkeys(map(str, self.categories))))
        object.__setattr__(self, "queries", _frozen(queries[:, :width], np.int32))
        for name, column in self._columns().items():
            values, per_item = np.asarray(column), _COLUMNS[name].per_item
            if values.shape != queries.shape[: 2 if per_item else 1]:
                each = "each item of" if per_item else "each of"
                raise InputError(f"{name} needs one value for {each} the {len(queries):,} answers.")
            values = values[:, :width] if per_item else values
            if name in ("groups", "gold"):
                known = values[:, :1] != EMPTY if name == "gold" else True
                values = np.where((self.queries != EMPTY) & known, _numbered_in_order(values), EMPTY)
            object.__setattr__(self, name, _frozen(values, _COLUMNS[name].dtype))
        if self.workers is not None and len(self):
            ids = tuple(self.worker_ids) or tuple(f"w{i + 1}" for i in range(self.workers.max() + 1))
            if self.workers.min() < 0 or self.workers.max() >= len(ids):
                raise InputError("workers must hold positions in worker_ids.")
            object.__setattr__(self, "worker_ids", ids)
        if self.skipped is not None:
            _check_queries(items, np.asarray(self.skipped))
            object.__setattr__(self, "skipped", _frozen(self.skipped, np.int32))
        if self.kinds is not None:
            self._check_kinds(self.kinds)

    @classmethod
    def from_groupings(
        cls,
        queries: Sequence[Sequence[object]],
        groupings: Sequence[Sequence[object]],
        workers: Sequence[object] | None = None,
        seconds: ArrayLike | None = None,
        kind: QuestionKind = QuestionKind.GROUPING,
    ) -> "Answers":
        """Build answers from item ids and marks.

        Parameters
        ----------
        queries : for each answer, the ids of the items shown.
        groupings : for each answer, one mark an item ("lml", or [0, 1, 0]); equal marks mean one group.
        workers : for each answer, who gave it.
        seconds : for each answer, the time taken.
        kind : what was asked. In a sort, marks that are text are kept as the names of the piles.

        Returns
        -------
        Answers about the items, in order of first appearance.
        """
        if len(queries) != len(groupings):
            raise InputError(f"There are {len(queries):,} queries but {len(groupings):,} groupings.")
        position: dict[str, int] = {}
        rows = np.full((len(queries), max([2, *map(len, queries)])), EMPTY)
        groups = rows.copy()
        names = np.full(rows.shape, "", object) if kind == QuestionKind.SORT else None
        for row, (query, grouping) in enumerate(zip(queries, groupings, strict=True)):
            if len(query) != len(grouping):
                raise InputError(f"Query {row + 1} has {len(query)} items but {len(grouping)} marks.")
            marks = list(grouping)
            rows[row, : len(query)] = [position.setdefault(str(item), len(position)) for item in query]
            groups[row, : len(query)] = [marks.index(mark) for mark in marks]
            if names is not None:
                names[row, : len(query)] = [mark if isinstance(mark, str) else "" for mark in marks]
        codes, ids = (None, ()) if workers is None else _factorised(workers)
        times = None if seconds is None else np.asarray(seconds)
        kinds = None if kind == QuestionKind.GROUPING else np.full(len(rows), kind)
        return cls(tuple(position), rows, groups, codes, ids, times, kinds=kinds, pile_names=names)

    def __len__(self) -> int:
        return len(self.queries)

    @property
    def n_items(self) -> int:
        return len(self.items)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of items in each query."""
        return _frozen((self.queries != EMPTY).sum(axis=1), np.int64)

    @cached_property
    def times_shown(self) -> np.ndarray:
        """The number of answered queries that each item occurs in."""
        return _frozen(np.bincount(self.queries[self.queries != EMPTY], minlength=self.n_items), np.int64)

    @cached_property
    def only_skipped(self) -> np.ndarray:
        """A mask of the items that were shown, but only in queries that were skipped."""
        skipped = np.isin(np.arange(self.n_items), () if self.skipped is None else self.skipped)
        return _frozen(skipped & (self.times_shown == 0), np.bool_)

    @cached_property
    def is_forced(self) -> np.ndarray:
        """A mask of the forced choices: odd ones out, and choices of the nearer item."""
        return _frozen(self.is_kind(QuestionKind.ODD_ONE_OUT, QuestionKind.NEARER), np.bool_)

    def is_kind(self, *kinds: QuestionKind) -> np.ndarray:
        """A mask of the answers to questions of these kinds."""
        return np.isin(np.zeros(len(self), np.int8) if self.kinds is None else self.kinds, kinds)

    def pairs(self) -> Pairs:
        """Split each query into its pairs.

        Returns
        -------
        For each pair, the positions of its items, whether they were put together, and the row of its answer.
        """
        if (
            self.queries.shape[1] > MAX_QUERY_SIZE
            and len(self) * self.queries.shape[1] ** 2 > 4 * MAX_ANSWERS
        ):
            raise InputError(
                "These sorts are too large to split into pairs. Use the sorts page, or crowd's default method."
            )
        left, right = np.triu_indices(self.queries.shape[1], 1)
        answer, slot = np.nonzero(right < self.sizes[:, None])
        left, right = left[slot], right[slot]
        one, other = self.queries[answer, left], self.queries[answer, right]
        same = self.groups[answer, left] == self.groups[answer, right]
        return Pairs(np.minimum(one, other), np.maximum(one, other), same, answer)

    def take(self, rows: ArrayLike | slice) -> "Answers":
        """The answers at a mask, positions or a slice, about the same items."""
        index = rows if isinstance(rows, slice) else np.asarray(rows, None if np.size(rows) else int)
        chosen: dict[str, Any] = {name: column[index] for name, column in self._columns().items()}
        return replace(self, queries=self.queries[index], **chosen)

    def only_asked(self) -> "Answers":
        """Without the items that have no answer, and the skipped queries that showed them."""
        asked = self.times_shown > 0
        if asked.all():
            return self
        kept = (
            None if self.skipped is None else self.skipped[np.append(asked, True)[self.skipped].all(axis=1)]
        )
        return self._renumbered(tuple(compress(self.items, asked)), np.cumsum(asked) - 1, kept)

    def with_items(self, items: Iterable[object]) -> "Answers":
        """Put the items in another order, or add some.

        Parameters
        ----------
        items : the ids to come first. New ones count as never asked about.

        Returns
        -------
        The same answers, about `items` and then any others that they mention.
        """
        merged = tuple(dict.fromkeys([*map(str, items), *self.items]))
        return self._renumbered(merged, pd.Index(merged).get_indexer(pd.Index(self.items)), self.skipped)

    def followed_by(self, other: "Answers") -> "Answers":
        """All answers of both, repeats included. Items and workers are matched by id."""
        other = other.with_items(self.items)
        parts = (self, other)
        joined: dict[str, Any] = {"queries": _stacked([part.queries for part in parts], EMPTY)}
        for name in self._columns() | other._columns():
            joined[name] = _stacked([part._filled(name) for part in parts], _COLUMNS[name].missing)
        if "workers" in joined:
            names = np.concatenate([part._worker_names() for part in parts])
            joined["workers"], joined["worker_ids"] = _factorised(names)
        if skipped := [part.skipped for part in parts if part.skipped is not None]:
            joined["skipped"] = _stacked(skipped, EMPTY)
        joined["people"] = combined(part.people for part in parts)
        joined["categories"] = self.categories + other.categories
        return Answers(other.items, notes=self.notes + other.notes, **joined)

    def to_frame(self) -> pd.DataFrame:
        """Lay the answers out as in a file.

        Returns
        -------
        A row an answer: `item_a,item_b,…,answer`. For sorts, and queries of over 12 items, a row for each answer
        and item: `query,item,group`. Then `kind`, `share`, `worker` and `seconds`, where there are any,
        and for sorts the columns of `people`.
        """
        ids = np.array([*self.items, ""], dtype=object)
        if self.queries.shape[1] > MAX_QUERY_SIZE or self.is_kind(QuestionKind.SORT).any():
            rows, slots = np.nonzero(self.queries != EMPTY)
            frame = pd.DataFrame({"query": rows + 1, "item": ids[self.queries[rows, slots]]})
            frame["group"] = self.groups[rows, slots] + 1
            if self.pile_names is not None:
                frame["name"] = self.pile_names[rows, slots]
        else:
            rows = np.arange(len(self))
            frame = pd.DataFrame(ids[self.queries], columns=list(ITEM_COLUMNS[: self.queries.shape[1]]))
            patterns, pattern_of_row = np.unique(self.groups, axis=0, return_inverse=True)
            frame["answer"] = np.array([_spelled(row) for row in patterns], object)[pattern_of_row.ravel()]
        if self.kinds is not None:
            frame["kind"] = np.array([kind.name.lower() for kind in QuestionKind], object)[self.kinds[rows]]
        if self.shares is not None:
            frame["share"] = self.shares[rows]
        if self.workers is not None:
            frame["worker"] = self._worker_names()[rows]
        if self.seconds is not None:
            frame["seconds"] = self.seconds[rows]
        if self.people is not None and "query" in frame and "worker" in frame:
            frame = beside(frame, self.people.reindex(frame["worker"], fill_value=""), ("name", "seconds"))
        return frame

    def _columns(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in _COLUMNS if getattr(self, name) is not None}

    def _filled(self, name: str) -> np.ndarray:
        per_item, dtype, missing = _COLUMNS[name]
        if (column := getattr(self, name)) is None:
            return np.full(self.queries.shape[: 2 if per_item else 1], missing, dtype)
        return column

    def _renumbered(
        self, items: tuple[str, ...], positions: np.ndarray, skipped: np.ndarray | None
    ) -> "Answers":
        position = np.append(positions, EMPTY)
        skipped = None if skipped is None else position[skipped]
        return replace(self, items=items, queries=position[self.queries], skipped=skipped)

    def _worker_names(self) -> np.ndarray:
        if self.workers is None:
            return np.full(len(self), "", dtype=object)
        return np.array(self.worker_ids, dtype=object)[self.workers]

    def _check_kinds(self, kinds: np.ndarray) -> None:
        if not np.isin(kinds, list(QuestionKind)).all():
            raise InputError("kinds must hold values of QuestionKind.")
        wrong = self.is_forced & ((self.sizes != 3) | (self.groups.max(axis=1) != 1))
        wrong |= self.is_kind(QuestionKind.NEARER) & ((self.groups == 0).sum(axis=1) != 2)
        if wrong.any():
            raise InputError(
                f"Query {wrong.argmax() + 1} is a forced choice, so it needs three items, of which one "
                "is set apart. In a choice of the nearer item, that cannot be the first."
            )

    def __repr__(self) -> str:
        return f"<Answers: {counted(len(self), 'query')} about {counted(self.n_items, 'item')}>"

    def _repr_html_(self) -> str:
        head = self.take(slice(5)).to_frame().head().to_html(index=False)
        return f"<p><b>{counted(len(self), 'answer')}</b> about {counted(self.n_items, 'item')}</p>{head}"


class _Column(NamedTuple):
    per_item: bool
    dtype: type
    missing: object


_COLUMNS = {
    "groups": _Column(True, np.int16, EMPTY),
    "gold": _Column(True, np.int16, EMPTY),
    "pile_names": _Column(True, object, ""),
    "workers": _Column(False, np.int32, 0),
    "seconds": _Column(False, np.float64, np.nan),
    "shares": _Column(False, np.float64, np.nan),
    "kinds": _Column(False, np.int8, QuestionKind.GROUPING),
}
"""The fields that have a row for each of the queries."""


def _check_queries(items: tuple[str, ...], queries: np.ndarray) -> None:
    if len(items) > MAX_ITEMS:
        raise InputError(f"There are {len(items):,} items; the limit is {MAX_ITEMS:,}.")
    if len(set(items)) < len(items):
        raise InputError("Item ids must be distinct.")
    if queries.ndim != 2 or queries.dtype.kind not in "iu":
        raise InputError("queries and groups must be integer arrays of one shape, (answers, items a query).")
    if len(queries) > MAX_ANSWERS:
        raise InputError(f"There are {len(queries):,} answers; the limit is {MAX_ANSWERS:,}.")
    most = np.iinfo(_COLUMNS["groups"].dtype).max
    if not 2 <= queries.shape[1] <= most or (queries[:, :2] == EMPTY).any():
        raise InputError(f"A query holds from 2 to {most:,} items.")
    if queries.size and (queries.min() < EMPTY or queries.max() >= len(items)):
        raise InputError(f"queries must hold positions in the list of {len(items):,} items.")
    if ((queries[:, :-1] == EMPTY) & (queries[:, 1:] != EMPTY)).any():
        raise InputError("In a short query the -1s come last.")
    in_order = np.sort(queries, axis=1)
    if (twice := np.argwhere((in_order[:, 1:] == in_order[:, :-1]) & (in_order[:, 1:] != EMPTY))).size:
        row, slot = twice[0]
        raise InputError(f"Query {row + 1} shows item {items[in_order[row, slot]]!r} twice.")


def _numbered_in_order(groups: np.ndarray) -> np.ndarray:
    """Renumber each row's groups 0, 1, … by first appearance, so that one grouping has one spelling."""
    if groups.shape[1] > MAX_QUERY_SIZE:  # below, the work grows with the square of the width
        return np.array([pd.factorize(row)[0] for row in groups], np.int16).reshape(groups.shape)
    marks = np.ascontiguousarray(groups.T)
    numbered, used = np.zeros(marks.shape, np.int16), np.ones(len(groups), np.int16)
    for slot in range(1, len(marks)):
        earlier = np.where(marks[:slot] == marks[slot], numbered[:slot], EMPTY).max(axis=0)
        numbered[slot] = np.where(earlier == EMPTY, used, earlier)
        used += earlier == EMPTY
    return numbered.T


def _stacked(blocks: list[np.ndarray], padding: Any) -> np.ndarray:
    if blocks[0].ndim == 2:
        width = max(block.shape[1] for block in blocks)
        blocks = [np.hstack([b, np.full((len(b), width - b.shape[1]), padding, b.dtype)]) for b in blocks]
    return np.concatenate(blocks)


def _spelled(groups: np.ndarray) -> str:
    letters = "".join(ascii_uppercase[group] for group in groups if group != EMPTY)
    return _PAPER_SPELLING.get(letters, letters)


def _factorised(names: Iterable[object]) -> tuple[np.ndarray, tuple[str, ...]]:
    codes, distinct = pd.factorize(np.array([str(name) for name in names], dtype=object))
    return codes, tuple(distinct)


def _frozen(values: ArrayLike, dtype: type) -> np.ndarray:
    array: np.ndarray = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array
