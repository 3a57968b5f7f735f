"""The groups that a method found."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.seeds import Seeds, as_truth
from explorer.metrics import f_score


@dataclass(frozen=True, eq=False, repr=False)
class Grouping:
    """The groups that `perceive` found. An item may be in several.

    Parameters
    ----------
    items : tuple of str
        The items' ids.
    members : bool array of shape (items, groups)
        Whether an item is in a group. The columns are the rows of `groups`.
    seeds : Seeds
        The seeds that were given, or those made from constraints.
    method : str
        The method's name.
    notes : tuple of str
        What the user should know about this result.
    scores : array of shape (items, groups), optional
        How well an item fits a group, from the methods that tell (the default does). Higher is surer; they
        are not probabilities.
    """

    items: tuple[str, ...]
    members: np.ndarray
    seeds: Seeds
    method: str
    notes: tuple[str, ...] = ()
    scores: np.ndarray | None = None

    @property
    def groups(self) -> pd.DataFrame:
        """`user,group`, a row for each column of `members`."""
        return self.seeds.groups

    def to_frame(self) -> pd.DataFrame:
        """The groups as a table.

        Returns
        -------
        DataFrame
            `user,group,item`, a row for each membership.
        """
        groups, rows = np.nonzero(self.members.T)
        return self.groups.take(groups).assign(item=np.array(self.items, object)[rows]).reset_index(drop=True)

    def score(self, truth: pd.DataFrame, count_seeds: bool = False) -> pd.DataFrame:
        """Compare the groups with the true ones, by the paper's F-score.

        Parameters
        ----------
        truth : DataFrame
            `[user,]group,item`. A truth that names no user holds for all of them.
        count_seeds : bool
            Whether a user's seeds are scored too. That flatters, since they were given.

        Returns
        -------
        DataFrame
            `user,recall,precision,f`, a row for each user whom the truth covers.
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
    table = as_truth(truth)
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
