"""Join batches of answers so that no piece of work counts twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, reduce
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from explorer.core import InputError, Undecided, check_choice, counted
from explorer.data.answers import Answers
from explorer.data.ids import in_natural_order
from explorer.data.people import combined

COPY, CORRECTION, NEW = "copy", "correction", "new"
_MEANINGS = {
    "A copy: keep the earlier answers": COPY,
    "A correction: keep the later answers": CORRECTION,
    "New people: count both": NEW,
}


class RepeatedQueries(Undecided):
    """The batch at position `later` answers `asked` queries again, and `changed` of them differently."""

    def __init__(self, names: tuple[str, str], later: int, asked: int, changed: int) -> None:
        how = f"{changed:,} of them differently" if changed else "all in the same way"
        super().__init__(
            f"{names[1]} answers {counted(asked, 'question')} of {names[0]} again, {how}. "
            "Is it a copy, a correction, or the work of new people?",
            {label: {"repeated": meaning} for label, meaning in _MEANINGS.items()},
        )
        self.later, self.asked, self.changed = later, asked, changed


@dataclass(frozen=True, eq=False, repr=False)
class TracedAnswers(Answers):
    """Answers with the platform's id of the work behind each ("" for none), and the ids of rejected work."""

    work: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    rejected: frozenset[str] = frozenset()

    def take(self, rows: ArrayLike | slice) -> "TracedAnswers":
        index = rows if isinstance(rows, slice) else np.asarray(rows, None if np.size(rows) else int)
        return traced(super().take(rows), self.work[index], self.rejected)


def traced(answers: Answers, work: np.ndarray, rejected: frozenset[str]) -> TracedAnswers:
    own = {each.name: getattr(answers, each.name) for each in fields(Answers)}
    return TracedAnswers(**own, work=work, rejected=rejected)


def merge_answers(
    batches: Sequence[Answers], repeated: Sequence[str | None] = (), names: Sequence[str] = ()
) -> Answers:
    """All batches as one, with each piece of work once. The rules are in docs/formats.md.

    `repeated` says of each batch what it is if it answers an earlier one's queries again.

    >>> batch = Answers.from_groupings([("a", "b"), ("a", "c")], ["ll", "lm"])
    >>> len(merge_answers([batch, batch]))
    2
    """
    if not batches:
        raise InputError("There are no answers to read. Name at least one file.")
    if len(batches) == 1 and not isinstance(batches[0], TracedAnswers):
        return batches[0]
    repeated = [each and check_choice("repeated", each, _MEANINGS.values()) for each in repeated]
    names = names or [f"batch {number + 1}" for number in range(len(batches))]
    joined = reduce(Answers.followed_by, batches)
    batch = np.repeat(np.arange(len(batches)), [len(each) for each in batches])
    work = np.concatenate(
        [each.work if isinstance(each, TracedAnswers) else np.full(len(each), "", object) for each in batches]
    )
    rejected = frozenset[str]().union(*(each.rejected for each in batches if isinstance(each, TracedAnswers)))
    has_id, withdrawn = work != "", pd.Index(work).isin(rejected)
    # The last copy stays, since an annotation can be corrected.
    copies = has_id & pd.DataFrame(joined.queries).assign(work=work).duplicated(keep="last").to_numpy()
    rest = ~copies & ~withdrawn
    found = _Repeats(joined, batch, has_id, rest)
    found.settle(repeated or [None] * len(batches), names)
    copies |= found.copies
    joined = _with_new_people(joined, batches, batch, found.by_new_people)

    notes = list(joined.notes if len(batches) == 1 else dict.fromkeys(joined.notes))
    if count := int(found.corrected.sum()):
        notes.append(f"A later batch corrects {counted(count, 'answer')}.")
    if count := int((withdrawn & ~copies).sum()):
        notes.append(
            f"Left out {counted(count, 'answer')} that another export shows as rejected or cancelled."
        )
    if count := int(copies.sum()):
        notes.append(_note_on_copies(count))
    kept = ~copies & ~withdrawn & ~found.corrected
    merged = replace(joined.take(kept), notes=tuple(notes), skipped=_skipped_once(joined, batches))
    merged = _in_order(merged)
    return traced(merged, work[kept], rejected) if has_id.any() or rejected else merged


