"""Pair answers or similarities, laid out as a square matrix."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.core import MAX_ANSWERS, MAX_SORTED_ITEMS, InputError, counted
from explorer.data.answer_synonyms import ANSWER_COLUMNS
from explorer.data.answers import Answers
from explorer.data.cells import quoted
from explorer.data.groupings import UNCLEAR_ZERO, AnswerTexts, Spelling, meaning
from explorer.data.ids import item_positions
from explorer.files.columns import is_number, note_unused
from explorer.files.piles import Coded
from explorer.files.similarity import cell_numbers, holds_similarities, similarity_answers
from explorer.files.stated import Stated
from explorer.files.table import Table, padded_cells

_ROWS_JUDGED = 200


class _Square(NamedTuple):
    table: Table
    columns: list[int]
    ids: list[str]
    item_of_row: np.ndarray
    id_column: int = 0

    @property
    def off_diagonal(self) -> np.ndarray:
        return np.asarray(self.item_of_row[:, None] != np.arange(len(self.columns)))


def recognises(table: Table, stated: Stated) -> bool:
    return not stated.columns and not _names_an_answer(table) and bool(_square(table))


def read(table: Table, stated: Stated) -> Answers:
    """One answer for each filled pair of cells, or two if they disagree."""
    square = _square(table)
    assert square, "the table was recognised"
    if square.table is not table:
        table.notes.append(f"The matrix names no items, so they are numbered 0 to {len(square.ids) - 1}.")
    table = square.table
    table.refuse(
        square.item_of_row < 0,
        square.id_column,
        "is not in the header. Use the same ids for rows and columns.",
    )
    repeated = pd.Index(square.item_of_row).duplicated()
    table.refuse(repeated, square.id_column, "has a second row in the matrix. Keep one.")
    note_unused(table, [at for at in table.other_columns(set(square.columns)) if at > square.id_column])
    positions, items = item_positions(np.array(square.ids, dtype=object))
    cells, places = _cells(square), np.ix_(positions[square.item_of_row], positions)
    numbers = cell_numbers(cells.texts).astype(np.float32 if len(items) > MAX_SORTED_ITEMS else float)[
        cells.codes
    ]
    if holds_similarities(numbers, ~square.off_diagonal):
        skipped = cells.where([meaning(text).spelling is Spelling.SKIPPED for text in cells.texts])
        numbers[skipped | (np.isinf(numbers) & ~square.off_diagonal)] = np.nan
        problem = "is not a similarity. Write a share, a count or a per cent, from 0 up."
        _refuse(square, cells, np.isinf(numbers) | (numbers < 0), problem)
        values = np.full((len(items), len(items)), np.nan)
        values[places] = numbers
        return similarity_answers(
            table, items, values, any("%" in text for text in cells.texts), stated.higher
        )
    votes = np.zeros((len(items), len(items)), dtype=np.int8)
    votes[places] = _votes(square, cells)
    if diagonal := int(np.count_nonzero(votes.diagonal())):
        table.notes.append(f"Left out {counted(diagonal, 'cell')} on the diagonal.")
    upper, lower = np.triu(votes, 1), np.triu(votes.T, 1)
    if disagreeing := int((upper * lower < 0).sum()):
        table.notes.append(f"The two halves disagree on {counted(disagreeing, 'pair')}; kept both answers.")
    halves = np.stack([upper, np.where(lower == upper, 0, lower)], axis=-1)
    if not 0 < (count := np.count_nonzero(halves)) <= MAX_ANSWERS:
        raise table.error(f"the matrix holds {count:,} answers; it needs from 1 to {MAX_ANSWERS:,}.")
    first, second, half = np.nonzero(halves)
    different = halves[first, second, half] < 0
    groups = np.column_stack([np.zeros(count, np.int8), different])
    return Answers(items, np.column_stack([first, second]), groups, notes=tuple(table.notes))


def _names_an_answer(table: Table) -> bool:
    try:
        return table.find("answer", ANSWER_COLUMNS["answer"]) is not None
    except InputError:  # more than one
        return True


def _square(table: Table) -> _Square | None:
    return _only_numbers(table) or _labelled(table) or _unlabelled(table)


def _only_numbers(table: Table) -> _Square | None:
    """As `numpy.savetxt` writes it, with spaces or commas. What was taken for the header is the first row."""
    first = " ".join(table.header).split()
    if not table.header_row or len(first) != len(table) + 1 or not all(map(is_number, first)):
        return None
    if len(first) < 3 or first[1:] == [str(number) for number in range(1, len(first))]:  # ids, after a corner
        return None
    table = table.without_header()
    if len(table.header) == 1:
        cells = padded_cells(table.name, [line.split() for line in table.text(0)])
        table = replace(table, header=("",) * cells.shape[1], cells=cells)
    if len(table.header) != len(first) or not _mirrors_numbers(table):
        return None
    numbers = np.arange(len(first))
    return _Square(table, numbers.tolist(), list(map(str, numbers)), numbers)


def _labelled(table: Table) -> _Square | None:
    """Ids in the header and in a column beside the cells, in any order."""
    width = len(table.header)
    if width < 3:
        return None
    second = table.text(1)
    after_index = len(set(second)) == len(second) > 2 and set(second) <= set(table.header[2:])
    start = int(after_index)
    columns = [at for at in range(start + 1, width) if table.header[at]]
    if not table.header[-1] and set(table.text(width - 1)) == set(table.header[:-1]):
        start, columns = width - 1, list(range(width - 1))
    of_rows = table.text(start)
    row_ids = {text.casefold() for text in of_rows}
    if sum(table.header[at].casefold() in row_ids for at in columns) <= len(columns) / 2:
        return None
    # A column of remarks has no row of its own, and no answers.
    columns = [
        at for at in columns if table.header[at].casefold() in row_ids or not _holds_remarks(table, at)
    ]
    ids = [table.header[at] for at in columns]
    if len(ids) < 2 or len(set(ids)) < len(ids):
        return None
    if table.header[start] and _are_answers(table.header):
        return None
    return _Square(table, columns, ids, pd.Index(ids).get_indexer(pd.Index(of_rows)), start)


def _holds_remarks(table: Table, column: int) -> bool:
    texts = [text for text in table.coded(column, slice(_ROWS_JUDGED))[1] if text]
    return bool(texts) and not any(_are_answers([text]) or is_number(text) for text in texts)


def _unlabelled(table: Table) -> _Square | None:
    """Ids in the header only, or none at all: then the items are numbered from 0."""
    size, ids = len(table.header), list(table.header)
    if size < 2 or not size / 2 - 1 < len(table) <= size:
        return None
    if table.header_row and len(table) < size and _are_answers(ids):
        table, ids = table.without_header(), [str(number) for number in range(size)]
    elif not all(ids) or len(set(ids)) < size:
        return None
    # Blank rows are gone from the table, but here each stands for an item.
    item_of_row = np.arange(size) if len(table) == size else table.rows - table.header_row - 1
    if not len(table) or item_of_row[-1] >= size:
        return None
    if not _are_answers([*table.text(0), *table.text(1)]) and not _mirrors_numbers(table):
        return None
    return _Square(table, list(range(size)), ids, item_of_row)


def _mirrors_numbers(table: Table) -> bool:
    """Whether the first row and the first column hold the same numbers, or one has the zeros of an unused half."""
    texts = np.array([table.coded(at, slice(1))[1][0] for at in range(len(table.header))], object)
    across, down = cell_numbers(texts), cell_numbers(table.text(0))
    if len(across) != len(down) or np.isinf([across, down]).any():
        return False
    return np.allclose(across, down, equal_nan=True) or (
        not any(table.header) and not (across[1:].any() and down[1:].any())
    )


def _are_answers(texts: Iterable[str]) -> bool:
    """Short ids such as "ab" could be letters, so only the paper's two spellings count."""
    others = (Spelling.UNKNOWN, Spelling.LETTERS, Spelling.ODD_LETTERS)
    return all(text.casefold() in ("ll", "lm") or meaning(text).spelling not in others for text in set(texts))


