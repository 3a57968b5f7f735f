"""Pairs whose two ids are from two tables: Splink's and Magellan's, and `left_id,right_id`."""

import numpy as np

from explorer.core import Undecided
from explorer.data.answer_synonyms import MAGELLAN_IDS, SIDED_IDS
from explorer.data.cells import listed, quoted
from explorer.data.header import name_key
from explorer.data.two_tables import SIDES, record_ids
from explorer.files.columns import filled_ids
from explorer.files.table import Table

_PREFIXES = tuple(f"{side}:" for side in SIDES)


def source_columns(table: Table) -> list[int]:
    return [at for end in "lr" if (at := table.find(f"source_dataset_{end}")) is not None]


def named_tables(table: Table) -> np.ndarray | None:
    """The (rows, 2) tables that Splink's source columns name, if there are several."""
    if len(columns := source_columns(table)) < 2:
        return None
    names = np.column_stack([filled_ids(table, column, "a table's name") for column in columns])
    for column, texts in zip(columns, names.T, strict=True):
        table.refuse(
            np.array([":" in text for text in texts]), column, "cannot name a table. Take out the colon."
        )
    return names if len(set(names.ravel())) > 1 else None


def with_tables(table: Table, ids: np.ndarray, first_name: str, tables: int | None) -> np.ndarray:
    """The (rows, 2) ids, as `table:id` if they are from two tables. `first_name` is the file's for its first column."""
    if tables == 1 or not len(ids):
        return ids
    if (names := named_tables(table)) is None:
        # A later batch has the ids as we wrote them.
        if not (tables or _are_two(table, ids, first_name)) or ids[0, 0].startswith(_PREFIXES):
            return ids
        names = np.array(SIDES, object)
    found = listed(list(dict.fromkeys(names.ravel())))
    table.notes.append(f"Read the records as from the tables {found}, so each is called table:id.")
    return record_ids(names, ids)


def _are_two(table: Table, ids: np.ndarray, first_name: str) -> bool:
    if name_key(first_name) == name_key(MAGELLAN_IDS[0]):
        return True
    if name_key(first_name) in map(name_key, SIDED_IDS) and (both := set(ids[:, 0]) & set(ids[:, 1]) - {""}):
        raise Undecided(
            f"{table.name}: some ids, such as {quoted(min(both))}, are both on the left and on the right. "
            "Is that one record, or a record in each of two tables?",
            {"One table": {"tables": 1}, "Two tables": {"tables": 2}},
        )
    return False
