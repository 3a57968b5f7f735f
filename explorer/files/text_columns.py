"""Among the many columns of an export, the one with the texts and the one with the ids, whatever their names."""

import re
from collections.abc import Sequence

import pandas as pd
import regex

from explorer.data.cells import listed, quoted
from explorer.files.columns import holds_text, is_number, note_unused
from explorer.files.items import ITEM_SYNONYMS
from explorer.files.table import Table

TEXT_NAMES = (
    "texts",
    "description",
    "caption",
    "content",
    "sentence",
    "document",
    "abstract",
    "body",
    "review",
)
ID_NAME = re.compile(r"(?i:index|key|.*[\W_]id)|.*[a-z]I[dD]")
_NUMBERING = re.compile(r"(?i)(?:\b|_)(?:key|number|no|nr|ref)\.?$|#$")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d|\d\d?\.?[-/ ][^\W\d]{3,9}\.?[-/ ]\d\d")
# In a script without spaces, a word has about two characters.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\p{L}\S*")
_WORDS_A_SENTENCE, _ROWS_JUDGED = 4, 200


def are_sentences(texts: Sequence[str]) -> bool:
    """Whether these are running text, unlike names, labels that recur, or a remark here and there."""
    distinct = set(texts) - {""}
    words = sum(len(_WORD.findall(text)) for text in distinct)
    return len(distinct) > len(texts) / 4 and words >= _WORDS_A_SENTENCE * len(distinct)


def first_cells(table: Table, column: int) -> list[str]:
    codes, texts = table.coded(column, slice(_ROWS_JUDGED))
    return list(texts[codes])


def sentence_column(table: Table, columns: list[int], ids: int | None) -> int | None:
    """The column of running text, if it is called so, or if the table cannot be meant otherwise.

    `ids` is the column that gives the ids if the table is one of numbers.
    """
    longest = _longest_sentences(table, columns)
    if longest is None:
        return None
    named, wordy = table.find("text", TEXT_NAMES), [at for at in columns if holds_text(table, at)]
    numeric = [at for at in columns if at not in wordy]
    if len(numeric) > len(wordy) and (named not in wordy or _have_fractions(table, numeric)):
        return None
    if named in wordy:
        return named
    others = [at for at in columns if at != ids]
    if longest == ids and len(others) == 1:
        return None
    has_measures = any(at in numeric and not _is_serial(table, at) for at in others)
    return None if has_measures and not any(_holds_dates(table, at) for at in others) else longest


def sentences_advice(table: Table, used: list[int]) -> list[str]:
    """For a table that is read without its running text: how to choose that instead."""
    column = _longest_sentences(table, table.other_columns([table.find("item", ITEM_SYNONYMS), *used]))
    if column is None or column == table.find("text", TEXT_NAMES):
        return []
    return [f"To group by the texts in {quoted(table.header[column])} instead, call that column 'text'."]


def _longest_sentences(table: Table, columns: list[int]) -> int | None:
    cells = {at: first_cells(table, at) for at in columns if holds_text(table, at)}
    running = [at for at in cells if are_sentences(cells[at])]
    return max(running, key=lambda at: sum(map(len, cells[at])), default=None)


def _is_serial(table: Table, column: int) -> bool:
    return _is_id_name(table.header[column]) and pd.Index(table.text(column)).is_unique


def _is_id_name(name: str) -> bool:
    return bool(ID_NAME.fullmatch(name) or _NUMBERING.search(name))


def _holds_dates(table: Table, column: int) -> bool:
    return any(map(_DATE.match, first_cells(table, column)))


def _have_fractions(table: Table, columns: list[int]) -> bool:
    return any(re.search(r"\d[.,]\d", text) for at in columns for text in first_cells(table, at))


def id_column(table: Table, text: int, first_choice: int | None) -> int | None:
    """A column that gives each text an id of its own."""
    named = [at for at, name in enumerate(table.header) if _is_id_name(name)]
    for at in dict.fromkeys([first_choice, 0, *named]):
        if at is not None and at != text:
            ids = pd.DataFrame({"id": table.text(at), "text": table.text(text)}).drop_duplicates()["id"]
            if ids.is_unique and all(ids):
                return at
    return None


def short_text_column(table: Table, columns: list[int]) -> int | None:
    """Texts of a word or two count only if their column is called so, or is the only one."""
    wordy = [column for column in columns if holds_text(table, column)]
    text = table.find("text", TEXT_NAMES) if wordy or len(columns) == 1 else None
    if columns == [text] and not any(map(is_number, table.text(columns[0]))):
        return text
    if text not in wordy:
        if len(columns) == len(wordy) > 1:
            names = listed([table.header[column] for column in wordy])
            raise table.error(
                f"there are no numbers, and text in {names}. Call the column to group by 'text'."
            )
        return columns[0] if len(columns) == len(wordy) == 1 else None
    note_unused(table, [column for column in wordy if column != text])
    if numeric := [table.header[column] for column in columns if column not in wordy]:
        raise table.error(
            f"there are both texts ({quoted(table.header[text])}) and numbers ({listed(numeric)}). "
            "Keep the kind that should decide the groups, and remove the other."
        )
    return text
