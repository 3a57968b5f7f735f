"""A tidy DataFrame as Answers. Untidy tables and other layouts are for `explorer.files.read_answers`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.answer_synonyms import ANSWER_COLUMNS, ITEM_SYNONYMS
from explorer.data.answers import EMPTY, Answers, QuestionKind
from explorer.data.cells import cell_text, listed, quoted
from explorer.data.groupings import UNCLEAR_ZERO, AnswerTexts, Spelling
from explorer.data.header import name_key
from explorer.data.ids import in_natural_order, item_positions

_ADVICE = "explorer.files.read_answers reads files, and tables in other layouts."


def as_answers(answers: object) -> Answers:
    """Take Answers as they are, or a DataFrame `item_a,item_b[,item_c…],answer[,worker]` as a file is read."""
    if isinstance(answers, Answers):
        return answers
    if not isinstance(answers, pd.DataFrame):
        raise InputError(f"Expected Answers or a DataFrame, not {type(answers).__name__}. {_ADVICE}")
    frame = answers.reset_index(allow_duplicates=True) if any(answers.index.names) else answers
    columns = {name: texts for name in ANSWER_COLUMNS if (texts := _column(frame, name)) is not None}
    item_names = list(ITEM_SYNONYMS)[: max(2, len(columns.keys() & ITEM_SYNONYMS.keys()))]
    if missing := [name for name in (*item_names, "answer") if name not in columns]:
        header = listed([cell_text(name) for name in frame.columns], 8)
        raise InputError(f"The table has no column {missing[0]!r}; it has {header}. {_ADVICE}")
    if frame.empty:
        raise InputError("The table has no rows.")

    ids = np.column_stack([columns[name] for name in item_names])
    ids[((ids != "").sum(axis=1) < 2) & (columns["answer"] == "")] = ""  # a footer or a remark is not an item
    queries, items = item_positions(ids)
    groupings = AnswerTexts(*pd.factorize(columns["answer"]))
    kept, notes = _usable_rows(queries, groupings, columns["answer"])
    named = "worker" in columns and any(columns["worker"][kept])
    workers, worker_ids = in_natural_order(columns["worker"][kept]) if named else (None, ())
    groups = groupings.groups(len(item_names))
    found = Answers(items, queries[kept], groups[kept], workers, worker_ids, notes=notes)
    if "share" in frame and "kind" in frame and (graded := frame["kind"].to_numpy()[kept] == "grade").any():
        shares = np.where(
            graded, pd.to_numeric(frame["share"], errors="coerce").to_numpy(float)[kept], np.nan
        )
        return replace(
            found, kinds=np.where(graded, QuestionKind.GRADE, QuestionKind.GROUPING), shares=shares
        )
    return found


def _column(frame: pd.DataFrame, name: str) -> np.ndarray | None:
    """The texts in the column called `name`, or failing that by one of its synonyms."""
    header = [cell_text(own) for own in frame.columns]
    for wanted in ({name_key(name)}, set(map(name_key, ANSWER_COLUMNS[name]))):
        found = [at for at, own in enumerate(header) if name_key(own) in wanted]
        if len(found) > 1:
            raise InputError(
                f"Columns {listed([header[at] for at in found])} could each be {name!r}. Keep one."
            )
        if found:
            return np.array([cell_text(value) for value in frame.iloc[:, found[0]]], dtype=object)
    return None


def _usable_rows(
    queries: np.ndarray, groupings: AnswerTexts, texts: np.ndarray
) -> tuple[np.ndarray, tuple[str, ...]]:
    """A mask of the rows that give an answer, and notes that count the others."""
    unanswered = groupings.are(Spelling.SKIPPED) | groupings.not_asked()
    fits = ((queries != EMPTY) == (np.arange(queries.shape[1]) < groupings.sizes()[:, None])).all(axis=1)
    fits &= groupings.sizes() <= queries.shape[1]
    for wrong, problem in (
        (groupings.not_asked() & groupings.zero_is_unclear, UNCLEAR_ZERO),
        (groupings.are(Spelling.UNKNOWN), "is not an answer. Write same, different, or letters such as ABA."),
        (~unanswered & ~fits, f"does not fit this row's items. {_ADVICE}"),
    ):
        if wrong.any():
            raise InputError(
                f"The table, row {wrong.argmax() + 1}: {quoted(texts[wrong.argmax()])} {problem}"
            )
    in_order = np.sort(queries, axis=1)
    twice = ~unanswered & ((in_order[:, 1:] == in_order[:, :-1]) & (in_order[:, 1:] != EMPTY)).any(axis=1)
    left_out = {"without an answer": int(unanswered.sum()), "showing the same item twice": int(twice.sum())}
    notes = tuple(f"Left out {counted(count, 'row')} {why}." for why, count in left_out.items() if count)
    if odd := groupings.written_as(Spelling.ODD_LETTERS):
        notes += (f"Read {listed(odd)} as one letter per item. If that is a word, correct the table.",)
    if (unanswered | twice).all():
        raise InputError(" ".join(["The table has no answers.", *notes]))
    return ~unanswered & ~twice, notes
