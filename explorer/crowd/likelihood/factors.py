"""Answers arranged for belief propagation: pairs, triangles and forced choices, sorted by what was said."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations, product

import numpy as np
from scipy import sparse

from explorer.crowd.answer_models import EDGES
from explorer.crowd.asked_pairs import pair_keys, pair_weight, repeat_weight
from explorer.crowd.grades import grade_or_vote, graded_votes, split_votes
from explorer.data.answers import EMPTY, Answers, Pairs, QuestionKind

_CHUNK = 16_384
# Reordering a triangle's items so that its matched pair comes first leaves three answers: lll, llm and lmj.
_TRIANGLE_ORDER = np.array([[0, 1, 2], [0, 1, 2], [0, 2, 1], [1, 2, 0], [0, 1, 2]])
_TRIANGLE_ANSWER = np.array([0, 1, 1, 1, 4])


class Form(IntEnum):
    """The form of a question. Its answers are the rows of `EDGES[size]`; a nearer-of-two has its anchor first."""

    PAIR = 2
    TRIANGLE = 3
    ODD_ONE_OUT = 4
    NEARER = 5

    @property
    def size(self) -> int:
        return 2 if self is Form.PAIR else 3

    @property
    def offered(self) -> np.ndarray:
        """A mask of the answers that could be given."""
        forced = {Form.ODD_ONE_OUT: [1, 2, 3], Form.NEARER: [1, 2]}
        answers = np.arange(len(EDGES[self.size]))
        return np.isin(answers, forced.get(self, answers))


def forms_of(answers: Answers) -> np.ndarray:
    """The form of each answer's factors. A group of more than three items is read as pairs."""
    kinds = [answers.is_kind(QuestionKind.ODD_ONE_OUT), answers.is_kind(QuestionKind.NEARER)]
    return np.select([*kinds, answers.sizes == 3], [Form.ODD_ONE_OUT, Form.NEARER, Form.TRIANGLE], Form.PAIR)


