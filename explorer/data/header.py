"""Which row is the header, and what its names mean."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

Columns = Mapping[str, Collection[str]]
"""The standard name of each column that a reader knows, with its synonyms."""

ROWS_SEARCHED = 60
_MOST_TITLES_ABOVE_ONE_NAME = 5


class Header(NamedTuple):
    position: int
    known: int
    """How many of the reader's columns it names."""


def name_key(name: str) -> str:
    """`Worker ID`, `worker_id` and `WorkerId` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def known_names(columns: Columns) -> dict[str, str]:
    return {name_key(name): standard for standard, others in columns.items() for name in (*others, standard)}


def find_header(rows: Sequence[Sequence[str]], columns: Columns) -> Header | None:
    """The header among a file's first rows, or None if they are all blank."""
    filled = {position: row for position, row in enumerate(rows) if any(row)}
    if not filled:
        return None
    names = known_names(columns)
    known = {at: len({names.get(name_key(cell)) for cell in row} - {None}) for at, row in filled.items()}
    widths = {at: max(i for i, cell in enumerate(row) if cell) + 1 for at, row in filled.items()}
    # Below a full row of unknown names, "same" or "a,b,1" is data, though its cells could name columns.
    first = next(iter(filled))
    if widths[first] >= 3 and all(filled[first][: widths[first]]) and len(set(widths.values())) == 1:
        for at, row in filled.items():
            if at != first and (known[at] == 1 or any(cell.isdigit() for cell in row)):
                known[at] = 0
    best = max(known, key=lambda at: min(known[at], 3))
    if known[best] >= 2:
        return Header(best, known[best])
    if named := [at for at in list(filled)[: _MOST_TITLES_ABOVE_ONE_NAME + 1] if known[at]]:
        return Header(max(named, key=widths.__getitem__), 1)
    widest = max(widths.values())
    return Header(next(at for at in filled if widths[at] == widest or not _is_title(filled[at])), 0)


def _is_title(row: Sequence[str]) -> bool:
    return not any(row[2:]) and re.search(r"[^\W\d]{4}", " ".join(row)) is not None
