"""Which columns of a table hold the texts: by their name or shape, or else by asking."""

import re
from collections.abc import Sequence

import regex

from explorer.core import Undecided
from explorer.data.cells import listed, quoted
from explorer.files.columns import columns_called, first_cells, holds_text, is_remark
from explorer.files.table import Table

TEXT_NAMES = (
    "texts", "description", "caption", "content", "sentence", "document", "abstract", "body", "review",
)  # fmt: skip
ALL = "all"
ID_NAME = re.compile(r"(?i:index|key|.*[\W_]id)|.*[a-z]I[dD]")
_NUMBERING = re.compile(r"(?i)(?:\b|_)(?:key|number|no|nr|ref)\.?$|#$")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d|\d\d?\.?[-/ ][^\W\d]{3,9}\.?[-/ ]\d\d")
_FRACTION = re.compile(r".*\d[.,]\d")
# In a script without spaces, a word has about two characters.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\p{L}\S*")
_WORDS_A_SENTENCE, _A_FEW = 4, 5


def are_sentences(texts: Sequence[str]) -> bool:
    """Whether these are running text, unlike names, addresses, labels that recur, or a remark here and there."""
    distinct = {text for text in texts if text and not text[0].isdigit()}
    words = sum(len(_WORD.findall(text)) for text in distinct)
    return len(distinct) > len(texts) / 4 and words >= _WORDS_A_SENTENCE * len(distinct)


def is_id_name(name: str) -> bool:
    return bool(ID_NAME.fullmatch(name) or _NUMBERING.search(name))


def chosen_columns(table: Table, choice: str, every: list[int]) -> list[int]:
    """The columns that a user names, or numbers from 1, with + between them. "all" stands for `every`."""
    everything = list(range(len(table.header)))
    if found := [at for at in everything if table.header[at] == choice]:
        return found[:1]
    if choice == ALL and every:
        return every
    if "+" in choice:
        return [at for part in choice.split("+") for at in chosen_columns(table, part.strip(), [])]
    numbered = [at for at in everything if str(at + 1) == choice]
    if found := numbered or columns_called(table, everything, [choice]):
        return found[:1]
    raise table.error(f"there is no column {quoted(choice)}; the header has {listed(list(table.header), 8)}.")


def text_columns(table: Table, columns: list[int], names: list[int]) -> list[int]:
    """The column that holds the texts, or none if the numbers decide.

    `names` has the column that gives the ids for want of a column `item`, if that may as well hold the texts.
    """
    wordy = [at for at in columns if holds_text(table, at)]
    numeric = [at for at in columns if is_measure(table, at)]
    texts = [*names, *wordy]
    running = [at for at in texts if are_sentences(first_cells(table, at))]
    named = columns_called(table, wordy, ["text"]) or columns_called(table, wordy, TEXT_NAMES)
    if named:
        if len(named) == 1 and (not numeric or (running and not _are_measurements(table, numeric, texts))):
            return named
    elif not texts:
        return [] if numeric or columns[1:] else columns_called(table, columns, ["text", *TEXT_NAMES])
    elif columns == wordy == texts[-1:]:
        if not running or running[-1:] == wordy:
            return wordy
    elif _is_export(table, texts, running, numeric):
        return running
    elif _are_remarks(table, names, wordy, running, numeric):
        return []
    raise _which_column(table, texts, numeric)


def _is_export(table: Table, texts: list[int], running: list[int], numeric: list[int]) -> bool:
    """One column of sentences, and no numbers to group by, or dates, which no table of features has."""
    if len(running) != 1 or len(numeric) > len(texts):
        return False
    return not numeric or _any_cell(table, [*texts, *numeric], _DATE)


def _are_remarks(
    table: Table, names: list[int], wordy: list[int], running: list[int], numeric: list[int]
) -> bool:
    """Whether the texts are only names and remarks in a table of numbers."""
    titles = [at for at in names if re.search("(?i)name|title", table.header[at])]
    is_wide = len(numeric) > _A_FEW or _are_measurements(table, numeric, wordy)
    if len(numeric) < len(names + wordy) or not (running in ([], titles) or is_wide):
        return False
    # One column that only starts like numbers, as "3 kg" does, is better pointed out than asked about.
    return len(names + wordy) == 1 or all(is_remark(table, at) for at in wordy)


def is_measure(table: Table, column: int) -> bool:
    """Whether a column holds numbers that are not ids."""
    is_filled = any(first_cells(table, column))
    return is_filled and not holds_text(table, column) and not is_id_name(table.header[column])


def _are_measurements(table: Table, numeric: list[int], texts: list[int]) -> bool:
    return len(numeric) > max(len(texts), 1) and _any_cell(table, numeric, _FRACTION)


def _any_cell(table: Table, columns: list[int], start: re.Pattern[str]) -> bool:
    return any(start.match(text) for at in columns for text in first_cells(table, at))


def _which_column(table: Table, texts: list[int], numeric: list[int]) -> Undecided:
    """The question, with a button for each of the columns that have the most text."""
    choices: dict[str, dict[str, object]] = {}
    longest = sorted(texts, key=lambda at: -sum(map(len, set(first_cells(table, at)))))[:_A_FEW]
    for at in sorted(longest):
        name, first = table.header[at], next(filter(None, first_cells(table, at)))
        choice = name if name and table.header.count(name) == 1 else str(at + 1)
        choices[f"{choice}: {quoted(first)}"] = {"columns": {"text": choice}}
    if len(texts) > 1:
        choices[f"All {len(texts)} columns of text together"] = {"columns": {"text": ALL}}
    if numeric:
        names = listed([table.header[at] for at in numeric], 3)
        choices[f"The numbers in {names}"] = {"columns": {"numbers": ALL}}
    return Undecided(f"Which column of {table.name} should the groups follow?", choices)