@dataclass(frozen=True, eq=False)
class Block:
    """Factors of one form with one answer. `items` is (size, m); `slots` and `columns` locate their messages."""

    form: Form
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
    """A question on two or three items is one factor. A larger group is split into pairs, which weigh less.

    `controls` counts the control questions of each form, as (answer given, right answer, workers).
    """

    def __init__(self, answers: Answers) -> None:
        self.n = answers.n_items
        workers = np.zeros(len(answers), np.int32) if answers.workers is None else answers.workers
        self.worker_codes, workers = np.unique(workers, return_inverse=True)
        self.n_workers = len(self.worker_codes)
        parts: dict[Form, list[tuple[np.ndarray, ...]]] = {}
        self.controls: dict[Form, np.ndarray] = {}
        forms = forms_of(answers)
        grades, worth = graded_votes(answers)
        for form, size in product(Form, np.unique(answers.sizes).tolist()):
            if not len(rows := np.flatnonzero((forms == form) & (answers.sizes == size))):
                continue
            weights = (worth[rows] * (1 if size == form.size else pair_weight(size))).astype(np.float32)
            for chosen in combinations(range(size), form.size):
                said = answer_numbers(answers.groups[rows][:, chosen])
                items = answers.queries[rows][:, chosen]
                parts.setdefault(form, []).append(
                    (*_in_standard_order(items, said), workers[rows], weights, grades[rows])
                )
                if answers.gold is not None:
                    gold, cases = answers.gold[rows][:, chosen], len(form.offered)
                    np.add.at(
                        self.controls.setdefault(form, np.zeros((cases, cases, self.n_workers))),
                        (said, answer_numbers(gold), workers[rows]),
                        weights * (gold[:, 0] != EMPTY),
                    )

        self.blocks: list[Block] = []
        slots = columns = 0
        for form, pieces in parts.items():
            items, said, by, weights, graded = (
                np.concatenate(arrays) for arrays in zip(*pieces, strict=True)
            )
            if form is Form.PAIR:
                keys = pair_keys(items[:, 0], items[:, 1], self.n)
                _, pair, times = np.unique(keys, return_inverse=True, return_counts=True)
                vote, same, part = split_votes(grade_or_vote(graded, said == 0))
                weights = ((weights * repeat_weight(times)[pair])[vote] * part).astype(np.float32)
                items, said, by, keys = items[vote], 1 - same, by[vote], keys[vote]
            if form is Form.PAIR and self.n_workers == 1:
                _, first, copy_of = np.unique(2 * keys + said, return_index=True, return_inverse=True)
                items, said, by = items[first], said[first], by[first]
                weights = np.bincount(copy_of, weights).astype(np.float32)
            for answer in np.unique(said).tolist():
                rows = np.flatnonzero(said == answer)
                for chunk in np.array_split(rows, len(rows) // _CHUNK + 1):
                    where = slice(slots, slots + form.size * len(chunk)), slice(columns, columns + len(chunk))
                    self.blocks.append(
                        Block(
                            form,
                            answer,
                            np.ascontiguousarray(items[chunk].T, np.intp),
                            by[chunk],
                            weights[chunk],
                            *where,
                        )
                    )
                    slots, columns = where[0].stop, where[1].stop
        self.n_slots, self.n_factors, self.forms = slots, columns, tuple(parts)
        self.to_items = _summing(self.n, [(b.items.ravel(), np.tile(b.weights, b.size)) for b in self.blocks])
        self.to_workers = _summing(self.n_workers, [(b.workers, b.weights) for b in self.blocks])


def centred_votes(answers: Answers) -> tuple[Pairs, np.ndarray]:
    """The pairs that could have been called the same, and each vote less what a blind worker would give.

    That is the worker's own rate of "same", or in a forced choice an even share among the pairs on offer.
    """
    pairs, forms = answers.pairs(), forms_of(answers)
    if (forms == Form.NEARER).any():
        anchor = answers.queries[pairs.answer, 0]
        offered = (forms[pairs.answer] != Form.NEARER) | (pairs.first == anchor) | (pairs.second == anchor)
        pairs = Pairs(*(column[offered] for column in pairs))
    workers = np.zeros(len(answers), int) if answers.workers is None else answers.workers
    free = (forms <= Form.TRIANGLE)[pairs.answer]
    grades = grade_or_vote(graded_votes(answers)[0][pairs.answer], pairs.same)
    same, asked = (np.bincount(workers[pairs.answer], votes) for votes in (grades * free, free))
    rates = (same + 5 * same.sum() / max(asked.sum(), 1)) / (asked + 5)
    blind = np.select([forms == Form.ODD_ONE_OUT, forms == Form.NEARER], [1 / 3, 1 / 2], rates[workers])
    return pairs, grades - blind[pairs.answer]


def answer_numbers(groups: np.ndarray) -> np.ndarray:
    """The row of `EDGES` that each grouping of two or three items stands for."""
    first = groups[:, 0] == groups[:, 1]
    if groups.shape[1] == 2:
        return (~first).astype(int)
    second, third = groups[:, 0] == groups[:, 2], groups[:, 1] == groups[:, 2]
    return np.select([first & second, first, second, third], [0, 1, 2, 3], 4)


def _in_standard_order(items: np.ndarray, said: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if items.shape[1] == 2:
        return items, said
    return np.take_along_axis(items, _TRIANGLE_ORDER[said], axis=1), _TRIANGLE_ANSWER[said]


def _summing(n: int, parts: list[tuple[np.ndarray, np.ndarray]]) -> sparse.csc_array:
    """Adds weighted columns of messages into their n owners."""
    owners, weights = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return sparse.csc_array(
        (weights, owners.astype(np.int32), np.arange(len(owners) + 1, dtype=np.int32)), shape=(n, len(owners))
    )