def without_pasted_copies(answers: Answers, section: np.ndarray) -> Answers:
    """For one plain table. `section` counts the headers above each answer."""
    if section.min() == section.max():
        return answers
    everything = np.ones(len(answers), bool)
    found = _Repeats(answers, section.astype(int), ~everything, everything)
    for earlier, later in found.pairs():
        found.drop_plain_copies(earlier, later)
    if not (copies := found.copies).any():
        return answers
    return replace(answers.take(~copies), notes=(*answers.notes, _note_on_copies(int(copies.sum()))))


def without_repeated_opening(answers: Answers, name: str, repeated: str | None) -> Answers:
    """Named workers' first rows that follow themselves at once were pasted twice, or asked twice."""
    if answers.workers is None or isinstance(answers, TracedAnswers) or len(answers) < 4 or repeated == NEW:
        return answers
    again = (answers.queries == answers.queries[0]).all(axis=1) & (answers.workers == answers.workers[0])
    count = int(again[1:].argmax()) + 1
    copies = np.arange(len(answers)) // count == 1
    if count < 2 or not np.array_equal(_contents(answers, slice(count)), _contents(answers, copies)):
        return answers
    if repeated is None:
        raise Undecided(
            f"The first {count:,} answers of {name} come again directly below. Were they pasted twice?",
            {"Yes: count them once": {"repeated": COPY}, "No: count both": {"repeated": NEW}},
        )
    return replace(answers.take(~copies), notes=(*answers.notes, _note_on_copies(count)))


@dataclass(frozen=True, eq=False)
class _Part:
    """The rows of one batch that say alike how they came about."""

    batch: int
    rows: np.ndarray
    has_id: bool
    named: bool
    timed: bool

    @property
    def detail(self) -> tuple[int, ...]:
        """Of two copies, the one that says more stays."""
        return self.has_id, self.named, self.timed, len(self.rows), -self.batch