def _cells(square: _Square) -> Coded:
    """The codes are (rows, columns), in the table's own order."""
    table, code_of = square.table, dict[str, int]()
    codes = np.empty((len(table), len(square.columns)), dtype=np.int32)
    for slot, column in enumerate(square.columns):
        own, texts = table.coded(column)
        codes[:, slot] = np.array([code_of.setdefault(text, len(code_of)) for text in texts])[own]
    return Coded(codes, np.array(list(code_of), dtype=object))


def _refuse(square: _Square, cells: Coded, wrong: np.ndarray, problem: str) -> None:
    if wrong.any():
        row, slot = np.argwhere(wrong)[0]
        raise square.table.error(
            f"{quoted(cells.texts[cells.codes[row, slot]])} {problem}", row, square.columns[slot]
        )


def _votes(square: _Square, cells: Coded) -> np.ndarray:
    """+1 for same, -1 for different and 0 for not asked."""
    table, (codes, texts), off_diagonal = square.table, cells, square.off_diagonal
    groupings = AnswerTexts(np.arange(len(texts)), texts)
    not_asked = groupings.not_asked()
    blank = groupings.are(Spelling.SKIPPED) | not_asked
    for wrong, problem in (
        (~blank & (groupings.sizes() != 2), "is not an answer. Write 1, 0, or nothing if it was not asked."),
        (not_asked & groupings.zero_is_unclear, UNCLEAR_ZERO),
    ):
        _refuse(square, cells, wrong[codes] & off_diagonal, problem)
    if skipped := int(((blank & (texts != ""))[codes] & off_diagonal).sum()):
        spellings = ", ".join(map(quoted, texts[blank & (texts != "")][:5]))
        table.notes.append(f'Read {counted(skipped, "cell")} with {spellings} as "not asked".')
    if (
        groupings.are(Spelling.ZERO).any()
        and not groupings.signed
        and not (blank[codes] & off_diagonal).any()
    ):
        table.notes.append('Every pair has an answer. If 0 stands for "not asked", leave those cells blank.')
    return np.where(blank, 0, 1 - 2 * groupings.groups(2)[:, 1]).astype(np.int8)[codes]
