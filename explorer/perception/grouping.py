"""The groups that a method found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import InputError, Progress, counted, from_above, no_progress
from explorer.data.features import Features
from explorer.data.joining import joined
from explorer.data.pictures import rows_of
from explorer.data.seeds import Seeds
from explorer.inputs import TruthLike, as_groups
from explorer.metrics import f_score
from explorer.topics.placing import Placement, place
from explorer.topics.topics import Topics
from explorer.topics.trust import Trust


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
    confidence : array of shape (items, groups), optional
        From the default method, the chance that a group is an item's best, provided that one of them fits it.
        With `leave_out` and one user, what is missing from 1 is the chance of another topic.
    unlike, far : bool arrays of shape (items, groups), optional
        Marked under all of a user's groups: the items that were left out of them, and of those the ones that are
        far from every group.
    texts : tuple of str
        The items' texts, if they have any.
    features : Features, optional
        Those that were grouped.
    """

    items: tuple[str, ...]
    members: np.ndarray
    seeds: Seeds
    method: str
    notes: tuple[str, ...] = ()
    scores: np.ndarray | None = None
    confidence: np.ndarray | None = None
    unlike: np.ndarray | None = None
    far: np.ndarray | None = None
    texts: tuple[str, ...] = ()
    features: Features | None = None

    @property
    def names(self) -> dict[int, str]:
        """Each group's name, by its column of `members`."""
        return dict(enumerate(self.groups["group"]))

    @property
    def labels(self) -> np.ndarray:
        """Each item's best group among the first user's, as a key of `names`; -1 if it is in none."""
        return self.labels_of(None)

    def labels_of(self, user: str | None) -> np.ndarray:
        """As `labels`, counted among this user's groups."""
        columns = self.columns_of(user)
        members = self.members[:, columns]
        fit = next(each for each in (self.confidence, self.scores, self.members) if each is not None)
        best = np.where(members, np.nan_to_num(fit[:, columns].astype(float)), -np.inf).argmax(axis=1)
        return np.where(members.any(axis=1), best, -1)

    @property
    def groups(self) -> pd.DataFrame:
        """`user,group`, a row for each column of `members`."""
        return self.seeds.groups

    @cached_property
    def seeded(self) -> np.ndarray:
        """(items, groups): whether the user gave the item as an example."""
        rows = rows_of(self.seeds.table["item"].tolist(), self.items)
        mask = np.zeros(self.members.shape, bool)
        mask[rows[rows >= 0], self.seeds.group_of_row[rows >= 0]] = True
        return mask

    def columns_of(self, user: str | None = None) -> np.ndarray:
        """A user's columns of `members`; by default the first user's."""
        if user is not None and user not in self.seeds.users:
            raise InputError(f"User {user!r} gave no seeds. The first who did is {self.seeds.users[0]!r}.")
        return np.flatnonzero(self.groups["user"] == (self.seeds.users[0] if user is None else user))

    def to_frame(self, confidence: bool = False, text: bool = False) -> pd.DataFrame:
        """The groups as a table.

        Parameters
        ----------
        confidence : bool
            Add each membership's `confidence`, and a row with an empty group for each item that is in none.
        text : bool
            Add the item's `text`.

        Returns
        -------
        DataFrame
            `user,group,item`, a row for each membership.
        """
        groups, rows = np.nonzero(self.members.T)
        table = self.groups.take(groups).assign(item=rows)
        if confidence:
            known = (
                np.nan if self.confidence is None else self.confidence[rows, groups].astype(float).round(4)
            )
            parts = [table.assign(confidence=known)]
            for user in self.seeds.users:
                if (outside := np.flatnonzero(~self.members[:, self.columns_of(user)].any(axis=1))).size:
                    parts.append(pd.DataFrame({"user": user, "group": "", "item": outside}))
            table = pd.concat(parts)
        rows = table["item"].to_numpy()
        if text:
            table["text"] = np.array(self.texts, object)[rows] if self.texts else ""
        return table.assign(item=np.array(self.items, object)[rows]).reset_index(drop=True)

    def join(
        self, table: pd.DataFrame | pd.Series, on: str | None = None, user: str | None = None
    ) -> pd.DataFrame:
        """Put the groups beside your own columns.

        Parameters
        ----------
        table : DataFrame or Series
            A row for each item.
        on : str, optional
            The column with the items' ids, or "index" or "position". Needed only if several fit.
        user : str, optional
            Whose groups; by default the first user's.

        Returns
        -------
        DataFrame
            Every row of `table`, in its order, and then `group`, which is the best or empty, and its `confidence`.
            Where groups overlap, `groups` lists them all.
        """
        columns, labels = self.columns_of(user), self.labels_of(user)
        names, members = self.groups["group"].to_numpy(object)[columns], self.members[:, columns]
        found = pd.DataFrame({"group": np.append(names, "")[labels]}, index=list(self.items))
        if self.confidence is not None:
            own = self.confidence[np.arange(len(labels)), columns[labels]].astype(float).round(4)
            found["confidence"] = np.where(labels < 0, np.nan, own)
        if (members.sum(axis=1) > 1).any():
            found["groups"] = ["; ".join(names[inside]) for inside in members]
        return joined(table, found, on)

    def plot(self, user: str | None = None) -> Any:
        """Draw the items on a map, in the colours of their best groups.

        Parameters
        ----------
        user : str, optional
            Whose groups; by default the first user's.

        Returns
        -------
        holoviews.Points
        """
        return from_above("plots.results:grouping_plot")(self, user)

    def predict(self, features: Any, user: str | None = None) -> np.ndarray:
        """Place new items. The old ones stay where they are.

        Parameters
        ----------
        features : as for `perceive`
            The new items. Texts and pictures get the same encoder.
        user : str, optional
            Whose groups; by default the first user's.

        Returns
        -------
        array of int
            Each item's best group, as in `labels`, or -1 if it fits none.
        """
        return self.placement(features, user).labels

    def place(self, features: Any, user: str | None = None, progress: Progress = no_progress) -> pd.DataFrame:
        """As `predict`, but as a table.

        Parameters
        ----------
        features, user : as for `predict`
        progress : callable
            Called with the share done and a message.

        Returns
        -------
        DataFrame
            `item,group,confidence[,text]`, with an empty group for an item that fits none.
        """
        names = self.groups["group"].to_numpy()[self.columns_of(user)]
        return self.placement(features, user, progress).to_frame(list(names), "group", "")

    def placement(self, new: Any, user: str | None = None, progress: Progress = no_progress) -> Placement:
        assert self.features is not None
        columns, labels = self.columns_of(user), self.labels_of(user)
        beliefs: np.ndarray = self.members[:, columns].astype(np.float32)
        if self.confidence is not None and len(columns) > 1:
            beliefs = np.nan_to_num(self.confidence[:, columns]) * (labels >= 0)[:, None]
        if (outside := labels < 0).any():  # their own topics are the groups' rivals
            topics = Topics.of(self.features)
            rest = np.where(outside, topics.cut(topics.best), -1)
            beliefs = np.column_stack([beliefs, rest[:, None] == np.unique(rest[outside])])
        beliefs = beliefs / np.maximum(beliefs.sum(axis=1, keepdims=True), 1)
        return place(self.features, beliefs.T.astype(np.float32), len(columns), Trust(), new, progress)

    def next_items(self, count: int = 10, user: str | None = None) -> list[str]:
        """Choose the items whose answer would help most.

        Parameters
        ----------
        count : int
            The most items to return.
        user : str, optional
            Whom to ask; by default the first user.

        Returns
        -------
        list of str
        """
        return from_above("perception:next_items")(self.features, self, count, user)

    def score(self, truth: TruthLike, count_seeds: bool = False, all_items: bool = False) -> pd.DataFrame:
        """Compare the groups with the true ones, by the paper's F-score.

        Parameters
        ----------
        truth : DataFrame, file, Series, dict or array
            `[user,]group,item`, or a label for each item. A truth that names no user holds for all of them.
        count_seeds : bool
            Whether a user's seeds are scored too. That flatters, since they were given.
        all_items : bool
            Whether a member that is in no true group counts as wrong. The paper skips it.

        Returns
        -------
        DataFrame
            `user,recall,precision,f`, a row for each user whom the truth covers.
        """
        rows = []
        for user, mask in truth_masks(truth, self.items, self.seeds.users).items():
            columns = self.columns_of(user)
            kept = count_seeds | ~self.seeded[:, columns].any(axis=1)
            rows.append((user, *f_score(mask.to_numpy()[kept], self.members[:, columns][kept], all_items)))
        return pd.DataFrame(rows, columns=["user", "recall", "precision", "f"])

    def __repr__(self) -> str:
        groups, users = counted(self.members.shape[1], "group"), counted(len(self.seeds.users), "user")
        return f"<Grouping by {self.method}: {counted(len(self.items), 'item')} in {groups} of {users}>"

    def _repr_html_(self) -> str:
        sizes = self.groups.assign(seeds=self.seeded.sum(axis=0), items=self.members.sum(axis=0))
        return sizes.to_html(max_rows=12, index=False)


def truth_masks(truth: TruthLike, items: tuple[str, ...], users: list[str]) -> dict[str, pd.DataFrame]:
    """An items × true groups mask for each of these users whom the truth covers."""
    table = as_groups(truth, items)
    named = list(table["user"].unique())
    if len(named) == 1 and (named == [""] or users == [""]):
        parts = dict.fromkeys(users, table)
    else:
        by_user = dict(list(table[table["user"].isin(users)].groupby("user")))
        parts = {user: by_user[user] for user in users if user in by_user}
    if not parts:
        raise InputError(f"The truth has no groups for the seeds' users, such as {users[0]!r}.")
    masks = {}
    for user, part in parts.items():
        rows = rows_of(part["item"].tolist(), items)
        if (rows < 0).any():
            raise InputError(
                f"The truth names item {part['item'].iloc[rows.argmin()]!r}, which has no features."
            )
        columns, names = pd.factorize(part["group"])
        mask = np.zeros((len(items), len(names)), bool)
        mask[rows, columns] = True
        masks[user] = pd.DataFrame(mask, columns=names)
    return masks
