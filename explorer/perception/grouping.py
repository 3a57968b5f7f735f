"""The groups that a method found."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.metrics import f_score


@dataclass(frozen=True, eq=False, repr=False)
class Grouping:
    """`members[i, g]` says whether item i is in row g of `groups`. An item may be in several groups."""

    items: tuple[str, ...]
    members: np.ndarray
    seeds: Seeds
    method: str
    notes: tuple[str, ...] = ()

    @property
    def groups(self) -> pd.DataFrame:
        return self.seeds.groups

    def to_frame(self) -> pd.DataFrame:
        """`user,group,item`, a row for each membership."""
        groups, rows = np.nonzero(self.members.T)
        return self.groups.iloc[groups].assign(item=np.array(self.items, object)[rows]).reset_index(drop=True)

    def score(self, truth: pd.DataFrame, count_seeds: bool = False) -> pd.DataFrame:
        """`user,recall,precision,f` for each user whom the truth (`[user,]group,item`) covers.

        A user's seeds are left out unless `count_seeds`. A truth that names no user holds for all of them.
        """
        masks = truth_masks(truth, self.items, self.seeds.users)
        owners, table, items = self.groups["user"].to_numpy(), self.seeds.table, pd.Index(self.items)
        rows = []
        for user, mask in masks.items():
            kept = count_seeds | ~items.isin(table["item"][table["user"] == user])
            rows.append((user, *f_score(mask.to_numpy()[kept], self.members[:, owners == user][kept])))
        return pd.DataFrame(rows, columns=["user", "recall", "precision", "f"])

    def __repr__(self) -> str:
        groups, users = counted(self.members.shape[1], "group"), counted(len(self.seeds.users), "user")
        return f"<Grouping by {self.method}: {counted(len(self.items), 'item')} in {groups} of {users}>"

    def _repr_html_(self) -> str:
        sizes = self.groups.assign(seeds=np.bincount(self.seeds.group_of_row), items=self.members.sum(axis=0))
        return sizes.to_html(max_rows=12, index=False)


def truth_masks(truth: pd.DataFrame, items: tuple[str, ...], users: list[str]) -> dict[str, pd.DataFrame]:
    """An items × true groups mask for each of these users whom the truth covers."""
    if missing := {"group", "item"} - set(truth):
        raise InputError(f"The truth needs a column {missing.pop()!r}.")
    table = truth.reindex(columns=MEMBERSHIP).astype(object)
    table = table.where(table.notna(), "").astype(str)
    named = list(table["user"].unique())
    if len(named) == 1 and (named == [""] or users == [""]):
        parts = dict.fromkeys(users, table)
    else:
        by_user = dict(list(table[table["user"].isin(users)].groupby("user")))
        parts = {user: by_user[user] for user in users if user in by_user}
    if not parts:
        raise InputError(f"The truth has no groups for the seeds' users, such as {users[0]!r}.")
    index, masks = pd.Index(items), {}
    for user, part in parts.items():
        rows = index.get_indexer(pd.Index(part["item"]))
        if (rows < 0).any():
            raise InputError(
                f"The truth names item {part['item'].iloc[rows.argmin()]!r}, which has no features."
            )
        columns, names = pd.factorize(part["group"])
        mask = np.zeros((len(items), len(names)), bool)
        mask[rows, columns] = True
        masks[user] = pd.DataFrame(mask, columns=names)
    return masks
