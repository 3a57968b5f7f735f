"""The columns of an answer file that the user maps to our names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from explorer.core import InputError
from explorer.data.answer_synonyms import ANSWER_COLUMNS, ITEM_SYNONYMS
from explorer.data.answers import ITEM_COLUMNS
from explorer.data.cells import listed, quoted
from explorer.data.header import known_names, name_key
from explorer.files.table import Table

ROWS_SHOWN = 4


class UnknownColumns(InputError):
    """The columns could not be recognised. Name them in the argument `columns` of `read_answers`.

    Parameters
    ----------
    message : str
    header : collection of str
        The file's column names. The attribute `header` holds those that are not blank.
    kind, *others : str
        What the table may hold, the likeliest first, as keys of `explorer.data.answer_roles.TABLE_KINDS`.

    Attributes
    ----------
    first_rows : DataFrame
        The table's opening. A column without a name goes by its number from 1.
    """

    def __init__(
        self, message: str, header: Collection[str] = (), kind: str = "groupings", *others: str
    ) -> None:
        super().__init__(message)
        self.header = tuple(name for name in header if name)
        self.kind, self.kinds = kind, (kind, *others)
        self.first_rows = pd.DataFrame()


def first_rows(table: Table) -> pd.DataFrame:
    columns = {}
    for at, name in enumerate(table.header):
        codes, texts = table.coded(at, slice(ROWS_SHOWN))
        columns[name if name and table.header.count(name) == 1 else at + 1] = texts[codes]
    return pd.DataFrame(columns)


class ColumnFinder:
    """Finds the column for one role after another, and gives each column out once."""

    def __init__(self, table: Table, mapping: Mapping[str, str]) -> None:
        self._mapped = {
            ours: table.header.index(mapped_name(table, theirs, table.header, table.header))
            for ours, theirs in mapping.items()
        }
        self._free: dict[str, int] = {}
        for at, name in enumerate(table.header):
            if name and at not in self._mapped.values():
                self._free.setdefault(name_key(name), at)

    def __call__(self, role: str, names: Sequence[str] = ()) -> int | None:
        """The column that the user mapped to `role`, or else the one with the earliest of `names`."""
        if role in self._mapped:
            return self._mapped[role]
        return next((self._free.pop(key) for key in map(name_key, names) if key in self._free), None)


def names_a_query(table: Table) -> bool:
    """Whether the header has two items and an answer, as a table with a row for each answer does."""
    known = known_names(ANSWER_COLUMNS)
    roles = {known.get(name_key(name)) for name in table.header}
    return "answer" in roles and "item_a" in roles


def names_a_pair(table: Table, mapping: Mapping[str, str]) -> bool:
    """Whether the header or the user names two of the first item, the second and the answer."""
    known = known_names(ANSWER_COLUMNS)
    roles = {*mapping, *(known.get(name_key(name)) for name in table.header)}
    return len(roles & {"item_a", "item_b", "answer"}) > 1


def checked_mapping(columns: Mapping[str, str] | None, others: Collection[str]) -> dict[str, str]:
    """The mapping without its blank entries. `others` are the names that other layouts let the user map."""
    mapping = {ours: str(theirs) for ours, theirs in (columns or {}).items() if theirs not in (None, "")}
    for ours, theirs in mapping.items():
        if ours not in (*ITEM_COLUMNS, "answer", "worker", "seconds", *others):
            names = ", ".join(dict.fromkeys(["item_a, item_b, item_c…", *others, "answer", "worker"]))
            raise InputError(f"Cannot map {ours!r}. Map {names} or seconds.")
        if len(both := [name for name in mapping if mapping[name] == theirs]) > 1:
            raise InputError(f"Column {quoted(theirs)} is mapped to {' and '.join(both)}. Choose one.")
    return mapping


def mapped_name(table: Table, name: str, names: Collection[str], header: Collection[str]) -> str:
    """The file's own spelling of a name that the user gave."""
    found = [name] if name in names else [own for own in names if own and name_key(own) == name_key(name)]
    if len(found) != 1:
        problem = f"there is no column {quoted(name)} to map; it has {listed(list(header), 8)}."
        raise UnknownColumns(f"{table.name}: {problem}", header)
    return found[0]


def with_mapped_header(table: Table, columns: Mapping[str, str]) -> Table:
    """Mapped columns get our names, and those that would compete with them are set aside."""
    ours = {mapped_name(table, theirs, table.header, table.header): name for name, theirs in columns.items()}
    known, items_given = known_names(ANSWER_COLUMNS), {"item_a", "item_b"} <= columns.keys()

    def competes(name: str) -> bool:
        standard = known.get(name_key(name))
        guessed = standard in ITEM_SYNONYMS and name_key(name) != name_key(standard or "")
        return standard in columns or (items_given and guessed)

    header = [ours.get(name, f"{name} (not mapped)" if competes(name) else name) for name in table.header]
    return replace(table, header=tuple(header))
