"""Join batches of answers so that no piece of work counts twice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from explorer.core import InputError, counted
from explorer.data.answers import Answers
from explorer.data.ids import in_natural_order

_SHORTEST_REPEATED_BATCH, _SHORTEST_CORRECTED = 5, 20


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


def merge_answers(batches: Sequence[Answers]) -> Answers:
    """All batches as one, with each piece of work once. The rules are in docs/platforms.md.

    >>> batch = Answers.from_groupings([("a", "b"), ("a", "c")], ["ll", "lm"])
    >>> len(merge_answers([batch, batch]))
    2
    """
    if not batches:
        raise InputError("There are no answers to read. Name at least one file.")
    if len(batches) == 1 and not isinstance(batches[0], TracedAnswers):
        return batches[0]
    batches, corrections = _without_corrected(batches)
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
    if not has_id.all():
        copies[rest] = _copies(joined.take(rest), batch[rest], has_id[rest])

    notes = list(joined.notes if len(batches) == 1 else dict.fromkeys(joined.notes)) + corrections
    if count := int((withdrawn & ~copies).sum()):
        notes.append(
            f"Left out {counted(count, 'answer')} that another export shows as rejected or cancelled."
        )
    if count := int(copies.sum()):
        notes.append(_note_on_copies(count))
    kept = ~copies & ~withdrawn
    merged = replace(joined.take(kept), notes=tuple(notes), skipped=_skipped_once(joined, batches))
    merged = _in_order(merged)
    return traced(merged, work[kept], rejected) if has_id.any() or rejected else merged


def without_pasted_copies(answers: Answers, section: np.ndarray) -> Answers:
    """For one plain table. `section` counts the headers above each answer."""
    if not section.any():
        section = np.arange(len(answers)) >= _repeated_opening(answers)
    if section.min() == section.max():
        return answers
    copies = _copies(answers, section.astype(int), np.zeros(len(answers), bool))
    if not copies.any():
        return answers
    return replace(answers.take(~copies), notes=(*answers.notes, _note_on_copies(int(copies.sum()))))


def _without_corrected(batches: Sequence[Answers]) -> tuple[list[Answers], list[str]]:
    """A table without workers that comes again with a few answers changed is a correction, and replaces the first."""
    kept: list[Answers] = []
    notes = []
    for later in batches:
        for earlier in [each for each in kept if len(each) >= _SHORTEST_CORRECTED and _is_unnamed(each)]:
            if not _is_unnamed(later):
                continue
            contents = _contents(earlier.followed_by(later))
            changed = (
                Counter(contents[: len(earlier)].tolist()) - Counter(contents[len(earlier) :].tolist())
            ).total()
            if 0 < changed <= max(1, len(earlier) // 50) and len(later) >= len(earlier):
                kept.remove(earlier)
                notes.append(
                    f"A table of {len(earlier):,} answers came again with {changed:,} changed, so only the later one "
                    "counts. If they are from different people, add a column worker."
                )
            elif 0 < changed < len(earlier) / 5:
                notes.append(
                    f"Two tables without workers share {len(earlier) - changed:,} identical answers, and both count. "
                    "If one is a copy, load only the other."
                )
        kept.append(later)
    return kept, notes


def _is_unnamed(answers: Answers) -> bool:
    return not isinstance(answers, TracedAnswers) and not any(answers.worker_ids)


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


def _contents(answers: Answers) -> np.ndarray:
    """Equal numbers for answers with the same items, grouping, worker and time."""
    frame = pd.DataFrame(np.hstack([answers.queries, answers.groups]))
    frame["worker"] = 0 if answers.workers is None else answers.workers
    frame["seconds"] = 0 if answers.seconds is None else answers.seconds.round(2)
    frame["kind"] = 0 if answers.kinds is None else answers.kinds
    frame["share"] = 0 if answers.shares is None else answers.shares
    return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]


def _copies(answers: Answers, batch: np.ndarray, has_id: np.ndarray) -> np.ndarray:
    """A mask of the answers that another batch holds too, judged without ids."""
    frame = pd.DataFrame({"content": _contents(answers), "batch": batch, "has_id": has_id})
    frame["turn"] = frame.groupby(["content", "batch"]).cumcount()  # repeats within a batch are genuine
    alike = frame.groupby(["content", "turn"])
    key = alike.ngroup().to_numpy()
    named = np.zeros(len(answers), bool)
    if answers.workers is not None:
        named = np.array([name != "" for name in answers.worker_ids], bool)[answers.workers]
    copies = named & ~has_id & (pd.Index(key).duplicated() | alike["has_id"].transform("any").to_numpy())
    # Two unnamed people may well agree on a query, so only a batch that lies wholly within another is a copy.
    unnamed = [np.flatnonzero(~named & ~has_id & (batch == each)) for each in np.unique(batch)]
    larger: list[np.ndarray] = []
    for rows in sorted(filter(len, unnamed), key=len, reverse=True):
        if any(np.isin(key[rows], other).all() for other in larger):
            copies[rows] = True
        else:
            larger.append(key[rows])
    return copies


def _repeated_opening(answers: Answers) -> int:
    """The length of a first run of named workers' answers that follows itself at once, or 0."""
    if answers.workers is None:
        return 0
    starts = np.flatnonzero((answers.queries == answers.queries[0]).all(axis=1))
    starts = starts[(starts >= _SHORTEST_REPEATED_BATCH) & (answers.workers[starts] == answers.workers[0])]
    if starts.size:
        contents = _contents(answers)
        for start in starts[:20]:
            if len(set(contents[:start])) > start / 2 and np.array_equal(
                contents[:start], contents[start:][:start]
            ):
                return int(start)
    return 0


def _in_order(answers: Answers) -> Answers:
    """Items and workers as one file would give them, so that the order of the batches does not matter."""
    answers = answers.with_items(in_natural_order(np.array(answers.items, dtype=object))[1])
    if answers.workers is None:
        return answers
    workers, ids = in_natural_order(np.array(answers.worker_ids, dtype=object)[answers.workers])
    return replace(answers, workers=workers, worker_ids=ids)
