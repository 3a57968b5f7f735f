"""What users say about their groups: a few examples each, with perception vectors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.words import count_terms

MEMBERSHIP = ["user", "group", "item"]
"""The columns of seeds, truths and results."""


@dataclass(frozen=True, eq=False, repr=False)
class Seeds:
    """A table with the columns `[user,]group,item` and either `words` or numeric perception features.

    A row without words, or with NaN throughout, has no perception vector. `user` is "" where none is named.

    >>> Seeds(pd.DataFrame({"group": ["a", "b"], "item": [1, 2], "words": ["loud drums", ""]})).vectors
    array([[ 1.,  1.],
           [nan, nan]])
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        table = self.table.reset_index(drop=True)
        if missing := {"group", "item"} - set(table):
            raise InputError(f"Seeds need a column {missing.pop()!r}.")
        if not len(table):
            raise InputError("There are no seeds. Give at least one example item for each group.")
        if "user" not in table:
            table["user"] = ""
        for name in [*MEMBERSHIP, *({"words"} & set(table))]:
            table[name] = table[name].astype(object).where(table[name].notna(), "").astype(str)
        if (blank := (table[["group", "item"]] == "").any(axis=1)).any():
            raise InputError(f"Seed {blank.argmax() + 1} has no group or no item.")
        object.__setattr__(self, "table", table[[*MEMBERSHIP, *table.columns.drop(MEMBERSHIP)]])

    @property
    def users(self) -> list[str]:
        return list(self.table["user"].unique())

    @property
    def groups(self) -> pd.DataFrame:
        """`user,group`, one row a group, in order of appearance."""
        return self.table[["user", "group"]].drop_duplicates().reset_index(drop=True)

    @property
    def group_of_row(self) -> np.ndarray:
        """Each seed's position in `groups`."""
        return self.table.groupby(["user", "group"], sort=False).ngroup().to_numpy()

    @property
    def vectors(self) -> np.ndarray:
        """(seeds, b) perception vectors, with a row of NaN where there is none. b may be 0."""
        return self._perception[0]

    @property
    def vector_names(self) -> tuple[str, ...]:
        return self._perception[1]

    def take(self, rows: np.ndarray | pd.Series) -> "Seeds":
        return replace(self, table=self.table[np.asarray(rows)])

    def of_user(self, user: str) -> "Seeds":
        return self.take(self.table["user"] == user)

    def numbered(self) -> "Seeds":
        """The same seeds with a meaningless word for each group in place of its perception vector."""
        return Seeds(self.table[MEMBERSHIP].assign(words=[f"#{group}" for group in self.group_of_row]))

    @cached_property
    def _perception(self) -> tuple[np.ndarray, tuple[str, ...]]:
        if "words" in self.table:
            counts, _, names = count_terms(self.table["words"].tolist(), short=True)
            vectors = (counts > 0).toarray().astype(float)
            vectors[~vectors.any(axis=1)] = np.nan
            return vectors, names
        columns = self.table.drop(columns=MEMBERSHIP)
        try:
            vectors = columns.to_numpy(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                "Perception vectors are a column called 'words', or columns of numbers."
            ) from error
        if np.isinf(vectors).any():
            raise InputError("Perception vectors must be finite.")
        given = ~np.isnan(vectors).all(axis=1, keepdims=True)
        return np.where(given, np.nan_to_num(vectors), np.nan), tuple(map(str, columns))

    def __repr__(self) -> str:
        groups, users = counted(len(self.groups), "group"), counted(len(self.users), "user")
        return f"<Seeds: {len(self.table):,} in {groups} of {users}>"

    def _repr_html_(self) -> str:
        return self.table.to_html(max_rows=12, index=False)