class _Repeats:
    """Finds the answers that two batches share, judged by the columns that both have."""

    def __init__(self, answers: Answers, batch: np.ndarray, has_id: np.ndarray, rows: np.ndarray) -> None:
        self.copies, self.corrected, self.by_new_people = np.zeros((3, len(answers)), bool)
        self._answers, self._keys = answers, cache(self._make_keys)
        named, timed = np.zeros((2, len(answers)), bool)
        if answers.workers is not None:
            named = np.array([name != "" for name in answers.worker_ids], bool)[answers.workers]
        if answers.seconds is not None:
            timed = ~np.isnan(answers.seconds)
        table = pd.DataFrame({"batch": batch, "has_id": has_id, "named": named, "timed": timed})[rows]
        self._parts = [
            _Part(
                own["batch"].iloc[0].item(),
                own.index.to_numpy(),
                bool(with_id),
                bool(with_name),
                bool(own["timed"].any()),
            )
            for (_, with_id, with_name), own in table.groupby(["batch", "has_id", "named"])
        ]

    def pairs(self) -> list[tuple[_Part, _Part]]:
        pairs = combinations(self._parts, 2)
        return [(a, b) for a, b in pairs if a.batch != b.batch and not (a.has_id and b.has_id)]

    def settle(self, repeated: Sequence[str | None], names: Sequence[str]) -> None:
        for earlier, later in self.pairs():
            old, new = self._shared(earlier, later)
            meaning = repeated[later.batch]
            if not len(old):
                continue
            # Queries recur by chance: two batches of 1,000 random pairs of 120 items share 14%.
            if 2 * len(old) < min(len(earlier.rows), len(later.rows)):
                self.drop_plain_copies(earlier, later)
                continue
            alike, _ = self._shared(earlier, later, answer=True)
            changed = np.setdiff1d(old, alike)
            if meaning == NEW:
                self.by_new_people[later.rows] |= earlier.named and later.named
            elif meaning is None and self._are_in_doubt(earlier, later, len(old)):
                about = names[earlier.batch], names[later.batch]
                raise RepeatedQueries(about, later.batch, len(old), len(changed))
            elif meaning is None:
                self.drop_plain_copies(earlier, later)
            elif meaning == COPY:
                self.copies[new] = True
            else:
                self.corrected[changed] = self.copies[np.setdiff1d(old, changed)] = True
        self.corrected &= ~self.copies

    def drop_plain_copies(self, earlier: _Part, later: _Part) -> None:
        """Two unnamed people may well agree on a query, so their batch is a copy only if all of it is in the other."""
        poorer, richer = sorted((earlier, later), key=lambda part: part.detail)
        copies, _ = self._shared(poorer, richer, answer=True, time=True)
        if len(copies) == 1 and (earlier.named, earlier.timed) != (later.named, later.timed):
            return  # one answer that agrees in some columns shows nothing
        if (earlier.named and later.named) or len(copies) == min(len(earlier.rows), len(later.rows)):
            self.copies[copies] = True

    def _are_in_doubt(self, earlier: _Part, later: _Part, asked: int) -> bool:
        exact = len(self._shared(earlier, later, answer=True, time=True)[0])
        if earlier.named and later.named:
            return exact < asked
        # Without names, only other times or other answers throughout show that other people were at work.
        return 1 < exact < min(len(earlier.rows), len(later.rows))

    def _shared(
        self, one: _Part, other: _Part, answer: bool = False, time: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each that the other has too: the same query, and perhaps the same answer and time."""
        columns = one.named and other.named, answer, time and one.timed and other.timed
        _, here, there = np.intersect1d(
            self._keys(one, *columns), self._keys(other, *columns), assume_unique=True, return_indices=True
        )
        return one.rows[here], other.rows[there]

    def _make_keys(self, part: _Part, worker: bool, answer: bool, time: bool) -> np.ndarray:
        contents = pd.Series(_contents(self._answers, part.rows, worker, answer, time))
        turns = contents.groupby(contents).cumcount()  # repeats within a batch are genuine
        return pd.util.hash_pandas_object(pd.concat([contents, turns], axis=1), index=False).to_numpy()


def _with_new_people(
    answers: Answers, batches: Sequence[Answers], batch: np.ndarray, are_new: np.ndarray
) -> Answers:
    """New people who have an earlier batch's names get the number of their own batch too."""
    if answers.workers is None or not are_new.any():
        return answers
    given = np.array(answers.worker_ids, object)[answers.workers]
    names = given.copy()
    names[are_new] = [f"{name} ({at + 1})" for name, at in zip(given[are_new], batch[are_new], strict=True)]
    people = combined(
        each.people.rename(dict(zip(given[batch == at], names[batch == at], strict=True)))
        for at, each in enumerate(batches)
        if each.people is not None
    )
    workers, ids = in_natural_order(names)
    return replace(answers, workers=workers, worker_ids=ids, people=people)


def _skipped_once(joined: Answers, batches: Sequence[Answers]) -> np.ndarray | None:
    """Skips carry no id, so a query counts as often as the batch that skipped it most often says."""
    if joined.skipped is None:
        return None
    counts = [0 if each.skipped is None else len(each.skipped) for each in batches]
    frame = pd.DataFrame(joined.skipped)
    turn = frame.groupby([*frame.columns, np.repeat(np.arange(len(batches)), counts)]).cumcount()
    return np.asarray(joined.skipped[~frame.assign(turn=turn).duplicated().to_numpy()])


def _note_on_copies(count: int) -> str:
    return f"Left out {counted(count, 'answer')} that had been loaded already."


def _contents(
    answers: Answers, rows: np.ndarray | slice, worker: bool = True, answer: bool = True, time: bool = True
) -> np.ndarray:
    """Equal numbers for answers to the same query that also agree in the chosen columns."""
    columns = [answers.queries, answers.kinds]
    columns += [answers.workers] if worker else []
    columns += [answers.groups, answers.shares] if answer else []
    table = np.column_stack([column[rows] for column in columns if column is not None])
    if time and answers.seconds is not None:
        table = np.column_stack([table, answers.seconds[rows].round(2)])
    return pd.util.hash_pandas_object(pd.DataFrame(table), index=False).to_numpy()


def _in_order(answers: Answers) -> Answers:
    """Items and workers as one file would give them, so that the order of the batches does not matter."""
    answers = answers.with_items(in_natural_order(np.array(answers.items, dtype=object))[1])
    if answers.workers is None:
        return answers
    workers, ids = in_natural_order(np.array(answers.worker_ids, dtype=object)[answers.workers])
    return replace(answers, workers=workers, worker_ids=ids)
