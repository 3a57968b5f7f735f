"""A table with one row for each answer."""

import re
from itertools import combinations
from string import ascii_lowercase

import numpy as np
import pandas as pd

from explorer.core import MAX_ANSWERS, MAX_ITEMS, MAX_QUERY_SIZE, InputError, counted
from explorer.data.answer_synonyms import ANSWER_COLUMNS, ITEM_SYNONYMS, STEMS
from explorer.data.answers import EMPTY, Answers, QuestionKind
from explorer.data.cells import MISSING_WORDS, listed
from explorer.data.groupings import UNCLEAR_ZERO, AnswerTexts, Spelling
from explorer.data.header import name_key
from explorer.data.ids import in_natural_order, item_positions
from explorer.files.answer_columns import UnknownColumns, with_mapped_header
from explorer.files.answer_gold import GOLD_NAMES, gold_groups
from explorer.files.answer_kinds import kind_column, question_kinds, share_column
from explorer.files.columns import note_lookalikes, note_unused, optional_seconds
from explorer.files.graded_pairs import as_shares, grade_column, grades_in
from explorer.files.merging import without_pasted_copies
from explorer.files.stated import Stated
from explorer.files.table import Table
from explorer.files.two_tables import source_columns, with_tables

_LAYOUT = "item_a,item_b,answer"


def read(table: Table, stated: Stated) -> Answers:
    try:
        answers, kept = table_answers(table, stated)
    except UnknownColumns as error:
        raise UnknownColumns(str(error), table.header) from None
    if not len(answers):
        return answers
    return without_pasted_copies(answers, np.searchsorted(table.later_headers, table.rows[kept]))


def table_answers(table: Table, stated: Stated) -> tuple[Answers, np.ndarray]:
    """The answers in a table with one row for each, and a mask of the rows that gave them."""
    names, table = table.header, with_mapped_header(table, stated.columns) if stated.columns else table
    try:
        item_columns = _item_columns(table)
        answer = table.find("answer", ANSWER_COLUMNS["answer"])
        if answer is None and (answer := grade_column(table)) is None:
            raise table.missing("answer", _LAYOUT)
        worker, seconds = (table.find(name, ANSWER_COLUMNS[name]) for name in ("worker", "seconds"))
    except InputError as error:
        raise UnknownColumns(str(error), table.header) from None
    if len(table) > MAX_ANSWERS:
        raise table.error(f"there are {len(table):,} answers; the limit is {MAX_ANSWERS:,}.")
    gold = table.find(GOLD_NAMES[0], [*GOLD_NAMES, "gold"])
    kind, share = kind_column(table), share_column(table)
    used = [*item_columns, *source_columns(table), answer, worker, seconds, gold, kind, share]
    note_unused(table, table.other_columns(used))

    ids, (codes, texts) = np.column_stack([table.ids(column) for column in item_columns]), table.coded(answer)
    grades = None
    if len(item_columns) == 2:
        ids = with_tables(table, ids, names[item_columns[0]], stated.tables)
        grades = grades_in(table, answer, names[answer], stated.higher)
    if grades is not None:  # each is an answer about a pair; which one is known once the scale is
        codes, texts = pd.factorize(np.where(np.isnan(grades), texts[codes], "same"))
    groupings = AnswerTexts(codes, texts)
    queries, items = _queries(table, ids, groupings.sizes())
    kept = _answered(table, answer, groupings)
    _check_sizes(table, queries, groupings, kept, item_columns, answer)
    kept &= ~repeating_an_item(table, queries, kept)
    skipped = whole_queries(queries[groupings.are(Spelling.SKIPPED) & ~_said_not_asked(table, answer)])
    if not kept.any():
        if skipped is None:
            raise table.error(" ".join(["there are no answers to read.", *table.notes]))
        # Beside other batches, it still says what not to ask again.
        return Answers(items, queries[kept], queries[kept], notes=tuple(table.notes), skipped=skipped), kept

    table = table.take(kept)
    workers, worker_ids = (None, ()) if worker is None else in_natural_order(table.ids(worker))
    gold_answers = None if gold is None else gold_groups(table, gold, queries[kept])
    groups, kinds = (
        groupings.groups(queries.shape[1])[kept],
        None if kind is None else question_kinds(table, kind),
    )
    shares = None if share is None else table.numbers(share)
    if grades is not None:
        shares = as_shares(table, names[answer], queries[kept], grades[kept], stated.higher)
        groups[:, 1], kinds = shares <= 0.5, np.full(len(shares), QuestionKind.GRADE)
    answers = Answers(
        items,
        queries[kept],
        groups,
        workers if any(worker_ids) else None,
        worker_ids if any(worker_ids) else (),
        optional_seconds(table, seconds),
        tuple(table.notes),
        kinds=kinds,
        gold=gold_answers,
        shares=shares,
        skipped=skipped,
    )
    return answers, kept


def whole_queries(queries: np.ndarray) -> np.ndarray | None:
    """The rows that show two or more different items, with their gaps last; None if there are none."""
    queries = np.take_along_axis(queries, np.argsort(queries == EMPTY, axis=1, kind="stable"), axis=1)
    whole = (queries[:, 1] != EMPTY) & ~_shows_an_item_twice(queries)
    return queries[whole][:, : (queries[whole] != EMPTY).sum(axis=1).max()] if whole.any() else None


