"""What is known about the people who answered: a row for each id, and a column of text for each fact."""

from collections.abc import Iterable

import pandas as pd

from explorer.core import InputError


def checked_people(people: object) -> pd.DataFrame | None:
    """A copy with text in every cell, "" where unknown. None if nothing is known."""
    if people is None:
        return None
    if not isinstance(people, pd.DataFrame):
        raise InputError("people must be a DataFrame with the workers' ids as its index.")
    table = people.convert_dtypes().astype("string").fillna("").astype(object)
    table.index = pd.Index(list(map(str, people.index)), dtype=object, name="person")
    table.columns = pd.Index(list(map(str, people.columns)), dtype=object)
    for names, what in ((table.index, "rows for"), (table.columns, "columns called")):
        if names.has_duplicates:
            raise InputError(f"The table of people has two {what} {names[names.duplicated()][0]!r}.")
    return None if table.empty else table


def combined(tables: Iterable[pd.DataFrame | None]) -> pd.DataFrame | None:
    """All rows and columns. Where two tables fill one cell, the later counts."""
    filled = [table.where(table != "") for table in tables if table is not None]
    return checked_people(pd.concat(filled).groupby(level=0, sort=False).last()) if filled else None


def beside(table: pd.DataFrame, people: pd.DataFrame, taken: Iterable[str] = ()) -> pd.DataFrame:
    """Both tables' columns, row by row. A fact whose name is in use, or `taken`, is marked as the person's."""
    names = {name: f"{name} (person)" for name in [*table.columns, *taken]}
    return pd.concat([table, people.rename(columns=names).set_axis(table.index)], axis=1)
