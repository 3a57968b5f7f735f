"""The edits that a user makes to her groups, and to the suggested ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import param

from explorer.analysis import seed_edits
from explorer.analysis.arrangement import SET_ASIDE, Arrangement
from explorer.analysis.perception_inputs import (
    YOU,
)
from explorer.analysis.seed_edits import Edit, edits_text, parse_edits
from explorer.core import InputError, Undecided
from explorer.data.constraints import Constraints
from explorer.models.base import without
from explorer.models.perception_settings import PerceptionSettings, chosen_data
from explorer.models.project_state import UPLOAD

_MEMBERS_THAT_NAME_A_GROUP = 25
_MOST_KEPT_AS_SEEDS = (
    300  # the method's memory grows with items × seeds; so many hold a larger group in place
)


class PerceptionCorrections(PerceptionSettings):
    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._follow_picks(given=bool(values.get("picks")))

    @property
    def _subject(self) -> str:
        return subject_of(self.dataset, self.seed)

    def kept_settings(self) -> dict[str, Any]:
        return without(super().kept_settings(), "picks")

    def reset(self) -> None:
        picks = self.picks
        with param.parameterized.batch_call_watchers(self):
            super().reset()
            self.picks = picks

    def pick(
        self,
        group: str,
        items: Sequence[str],
        words: str = "",
        *,
        user: str | None = None,
        also: bool = False,
        may_delete: bool = False,
    ) -> None:
        """Make items the seeds of a group, and of no other.

        Parameters
        ----------
        group : str
            The group's name, new or not. Letter case is ignored.
        items : sequence of str
            The seeds' ids. Among texts there may be none.
        words : str
            Why they belong together.
        user : str, optional
            Whose group it is. By default the user on show; but on an example, a new user who is you.
        also : bool
            Keep the items in the groups that they are seeds of already.
        may_delete : bool
            Let a group go if nothing is left of it. Otherwise that is refused.
        """
        data, group, words = chosen_data(self.dataset, self.own, self.seed), group.strip(), words.strip()
        if not group or not (len(items) or data.features.reads_words):
            raise InputError("Choose at least one item, and give the group a name.")
        ids = self._ids(items)
        self._check_words(words)
        self._add(
            Edit(
                seed_edits.ADD if also else seed_edits.MOVE,
                user,
                group,
                ids,
                words or (None if ids else group),
            ),
            may_delete,
        )

    def unpick(self, items: Sequence[str], *, user: str | None = None, may_delete: bool = False) -> None:
        """Let the method place these seeds, like any other item. The keywords are those of `pick`."""
        self._add(Edit(seed_edits.REMOVE, user, items=self._ids(items)), may_delete)

    def edit_group(
        self,
        group: str,
        name: str | None = None,
        words: str | None = None,
        *,
        user: str | None = None,
        may_delete: bool = False,
    ) -> None:
        """Rename a group, or replace its words. If another group has the name, the two are merged."""
        if name is not None and not name.strip():
            raise InputError("Give the group a name.")
        self._check_words(words or "")
        self._add(
            Edit(seed_edits.EDIT, user, group, words=words and words.strip(), name=(name or "").strip()),
            may_delete,
        )

    def delete_group(self, group: str | None = None, *, user: str | None = None) -> None:
        """Remove a group with its seeds; by default all of the user's groups."""
        self._add(
            Edit(seed_edits.CLEAR, user) if group is None else Edit(seed_edits.DELETE, user, group), True
        )

    def keep(self, *groups: str, name: str = "", words: str = "", among: Arrangement | None = None) -> None:
        """Make a suggested group yours, or several as one. Its items become seeds, and other topics stay out of it.

        Parameters
        ----------
        *groups : str
            Their names, as in `arrangement().suggested`.
        name : str, optional
            What to call it; by default the first one's name. A name that you have used adds to that group.
        words : str
            Why they belong together.
        among : Arrangement, optional
            The groups that you are looking at; by default the current ones.
        """
        if not groups:
            raise InputError("Name a suggested group to keep.")
        among = among or self.arrangement()
        self._check_words(words)
        rows = np.concatenate([_spread(among.rows_of(group)) for group in groups])
        edit = Edit(
            seed_edits.KEEP, among.user, name.strip() or groups[0], among.ids(rows), words.strip() or None
        )
        self._add(edit, True, method="default", leave_out=True)

    def split(self, group: str, *, among: Arrangement | None = None) -> None:
        """Divide a group where its items differ most. Both parts are yours if it was, and else suggestions."""
        among = among or self.arrangement()
        larger, smaller = among.halves(group)
        if group in among.suggested:
            self._add(
                Edit(seed_edits.SPLIT, among.user, items=among.ids(larger), members=among.ids(smaller)), True
            )
            return
        assert among.grouping is not None
        seeded = among.grouping.seeded[:, among.grouping.columns_of(among.user)[among.names.index(group)]]
        leaving = smaller if seeded[larger].any() or not seeded[smaller].any() else larger
        rows = np.union1d(_spread(leaving), leaving[seeded[leaving]])
        self._add(Edit(seed_edits.KEEP, among.user, among.new_name(leaving), among.ids(rows)), True)

    def dismiss(self, group: str, *, among: Arrangement | None = None) -> None:
        """Set a suggested group's items aside. They are suggested no more, at any level."""
        among = among or self.arrangement()
        self.set_aside(among.ids(among.rows_of(group)), user=among.user)

    def set_aside(self, items: Sequence[str], *, user: str | None = None, may_delete: bool = False) -> None:
        """Keep items out of all groups, yours too. The keywords are those of `pick`."""
        self._add(Edit(seed_edits.DISMISS, user, items=self._ids(items)), may_delete)

    def restore(self, items: Sequence[str] | None = None, *, among: Arrangement | None = None) -> None:
        """Bring back items that were set aside; by default all."""
        among = among or self.arrangement()
        aside = among.ids(np.flatnonzero(among.labels == SET_ASIDE))
        chosen = aside if items is None else tuple(sorted({*aside} & {*self._ids(items)}))
        self._add(Edit(seed_edits.RESTORE, among.user, items=chosen), True)

    def change_level(self, more: bool, *, among: Arrangement | None = None) -> None:
        """Suggest more groups by splitting some, or fewer by joining some."""
        self.level = (among or self.arrangement()).next_level(more, self.level) or self.level

    def arrangement(self) -> Arrangement:
        raise NotImplementedError

    def undo_pick(self) -> None:
        """Take back the last correction."""
        text = edits_text(self._edits()[:-1])
        self.edit(
            "taking back a correction",
            {("picks", self._subject): text or None},
            user="" if self.user == YOU and not text else self.user,
        )

    def _check_words(self, words: str) -> None:
        hints = self.own.hints if self.dataset == UPLOAD and self.own is not None else None
        if (
            words
            and hints is not None
            and "words" not in hints.table
            and hints.table.select_dtypes("number").size
        ):
            raise InputError(
                "Your file gives its reasons as numbers, so words cannot be added. Leave them empty."
            )

    def _ids(self, items: Sequence[str]) -> tuple[str, ...]:
        features = chosen_data(self.dataset, self.own, self.seed).features
        return tuple(features.items[row] for row in features.positions(items, "The picked seeds"))

    def _edits(self) -> list[Edit]:
        return parse_edits(self.project.picks.get(self._subject, ""))

    def _add(self, edit: Edit, may_delete: bool, **settings: Any) -> None:
        data, edits = chosen_data(self.dataset, self.own, self.seed), self._edits()
        users = data.offered_users
        usual = YOU if YOU in users else self.user if self.user in users else users[0]
        user = usual if edit.user is None else edit.user

        def groups(edits: list[Edit]) -> dict[str, tuple[str, ...]]:
            return data.corrected(user, edits, self.k, self.seed).seeds_by_group(user, self.k, self.seed)

        edit, before = replace(edit, user=user), groups(edits)
        if isinstance(data.hints, Constraints) and edit.group:
            some = {group.casefold(): items[:_MEMBERS_THAT_NAME_A_GROUP] for group, items in before.items()}
            edit = replace(edit, members=some.get(edit.group.casefold(), ()))
            if edit.name and edit.name.casefold() != edit.group.casefold():
                edit = replace(edit, items=some.get(edit.name.casefold(), ()))
        if not may_delete:
            after = {group.casefold() for group in groups([*edits, edit])}
            now = {group: edit.name if edit.name and group == edit.group else group for group in before}
            if gone := [group for group, name in now.items() if name.casefold() not in after]:
                raise Undecided(
                    f"Nothing would be left of the group “{'” and “'.join(gone)}”.",
                    {"Delete the group": {"may_delete": True}},
                )
        self.edit(
            "a correction", {("picks", self._subject): edits_text([*edits, edit])}, user=user, **settings
        )

    def _take_suggestions(self) -> None:
        super()._take_suggestions()
        self.picks = self.project.picks.get(self._subject, "")

    @param.depends("dataset", "seed", "picks", watch=True)
    def _follow_picks(self, given: bool = False) -> None:
        """`picks` shows the project's corrections to the items on show. To set it is to edit those."""
        if not self.is_editing and (given or self.picks != self._inputs["picks"]):
            parse_edits(self.picks)
            self.edit("a correction", {("picks", self._subject): self.picks or None})
        if self.picks != (picks := self.project.picks.get(self._subject, "")):
            with self._editing():
                self.picks = picks


def _spread(rows: np.ndarray) -> np.ndarray:
    return rows[:: (len(rows) - 1) // _MOST_KEPT_AS_SEEDS + 1]


def subject_of(dataset: str, seed: int) -> str:
    """What the picks are kept under. Each seed draws other digits."""
    return UPLOAD if dataset == UPLOAD else f"{dataset} {seed}"
