"""The host's private part of a live study: what to paste into a platform, and whom to approve."""

import math
from functools import partial

import pandas as pd

from explorer.analysis.approval import approval_table, listing
from explorer.collect.records import LiveStudy
from explorer.collect.store import shared_store
from explorer.pages.fields import across, button, down, note, text
from explorer.pages.page import Page
from explorer.pages.study_access import Guest
from explorer.plots.people import listing_card, people_card
from explorer.plots.tables import tag
from explorer.server import access
from explorer.server.fitting import cluster_apart


class PeopleView:
    """Hidden until it is asked for, since the rest of the page may be on a projector."""

    def __init__(self, page: Page, guest: Guest, study: LiveStudy) -> None:
        self._page, self._guest, self._study = page, guest, study
        self._table, self._who = note(), text("Participant", width=280)
        self._old = note(
            tag("p", "The study has moved on since this table was made. Refresh it.", class_="warning")
        )
        self._old.visible, self._changes = False, math.inf
        self._sure = button("", self._forget, look="danger main", width=330, visible=False)
        self._who.on_edit = lambda _: self._sure.update(visible=False)
        tools = across(
            button("Refresh", self._refresh, width=110),
            self._who,
            button("Delete this person's data…", self._ask, look="danger", width=230),
            self._sure,
        )
        is_paid = study.setup.completion_code or study.setup.id_parameter
        pasted = [note(listing_card(self.listing()))] if is_paid else []
        # A saved copy of the page leaves out what is private: here the code, and people's ids.
        self.fields = down(*pasted, self._table, self._old, tools, look="private", visible=False)
        self.button = button("Posting and people" if is_paid else "People", self._toggle)

    def listing(self) -> dict[str, str]:
        return listing(self._study, access.join_url(self._study, self._guest.address, self._guest.secure))

    def table(self) -> pd.DataFrame:
        return approval_table(shared_store(), self._guest.study(self._study.id).id, cluster_apart)

    def follow(self, changes: int) -> None:
        """The table is marked as old and not redrawn, which would lose the host's place in it."""
        self._old.visible = changes > self._changes

    def _toggle(self) -> None:
        self.fields.visible = not self.fields.visible
        if self.fields.visible:
            self._table.value = tag("p", "Rating the people…", class_="muted")
            self._refresh()

    def _refresh(self, _: object = None) -> None:
        def show(made: tuple[int, pd.DataFrame]) -> None:
            self._changes, self._table.value = made[0], people_card(made[1])
            self.follow(shared_store().changes(self._study.id))

        self._page.in_background(
            "people", lambda: (shared_store().changes(self._study.id), self.table()), show
        )

    def _ask(self) -> None:
        if not (who := self._who.value.strip()):
            self._who.complain("Type the participant's id, as in the table.")
        else:
            self._sure.update(label=f"Delete {who[:30]} for good", visible=True)

    def _forget(self) -> None:
        def forget(who: str) -> None:
            shared_store().forget(self._guest.study(self._study.id).id, who)

        self._sure.visible = False
        self._page.in_background("forget", partial(forget, self._who.value.strip()), self._refresh)
