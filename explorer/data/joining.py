"""A result's columns beside the user's own."""

from typing import Any

import pandas as pd

from explorer.core import InputError
from explorer.data.cells import cell_text, listed

INDEX, POSITION = "index", "position"


def joined(own: pd.DataFrame | pd.Series, found: pd.DataFrame, on: str | None) -> pd.DataFrame:
    """`own` as it is, and then the columns of `found`, which is indexed by item."""
    if not isinstance(own, pd.DataFrame | pd.Series):
        raise InputError(
            f"A result can be joined to a DataFrame or a Series, not to this {type(own).__name__}."
        )
    table = own.to_frame() if isinstance(own, pd.Series) else own
    added = found.reindex(_ids(table, found.index, on)).set_axis(table.index)
    # The user's own column "group" may well be the truth.
    added.columns = [f"found_{name}" if name in table else name for name in added.columns]
    return pd.concat([table, added], axis=1)


def _ids(table: pd.DataFrame, items: pd.Index, on: str | None) -> list[str]:
    keys: dict[Any, Any] = {INDEX: table.index, POSITION: range(len(table))} | dict(table.items())
    if on is not None and on not in keys:
        raise InputError(f"There is no column {on!r} to join on. Name one, or {INDEX!r} or {POSITION!r}.")
    names = [on] if on is not None else ["item"] if "item" in table else list(keys)
    ids = {name: tuple(map(cell_text, keys[name])) for name in names}
    known = {name: int(items.isin(own).sum()) for name, own in ids.items()}
    if not (most := max(known.values())):
        raise InputError(f"The table has none of the items, such as {listed(list(items), 3)}.")
    best = {own: name for name, own in reversed(ids.items()) if known[name] == most}
    if len(best) > 1:
        ways = " or ".join(f"on={name!r}" for name in best.values())
        raise InputError(f"The table's rows fit the items in more than one way. Say which, with {ways}.")
    return list(next(iter(best)))
