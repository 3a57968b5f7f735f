"""Answers arranged for belief propagation: pairs and triangles, sorted by what was said."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from explorer.crowd.asked_pairs import pair_keys, pair_weight, repeat_weight
from explorer.data.answers import Answers

_CHUNK = 16_384
# Reordering a triangle's items so that its matched pair comes first leaves three answers: lll, llm and lmj.
_TRIANGLE_ORDER = np.array([[0, 1, 2], [0, 1, 2], [0, 2, 1], [1, 2, 0], [0, 1, 2]])
_TRIANGLE_ANSWER = np.array([0, 1, 1, 1, 4])


@dataclass(frozen=True, eq=False)
class Block:
    """Factors of one size with one answer. `items` is (size, m); `slots` and `columns` locate their messages."""

    answer: int
    items: np.ndarray
    workers: np.ndarray
    weights: np.ndarray
    slots: slice
    columns: slice

    @property
    def size(self) -> int:
        return len(self.items)


class Factors:
    """A pair or a triangle is one factor. A larger group is split into pairs, which weigh less, being dependent."""

    def __init__(self, answers: Answers) -> None:
        self.n = answers.n_items
        workers = np.zeros(len(answers), np.int32) if answers.workers is None else answers.workers
        self.worker_codes, workers = np.unique(workers, return_inverse=True)
        self.n_workers = len(self.worker_codes)
        parts: dict[int, list[tuple[np.ndarray, ...]]] = {}
        for size in np.unique(answers.sizes).tolist():
            rows, part = np.flatnonzero(answers.sizes == size), 3 if size == 3 else 2
            weights = np.full(len(rows), 1 if size == part else pair_weight(size), np.float32)
            for chosen in combinations(range(size), part):
                items, said = _in_standard_order(
                    answers.queries[rows][:, chosen], answers.groups[rows][:, chosen]
                )
                parts.setdefault(part, []).append((items, said, workers[rows], weights))

        self.blocks: list[Block] = []
        slots = columns = 0
        for size, pieces in parts.items():
            items, said, by, weights = (np.concatenate(arrays) for arrays in zip(*pieces, strict=True))
            if size == 2:
                keys = pair_keys(items[:, 0], items[:, 1], self.n)
                _, pair, times = np.unique(keys, return_inverse=True, return_counts=True)
                weights = (weights * repeat_weight(times)[pair]).astype(np.float32)
            if size == 2 and self.n_workers == 1:
                _, first, copy_of = np.unique(2 * keys + said, return_index=True, return_inverse=True)
                items, said, by = items[first], said[first], by[first]
                weights = np.bincount(copy_of, weights).astype(np.float32)
            for answer in np.unique(said).tolist():
                rows = np.flatnonzero(said == answer)
                for chunk in np.array_split(rows, len(rows) // _CHUNK + 1):
                    where = slice(slots, slots + size * len(chunk)), slice(columns, columns + len(chunk))
                    self.blocks.append(
                        Block(
                            answer,
                            np.ascontiguousarray(items[chunk].T, np.intp),
                            by[chunk],
                            weights[chunk],
                            *where,
                        )
                    )
                    slots, columns = where[0].stop, where[1].stop
        self.n_slots, self.n_factors, self.sizes = slots, columns, tuple(parts)
        self.to_items = _summing(self.n, [(b.items.ravel(), np.tile(b.weights, b.size)) for b in self.blocks])
        self.to_workers = _summing(self.n_workers, [(b.workers, b.weights) for b in self.blocks])


def _in_standard_order(items: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first = groups[:, 0] == groups[:, 1]
    if items.shape[1] == 2:
        return items, (~first).astype(int)
    second, third = groups[:, 0] == groups[:, 2], groups[:, 1] == groups[:, 2]
    said = np.select([first & second, first, second, third], [0, 1, 2, 3], 4)
    return np.take_along_axis(items, _TRIANGLE_ORDER[said], axis=1), _TRIANGLE_ANSWER[said]


def _summing(n: int, parts: list[tuple[np.ndarray, np.ndarray]]) -> sparse.csc_array:
    """Adds weighted columns of messages into their n owners."""
    owners, weights = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return sparse.csc_array(
        (weights, owners.astype(np.int32), np.arange(len(owners) + 1, dtype=np.int32)), shape=(n, len(owners))
    )
