"""Sorts with a file for each person: `item,group`, or a column for each pile with its items below."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd

from explorer.core import counted, note_on
from explorer.data.answers import Answers
from explorer.files import sort_rows
from explorer.files.stated import Stated
from explorer.files.table import Table

LAYOUT = "one-sort"


def recognises(tables: Sequence[Table]) -> bool:
    """Each names its items and piles. Or else all hold mostly the same cells, each of them once."""
    found = [sort_rows.sort_columns(table, {}) for table in tables]
    if all(each.item is not None and each.group is not None and each.worker is None for each in found):
        return True
    items = [_in_columns(table)["item"] for table in tables]
    typical = np.median([len(own) for own in items])
    return all(own.is_unique for own in items) and typical > max(2, 0.75 * pd.concat(items).nunique())


def read(tables: Sequence[Table], stated: Stated) -> Answers:
    """People go by their files' names."""
    stems = [PurePath(table.name).stem for table in tables]
    people = (
        stems if len(set(stems)) == len(stems) else [f"{stem} ({at})" for at, stem in enumerate(stems, 1)]
    )
    joined = pd.concat(
        _placed(table, stated).assign(worker=who) for table, who in zip(tables, people, strict=True)
    )
    notes = [f"Read {counted(len(tables), 'file')} with one person's sort in each."]
    notes += [note_on(table.name, note) for table in tables for note in table.notes]
    name = tables[0].name + (" and the others" if tables[1:] else "")
    cells = pd.DataFrame(joined.to_numpy(object))
    return sort_rows.read(
        Table(name, tuple(joined.columns), cells, joined.index.to_numpy(), notes=notes), Stated()
    )


def _placed(table: Table, stated: Stated) -> pd.DataFrame:
    found = sort_rows.sort_columns(table, stated.columns)
    if found.item is None or found.group is None:
        table.refuse_errors(range(len(table.header)))
        return _in_columns(table)
    name = found.group if found.group_name is None else found.group_name
    columns = {"item": found.item, "group id": found.group, "group name": name}
    return pd.DataFrame({role: table.ids(at) for role, at in columns.items()}, table.rows)


def _in_columns(table: Table) -> pd.DataFrame:
    placed = pd.concat(
        pd.DataFrame({"item": table.text(at), "group id": str(at + 1), "group name": name}, table.rows)
        for at, name in enumerate(table.header)
    )
    return placed[placed["item"] != ""]