def _said_not_asked(table: Table, column: int) -> np.ndarray:
    codes, texts = table.coded(column)
    return np.array([name_key(text) == "notasked" for text in texts], bool)[codes]


def _item_columns(table: Table) -> list[int]:
    found = {name: table.find(name, synonyms) for name, synonyms in ITEM_SYNONYMS.items()}
    if (zeroth := table.find("item_0", [f"{stem} 0" for stem in STEMS])) is not None:
        found = dict(zip(found, [zeroth, *found.values()], strict=False))
    columns = [column for column in found.values() if column is not None]
    if len(columns) > MAX_QUERY_SIZE:
        raise table.error(f"a query holds at most {MAX_QUERY_SIZE} items. Split the larger ones.")
    for name in list(found)[: max(2, len(columns))]:
        if found[name] is None:
            raise table.missing(name, f"{_LAYOUT}, or make it a square matrix")
    # In left, middle, right the letters of an answer follow the columns.
    middle = table.find("middle", ["centre", "center"])
    if middle is not None and len(columns) == 2 and columns[0] < middle < columns[1]:
        columns.insert(1, middle)
    return columns


def _queries(table: Table, ids: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    for slot in range(2, ids.shape[1]):
        _undo_padding(table, ids, slot, sizes)
    shown = ids != ""
    ids[(shown.sum(axis=1) < 2) & (sizes == 0)] = ""  # a footer or a remark is not an item
    queries, items = item_positions(ids)
    if len(items) > MAX_ITEMS:
        raise table.error(f"there are {len(items):,} items; the limit is {MAX_ITEMS:,}.")
    note_lookalikes(table, items, "items")
    return queries, items


def _undo_padding(table: Table, ids: np.ndarray, slot: int, sizes: np.ndarray) -> None:
    """With mixed sizes, R writes NA for the absent item, and pandas turns item 17 into 17.0."""
    column = ids[:, slot]
    beyond = np.flatnonzero((sizes <= slot) & (column != ""))
    absent = beyond[[text.casefold() in MISSING_WORDS for text in column[beyond]]]
    if absent.size:
        words = listed(list(pd.unique(column[absent])))
        table.notes.append(f"Read {words} as no item in {counted(absent.size, 'shorter query')}.")
        column[absent] = ""
    distinct = set(column)
    floats = "" in distinct and len(distinct) > 1 and all(re.fullmatch(r"(\d+\.0)?", t) for t in distinct)
    if floats and not any(text.endswith(".0") for text in set(ids[:, :2].ravel())):
        column[:] = [text.removesuffix(".0") for text in column]
        table.notes.append(f"Read ids such as 17.0 as 17 in item_{ascii_lowercase[slot]}.")


def _answered(table: Table, column: int, groupings: AnswerTexts) -> np.ndarray:
    table.refuse(
        groupings.are(Spelling.UNKNOWN),
        column,
        "is not an answer. Write same or different (or 1 or 0) for a pair, one letter per item "
        "such as ABA for any size, or nothing if the query was skipped. "
        "Call a column of grades similarity or distance.",
    )
    skipped, not_asked = groupings.are(Spelling.SKIPPED), groupings.not_asked()
    table.refuse(not_asked & groupings.zero_is_unclear, column, UNCLEAR_ZERO)
    words = groupings.written_as(Spelling.SKIPPED)
    such_as = f", such as {listed(words)}" if words else ""
    table.note_left_out(skipped, f"with a blank or skipped answer{such_as}")
    table.note_left_out(not_asked, 'with the answer 0, which beside +1 and -1 means "not asked"')
    if odd := groupings.written_as(Spelling.ODD_LETTERS):
        table.notes.append(f"Read {listed(odd)} as one letter per item. If that is a word, correct the file.")
    return ~skipped & ~not_asked


def _check_sizes(
    table: Table,
    queries: np.ndarray,
    groupings: AnswerTexts,
    kept: np.ndarray,
    columns: list[int],
    answer: int,
) -> None:
    shown = queries != EMPTY
    for slot, column in enumerate(columns):
        needed = kept & ((slot < 2) | shown[:, slot:].any(axis=1))
        table.refuse(needed & ~shown[:, slot], column, "needs an item. Fill it in, or remove the row.")
    sizes = shown.sum(axis=1)
    if (wrong := kept & (sizes != groupings.sizes())).any():
        size = sizes[np.argmax(wrong)]
        example = (
            "same or different" if size == 2 else f"one letter per item, such as {'AB'.ljust(size, 'A')}"
        )
        table.refuse(wrong, answer, f"is not an answer about this row's {size} items. Write {example}.")


def repeating_an_item(table: Table, queries: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Studies use an item beside itself as an attention check; it says nothing about groups."""
    twice = kept & _shows_an_item_twice(queries)
    table.note_left_out(twice, "showing the same item twice")
    return twice


def _shows_an_item_twice(queries: np.ndarray) -> np.ndarray:
    twice = np.zeros(len(queries), dtype=bool)
    for left, right in combinations(queries.T, 2):
        twice |= (left == right) & (right != EMPTY)
    return twice
