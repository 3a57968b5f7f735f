"""Columns that are mapped by their position, and tables without a header."""

from collections.abc import Mapping
from dataclasses import replace

from explorer.data.answer_synonyms import ITEM_ID_NAMES, ITEM_LABEL_NAMES, PERSON_NAMES
from explorer.data.cells import listed
from explorer.data.groupings import Spelling, meaning
from explorer.data.header import name_key
from explorer.files.answer_columns import UnknownColumns
from explorer.files.columns import is_number
from explorer.files.table import Table

_CORNERS = set(map(name_key, ["", "id", "name", *ITEM_LABEL_NAMES, *ITEM_ID_NAMES, *PERSON_NAMES]))
_COLUMNS_JUDGED, _ROWS_JUDGED = 30, 5000


def only_positions(mapping: Mapping[str, str]) -> bool:
    return bool(mapping) and all(map(str.isdecimal, mapping.values()))


def starts_with_data(table: Table) -> bool:
    """Whether the row that was taken for the header is like the rows below it."""
    first = table.header[:_COLUMNS_JUDGED]
    if not table.header_row or name_key(first[0]) in _CORNERS:
        return False
    below = [set(table.coded(at, slice(_ROWS_JUDGED))[1]) - {""} for at in range(len(first))]
    seen = set[str]().union(*below)
    if not is_number(first[0]) and first[0] not in seen and len(first) > 3 and _counts(first[1:]):
        return False  # people called 1, 2, 3 above their sorts
    for cell, texts in zip(first, below, strict=True):
        if (
            cell
            and not is_number(cell)
            and cell not in seen
            and len(texts) > 1
            and all(map(is_number, texts))
        ):
            return False
    alike = [cell in seen or is_number(cell) for cell in first if cell]
    is_answer = any(meaning(cell).spelling is Spelling.WORD for cell in first)
    return sum(alike) >= len(alike) / 2 or any(map(is_number, first)) or (is_answer and len(table) < 3)


def by_position(table: Table, mapping: Mapping[str, str]) -> tuple[Table, dict[str, str]]:
    """The table with a name for each column that is mapped by number, and the mapping with those names."""
    if _maps_names(table, mapping):
        return table, dict(mapping)
    width = len(table.header)
    if only_positions(mapping):
        numbers = {ours: int(theirs) for ours, theirs in mapping.items()}
        if starts_with_data(table):
            table = replace(table.without_header(), header=tuple(str(at + 1) for at in range(width)))
        elif table.header_row:
            table.notes.append(f"Read row {table.header_row} as the header: {listed(list(table.header), 4)}.")
    else:
        numbers = {ours: int(n) for ours, n in mapping.items() if n.isdecimal() and n not in table.header}
    header = list(table.header)
    for number in numbers.values():
        if not 1 <= number <= width:
            problem = f"there is no column {number} to map; its columns are numbered 1 to {width}."
            raise UnknownColumns(f"{table.name}: {problem}", table.header)
        if not header[number - 1] or header.count(header[number - 1]) > 1:
            header[number - 1] = f"column {number}"
    names = {ours: header[number - 1] for ours, number in numbers.items()}
    return replace(table, header=tuple(header)), {**mapping, **names}


def _maps_names(table: Table, mapping: Mapping[str, str]) -> bool:
    """Numbers can be names too: years, or the 0, 1, 2 that pandas gives to columns."""
    if not set(mapping.values()) <= set(table.header):
        return False
    if not only_positions(mapping) or not table.header_row:
        return True
    numbered = "answer" in mapping and _counts(tuple(filter(None, table.header)))
    return numbered or max(map(int, mapping.values())) > len(table.header)


def _counts(texts: tuple[str, ...]) -> bool:
    return any(texts == tuple(str(start + at) for at in range(len(texts))) for start in (0, 1))
