"""What users say about their groups: a few examples each, with perception vectors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.features import Features
from explorer.data.words import count_terms

MEMBERSHIP = ["user", "group", "item"]
"""The columns of seeds, truths and results."""


def with_text_columns(table: object, columns: list[str], what: str) -> pd.DataFrame:
    """A copy with `columns` first. They, `words` and `text` are text, "" where empty; only `user` may be absent."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"{what} must be a DataFrame, not {type(table).__name__}.")
    if table.columns.has_duplicates:
        raise InputError(f"{what} have two columns {table.columns[table.columns.duplicated()][0]!r}.")
    copy = table.reset_index(drop=True).assign(user=lambda rows: rows.get("user", ""))
    if missing := set(columns) - set(copy):
        raise InputError(f"{what} need a column {min(missing)!r}.")
    for name in [
        *columns,
        *({"words", "text"} & set(copy.select_dtypes(exclude="number")) | {"words"} & set(copy)),
    ]:
        copy[name] = copy[name].astype(object).where(copy[name].notna(), "").astype(str)
    return copy[[*columns, *copy.columns.drop(columns)]]


@dataclass(frozen=True, eq=False, repr=False)
class Seeds:
    """A few example items for each of a user's groups, and what the user says about them.

    Parameters
    ----------
    table : DataFrame
        The columns `[user,]group,item`, then either `words` or numeric perception features. A row without
        words, or with NaN throughout, has no perception vector. `user` is "" where none is named. Among
        texts, a row may have no item: it then describes its group by `words`, or by an example `text`.
    notes : tuple of str
        What the user should know about how the table was read.

    Examples
    --------
    >>> Seeds(pd.DataFrame({"group": ["a", "b"], "item": [1, 2], "words": ["loud drums", ""]})).vectors
    array([[ 1.,  1.],
           [nan, nan]])
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        table = self.table
        if isinstance(table, pd.DataFrame) and "item" not in table and {"words", "text"} & set(table):
            table = table.assign(item="")
        table = with_text_columns(table, MEMBERSHIP, "Seeds")
        if not len(table):
            raise InputError("There are no seeds. Give at least one example item for each group.")
        said = table.select_dtypes(exclude="number").filter(["item", "words", "text"])
        if (blank := (table["group"] == "") | (said == "").all(axis=1)).any():
            raise InputError(f"Seed {blank.argmax() + 1} has no group or no item.")
        if "text" in said and "words" not in table:
            table = table.assign(words="")
        object.__setattr__(self, "table", table)

    @property
    def users(self) -> list[str]:
        """The users, in order of appearance."""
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
    def overlap(self) -> bool:
        """Whether some user gave one item to two groups."""
        examples = self.table.loc[self.table["item"] != "", MEMBERSHIP].drop_duplicates()
        return bool(examples.duplicated(["user", "item"]).any())

    def mask(self, features: Features) -> np.ndarray:
        """The examples, as an (items, groups) mask."""
        mask, named = np.zeros((len(features), len(self.groups)), bool), (self.table["item"] != "").to_numpy()
        mask[features.positions(self.table["item"][named], "The seeds"), self.group_of_row[named]] = True
        return mask

    @property
    def vectors(self) -> np.ndarray:
        """(seeds, b) perception vectors, with a row of NaN where there is none. b may be 0."""
        return self._perception[0]

    @property
    def vector_names(self) -> tuple[str, ...]:
        """The word or column behind each column of `vectors`."""
        return self._perception[1]

    def take(self, rows: np.ndarray | pd.Series) -> "Seeds":
        """The seeds at a mask of the rows of `table`."""
        return replace(self, table=self.table[np.asarray(rows)])

    def of_user(self, user: str) -> "Seeds":
        """One user's seeds."""
        return self.take(self.table["user"] == user)

    def numbered(self) -> "Seeds":
        """Replace the perception vectors by group numbers, to see what the words add."""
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
