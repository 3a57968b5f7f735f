"""The host's private part of a live study: what to paste into a platform, whose answers count, and the limits."""

import math
from collections.abc import Callable

import pandas as pd

from explorer.analysis.approval import approval_table, listing
from explorer.collect.records import LiveStudy
from explorer.collect.store import shared_store
from explorer.models.collect import CollectModel
from explorer.pages.fields import across, button, control, down, note, text
from explorer.pages.page import Page
from explorer.pages.study_access import Guest
from explorer.plots.people import limits_meaning, listing_card, people_card
from explorer.plots.tables import tag
from explorer.server import access
from explorer.server.fitting import cluster_apart


class PeopleView:
    """Hidden until it is asked for, since the rest of the page may be on a projector.

    `on_change` is called once the host has changed the study.
    """

    def __init__(self, page: Page, guest: Guest, study: LiveStudy, on_change: Callable[[], object]) -> None:
        self._page, self._guest, self._study, self._on_change = page, guest, study, on_change
        self._listing, self._table, self._who = note(), note(), text("Participant", width=260)
        self._old = note(
            tag("p", "The study has moved on since this table was made. Refresh it.", class_="warning")
        )
        self._old.visible, self._changes = False, math.inf
        self._sure = button("", self._forget, look="danger main", width=420, visible=False)
        self._who.on_edit = lambda _: self._sure.update(visible=False)
        self._who.help = (
            "An id from the table. Rejecting leaves her answers out of all results, and deletes nothing."
        )
        tools = across(
            button("Refresh", self._refresh, width=100),
            self._who,
            button("Reject", lambda: self._reject(True), width=100),
            button("Count again", lambda: self._reject(False), width=120),
            button("Delete this person's data…", self._ask, look="danger", width=220),
        )
        setup = study.setup
        self._listing.visible = is_paid = bool(setup.completion_code or setup.id_parameter)
        self._limits = CollectModel()  # only for its fields' labels and bounds
        self._show_setup(study)
        limits = across(
            *(
                control(self._limits, name, typed=True).update(width=170)
                for name in ("people", "total", "target")
            ),
            button("Change the limits", self._set_limits, width=160),
        )
        meaning = note(limits_meaning(bool(setup.id_parameter), setup.has_end))
        # A saved copy of the page leaves out what is private: here the code, and people's ids.
        self.fields = down(
            self._listing,
            self._table,
            self._old,
            tools,
            self._sure,
            limits,
            meaning,
            look="private",
            visible=False,
        )
        self.button = button("Posting and people" if is_paid else "People and limits", self._toggle)

    def table(self) -> pd.DataFrame:
        return approval_table(shared_store(), self._key(), cluster_apart)

    def follow(self, study: LiveStudy, changes: int) -> None:
        """The table is marked as old and not redrawn, which would lose the host's place in it."""
        self._old.visible = changes > self._changes
        if study.setup != self._study.setup:
            self._show_setup(study)

    def _key(self) -> str:
        """The study's id, if this browser may still open it."""
        return self._guest.study(self._study.id).id

    def _show_setup(self, study: LiveStudy) -> None:
        self._study, setup = study, study.setup
        url = access.join_url(study, self._guest.address, self._guest.secure)
        self._listing.value = listing_card(listing(study, url))
        self._limits.param.update(people=setup.places, total=setup.total, target=round(100 * setup.target, 9))

    def _toggle(self) -> None:
        self.fields.visible = not self.fields.visible
        if self.fields.visible:
            self._table.value = tag("p", "Rating the people…", class_="muted")
            self._refresh()

    def _refresh(self) -> None:
        def show(made: tuple[int, pd.DataFrame]) -> None:
            self._changes, self._table.value = made[0], people_card(made[1], self._study.setup)
            self.follow(self._study, shared_store().changes(self._study.id))

        self._page.in_background(
            "people", lambda: (shared_store().changes(self._study.id), self.table()), show
        )

    def _change(self, name: str, change: Callable[[], object]) -> None:
        def show(_: object) -> None:
            self._refresh()
            self._on_change()

        self._changes = math.inf  # the table is about to be made anew
        self._page.in_background(name, change, show)

    def _chosen(self) -> str:
        if not (who := self._who.value.strip()):
            self._who.complain("Type the participant's id, as in the table.")
        return str(who)

    def _reject(self, rejected: bool) -> None:
        if who := self._chosen():
            self._change(f"reject {who}", lambda: shared_store().reject(self._key(), who, rejected))

    def _set_limits(self) -> None:
        limits = self._limits.people, self._limits.total, self._limits.target / 100
        self._change("limits", lambda: shared_store().set_limits(self._key(), *limits))

    def _ask(self) -> None:
        if who := self._chosen():
            self._sure.update(label=f"Delete {who[:30]} for good", visible=True)

    def _forget(self) -> None:
        self._sure.visible, who = False, self._chosen()
        self._change("forget", lambda: shared_store().forget(self._key(), who))
