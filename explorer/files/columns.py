"""What the readers ask of a table's columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.cells import MISSING_WORDS, listed, quoted
from explorer.data.header import name_key
from explorer.files.table import Table

_NUMBER_LIKE = re.compile(r"[-+−(]?[$€£]?\s?[.,]?\d[\d.,\s'’]*(?:[eE][-+]?\d+)?\s?[%$€£)]?")
_TRUTH_VALUES = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "": np.nan}
_ROWS_JUDGED = 200
_TWO_PART_CLOCK = re.compile(r"\d+:\d\d")


def is_number(text: str) -> bool:
    return _NUMBER_LIKE.fullmatch(text) is not None


def columns_called(table: Table, columns: Iterable[int], names: Iterable[str]) -> list[int]:
    keys = set(map(name_key, names))
    return [at for at in columns if name_key(table.header[at]) in keys]


def first_cells(table: Table, column: int) -> list[str]:
    codes, texts = table.coded(column, slice(_ROWS_JUDGED))
    return list(texts[codes])


def holds_text(table: Table, column: int) -> bool:
    """Whether most filled cells are words. One bad cell among numbers is an error, not a column of text."""
    if table.cells[column].dtype.kind in "fiub":
        return False
    filled = [text for text in first_cells(table, column) if text.casefold() not in MISSING_WORDS]
    words = sum(not is_number(text) and text.casefold() not in _TRUTH_VALUES for text in filled)
    return words > len(filled) / 2


def is_remark(table: Table, column: int) -> bool:
    """Whether a column is text in which no cell even starts like a number."""
    return holds_text(table, column) and not any(map(_NUMBER_LIKE.match, set(table.text(column))))


def without_remarks(table: Table, columns: list[int]) -> list[int]:
    """The columns meant as numbers. The others are counted aloud."""
    remarks = [column for column in columns if is_remark(table, column)]
    note_unused(table, remarks, ", for holding text among columns of numbers")
    return [column for column in columns if column not in remarks]


def numbers_or_flags(table: Table, column: int) -> np.ndarray:
    """As `Table.numbers`, but a column of true and false is 1 and 0."""
    if table.cells[column].dtype.kind not in "fiu":
        first = table.coded(column, slice(_ROWS_JUDGED))[1]
        if all(text.casefold() in _TRUTH_VALUES for text in first):
            codes, texts = table.coded(column)
            if all(text.casefold() in _TRUTH_VALUES for text in texts):
                return np.array([_TRUTH_VALUES[text.casefold()] for text in texts])[codes]
    return table.numbers(column)


def durations(table: Table, column: int) -> np.ndarray:
    """A column of seconds, which may also be written as on a clock or with units: 0:01:30 and 1m 30s are 90."""
    with suppress(InputError):
        return table.numbers(column)
    codes, texts = table.coded(column)
    unclear = np.array([_TWO_PART_CLOCK.fullmatch(text) is not None for text in texts])
    table.refuse(unclear[codes], column, "may be minutes or hours. Write seconds, or a time such as 0:01:30.")
    seconds = seconds_of_spans(texts)[codes]
    seconds[np.isnan(seconds)] = table.take(np.isnan(seconds)).numbers(column)
    return seconds


def seconds_of_spans(texts: Iterable[str]) -> np.ndarray:
    """Of such as 0:01:30 or 1m 30s, and NaN of the rest. To pandas, mere digits would be nanoseconds."""
    spans = [re.sub(r"(?<=\d),(?=\d)", ".", text) if re.search("(?i)[a-z:]", text) else "" for text in texts]
    return pd.to_timedelta(spans, errors="coerce").total_seconds().to_numpy()


def optional_seconds(table: Table, column: int | None) -> np.ndarray | None:
    """The time that each answer took, or None if no time is known."""
    if column is None:
        return None
    seconds = durations(table, column)
    if negative := int((seconds < 0).sum()):  # a worker's clock was reset; the answer is still good
        table.notes.append(f"Read {counted(negative, 'negative time')} as unknown.")
        seconds = np.where(seconds < 0, np.nan, seconds)
    return None if np.isnan(seconds).all() else seconds


def filled_codes(table: Table, column: int, what: str) -> tuple[np.ndarray, np.ndarray]:
    """As `filled_ids`, but as (codes, texts)."""
    return pd.factorize(filled_ids(table, column, what))


def filled_ids(table: Table, column: int, what: str) -> np.ndarray:
    ids = table.ids(column)
    table.refuse(ids == "", column, f"needs {what}. Fill it in, or remove the row.")
    return ids


def data_columns(table: Table, used: Sequence[int | None]) -> list[int]:
    """The named columns that are not in `used`. One without a name must be empty, or a leading index."""
    named = table.other_columns(used)
    start = min(at for at in [*named, *used, len(table.header)] if at is not None)
    for at in sorted(set(range(start, len(table.header))) - {*named, *used}):
        if (table.text(at) != "").any() and not _counts_rows(table, at):
            raise table.error("the column has no name. Name it, or remove it.", column=at)
    return named


def _counts_rows(table: Table, column: int) -> bool:
    return table.text(column).tolist() == list(map(str, range(len(table))))


def note_unused(table: Table, columns: Sequence[int], why: str = "") -> None:
    if columns:
        names = listed([table.header[column] for column in columns])
        table.notes.append(f"Did not use {counted(len(columns), 'column')}{why}: {names}.")


def plain_spelling(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def note_lookalikes(table: Table, names: Iterable[str], noun: str) -> bool:
    """Name the first two that differ only in letter case, a final period, or the kind of space or letter."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(plain_spelling(name), name)) != name:
            table.notes.append(
                f"Read {listed([other, name])} as two {noun}. If they are one, spell them alike."
            )
            return True
    return False


def without_repeats(table: Table, frame: pd.DataFrame) -> pd.DataFrame:
    """`frame` has a row for each of the table's; the result keeps their positions as its index."""
    repeated = frame.duplicated().to_numpy()
    table.note_left_out(repeated, "repeating an earlier one")
    return frame[~repeated]


def first_of_each(
    table: Table, ids: np.ndarray, values: np.ndarray, columns: list[int], noun: str = "item"
) -> np.ndarray:
    """A mask of each item's first row. A later one must have the same `values`, which come from `columns`."""
    codes = pd.factorize(ids)[0]
    first = np.unique(codes, return_index=True)[1][codes]
    repeated = first != np.arange(len(ids))
    for later, at in np.argwhere(values[repeated] != values[first[repeated]])[:1]:
        row, texts = np.flatnonzero(repeated)[later], table.text(columns[at])
        problem = (
            f"{noun} {quoted(str(ids[row]))} has {quoted(texts[row])} here but {quoted(texts[first[row]])} "
            f"in row {table.rows[first[row]]}. Keep one of the rows."
        )
        raise table.error(problem, int(row), columns[at])
    table.note_left_out(repeated, "repeating an earlier one")
    return ~repeated
