"""A table of text cells that remembers where each came from."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.cells import SPREADSHEET_ERRORS, cell_text, listed, quoted, unguarded
from explorer.data.header import name_key
from explorer.files.decimals import EITHER_MARK, TypedNumber, decimal_marks, parse_numbers, readings

_FAILED = "is a spreadsheet's error. Correct its formula, or empty the cell."
MAX_CELLS = 120_000_000
"""More than a full file can hold. Short rows are padded, so a small file could otherwise fill the memory."""


@dataclass(frozen=True, eq=False)
class Table:
    """What `read_table` returns. A column is a position in `header`, and a row a position in `rows`.

    Attributes
    ----------
    name : the file's name, for messages.
    header : the column names as written; "" for a column without one, such as a pandas index.
    cells : the raw values, in columns 0, 1, …; read them with `text`, `ids` or `numbers`.
    rows : each row's number as a spreadsheet shows it (for JSON and DataFrames, counted from 1).
    header_row : the header's number; 0 if the names did not come from a row.
    separator : "" unless the file was delimited text.
    notes : sentences on what was left out or assumed; readers add their own.
    later_headers : the numbers of rows that repeated the header, where files were joined.
    unit : what a row is called when some are left out.
    decimal_marks : those that the numbers in delimited text prove.
    """

    name: str
    header: tuple[str, ...]
    cells: pd.DataFrame = field(repr=False)
    rows: np.ndarray = field(repr=False)
    header_row: int = 0
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    later_headers: tuple[int, ...] = ()
    unit: str = "row"
    decimal_marks: Collection[str] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, name: str, synonyms: Collection[str] = ()) -> int | None:
        """The column called `name`, or failing that one of its synonyms; two candidates are an error."""
        for wanted in ({name_key(name)}, set(map(name_key, synonyms))):
            found = [at for at, own in enumerate(self.header) if own and name_key(own) in wanted]
            if any((self.text(other) != self.text(found[0])).any() for other in found[1:]):
                names = listed([self.header[at] for at in found])
                raise self.error(
                    f"columns {names} could each be {name!r}. Give that name to the one you mean, and no other."
                )
            if found:
                return found[0]
        return None

    def require(self, name: str, synonyms: Collection[str] = (), *, layout: str) -> int:
        """As `find`, but the column must exist. `layout` is the header to suggest."""
        if (column := self.find(name, synonyms)) is None:
            raise self.missing(name, layout)
        return column

    def missing(self, name: str, layout: str) -> InputError:
        place = f"row {self.header_row}" if self.header_row else "the header"
        return self.error(
            f"there is no column {name!r}; {place} has {listed(list(self.header), 8)}. "
            f"Start the table with the header {layout}."
        )

    def other_columns(self, used: Collection[int | None]) -> list[int]:
        """The named columns that are not in `used`; pandas calls a saved index "Unnamed: 0"."""
        return [
            at
            for at, name in enumerate(self.header)
            if at not in used and name and not name.startswith("Unnamed: ")
        ]

    def coded(self, column: int, rows: np.ndarray | slice | None = None) -> tuple[np.ndarray, np.ndarray]:
        """A column as (codes, texts), where `texts[codes]` is its cells and `texts` are distinct.

        A spreadsheet's error, such as #REF!, is refused. To look at a column that may not be used, give `rows`.
        """
        values = self.cells[column].to_numpy()[slice(None) if rows is None else rows]
        if values.dtype == object and pd.api.types.infer_dtype(values, skipna=False) != "string":
            values = np.array([cell_text(value) for value in values], dtype=object)  # True == 1 as a key
        # Objects are all strings by now, so pandas is spared its search for missing values.
        codes, distinct = pd.factorize(values, use_na_sentinel=values.dtype == object)
        texts = [cell_text(value) for value in distinct]
        if rows is None and not SPREADSHEET_ERRORS.isdisjoint(texts):
            failed = np.array([text in SPREADSHEET_ERRORS for text in texts])
            self.refuse(failed[codes], column, _FAILED)
        if self.separator:
            texts = [unguarded(text) for text in texts]
        merged, distinct = pd.factorize(np.array(texts, dtype=object))
        return merged[codes], distinct

    def text(self, column: int) -> np.ndarray:
        """A column as trimmed strings, whatever they say; an empty cell is ""."""
        codes, texts = self.coded(column, slice(None))
        return texts[codes]

    def ids(self, column: int) -> np.ndarray:
        """As `text`, but refuses errors such as #REF!, and the line breaks that a stray quote leaves."""
        codes, texts = self.coded(column)
        if self.separator:
            broken = np.array(["\n" in text and self.separator in text for text in texts], dtype=bool)
            self.refuse(broken[codes], column, 'runs over several lines. Look for a stray " in this row.')
        return texts[codes]

    def refuse_errors(self, columns: Iterable[int]) -> None:
        """For columns whose names are data too, once it is known that they are used."""
        for column in columns:
            if self.header[column] in SPREADSHEET_ERRORS:
                raise self.error(f"this name {_FAILED}", column=column)
            if self.cells[column].dtype == object:
                self.coded(column)

    def numbers(self, column: int) -> np.ndarray:
        """A column as finite floats, with NaN for blank, NA and the like."""
        cells = self.cells[column].infer_objects()
        if cells.dtype.kind in "fiu":
            values = cells.to_numpy(dtype=float, na_value=np.nan)
        else:
            codes, texts = self.coded(column)
            values = parse_numbers(texts, self._decimal_mark(column, codes, texts))[codes]
        self.refuse(np.isinf(values), column, "is not a finite number. Write one like 12.5, without a unit.")
        return values

    def _decimal_mark(self, column: int, codes: np.ndarray, texts: np.ndarray) -> str:
        """A number such as 1.234 follows the rest of its column, or else the rest of its file."""
        unclear = np.array([EITHER_MARK.fullmatch(text) is not None for text in texts], dtype=bool)
        if not unclear.any():
            return "."
        written = {text[-4] for text in texts[unclear]}
        proven = decimal_marks(texts) or set(self.decimal_marks)
        # A workbook's 1.234 may be a typed number, whatever the texts beside it say.
        if len(proven) == 1 and (self.separator or "." in proven or "." not in written):
            (mark,) = proven
        elif (written == {"."} and proven != {","}) or (
            written == {","} and not proven and self.separator == ";"
        ):
            (mark,) = written
        else:
            self.refuse(
                unclear[codes], column, "may hold a decimal or a thousands mark. Write it like 1234.5."
            )
        example = f"1{min(written)}234"
        note = f"Read numbers such as {example} as {readings(example)[mark]:g}."
        if self.separator or not self.header_row:
            doubtful = not proven and self.separator in (";", "\t")
        else:  # a workbook has text where it did not take what was typed for a number
            cells = self.cells[column][unclear[codes]]
            doubtful = not proven and any(
                isinstance(cell, str) and not isinstance(cell, TypedNumber) for cell in cells
            )
        if (written != {mark} or doubtful) and note not in self.notes:
            self.notes.append(note)
        return mark

    def error(self, problem: str, row: int | None = None, column: int | None = None) -> InputError:
        """An error to raise. `problem` says what is wrong and then what to do."""
        place = [self.name]
        if row is not None:
            place.append(f"row {self.rows[row]}")
        if column is not None:
            place.append(f"column {quoted(self.header[column]) if self.header[column] else column + 1}")
        return InputError(f"{', '.join(place)}: {problem}")

    def refuse(self, wrong: np.ndarray, column: int, problem: str) -> None:
        """Raise for the first row in the mask `wrong`, if any. `problem` follows the cell's text."""
        if wrong.any():
            row, others = int(np.argmax(wrong)), int(wrong.sum()) - 1
            cell = self.text(column)[row]
            more = f" The same goes for {counted(others, 'more row')}." if others else ""
            raise self.error(f"{quoted(cell) if cell else 'the empty cell'} {problem}{more}", row, column)

    def note_left_out(self, dropped: np.ndarray, why: str) -> None:
        """Count aloud the rows in the mask `dropped`, if any."""
        if count := int(np.count_nonzero(dropped)):
            numbers = pd.unique(self.rows[dropped])
            where = ", ".join(map(str, numbers[:5])) + (", …" if len(numbers) > 5 else "")
            noun = "row" if len(numbers) == 1 else "rows"
            self.notes.append(f"Left out {counted(count, self.unit)} {why} ({noun} {where}).")

    def take(self, rows: np.ndarray) -> "Table":
        """The rows in a mask. The list of notes is shared."""
        return self if rows.all() else replace(self, cells=self.cells[rows], rows=self.rows[rows])

    def without_header(self) -> "Table":
        """For a file whose first row turns out to be data."""
        cells = pd.concat([pd.DataFrame([self.header], dtype=object), self.cells], ignore_index=True)
        rows = np.append(self.header_row, self.rows)
        return replace(self, header=("",) * len(self.header), cells=cells, rows=rows, header_row=0)

    def rows_equal_to(self, texts: Collection[str]) -> np.ndarray:
        """A mask of the rows that hold exactly these texts. Quick, as most rows differ at once."""
        candidates = np.arange(len(self))
        for column, text in enumerate(texts):
            if not candidates.size:
                break
            codes, distinct = self.coded(column, candidates)
            candidates = candidates[(distinct == text)[codes]]
        mask = np.zeros(len(self), dtype=bool)
        mask[candidates] = True
        return mask


def check_cells(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows of {columns:,} columns; the limit is {MAX_CELLS:,} cells."
        )


def padded_cells(name: str, rows: Sequence[Sequence[object]], least_width: int = 0) -> pd.DataFrame:
    width = max([least_width, *map(len, rows)])
    check_cells(name, len(rows), width)
    return pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], None, range(width), object)


def table_below(name: str, first: list[list[str]], cells: pd.DataFrame, separator: str = "") -> Table:
    """`first` holds the rows down to the header, and `cells` those below it."""
    header = (*first[-1], *[""] * (cells.shape[1] - len(first[-1])))
    table = Table(name, header, cells, np.arange(len(cells)) + len(first) + 1, len(first), separator)
    if titles := [" ".join(filter(None, row)) for row in first[:-1] if any(row)]:
        table.notes.append(f"Left out {counted(len(titles), 'row')} above the header: {listed(titles, 2)}.")
    return table


def no_table(name: str) -> InputError:
    return InputError(f"{name} is empty, or does not start with a table. Put a header in its first row.")
