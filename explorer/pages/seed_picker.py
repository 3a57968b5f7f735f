"""Picking seeds on a map of the items, with the pointer or by typing their ids."""

import csv
import io
from collections.abc import Callable
from functools import partial

import numpy as np

from explorer.analysis.perception_views import ViewResult
from explorer.core import InputError, Undecided, counted
from explorer.models.perception import PerceptionModel
from explorer.pages.fields import across, button, note, text
from explorer.pages.form import Form
from explorer.pages.panes import column, fill_window, html, plot, row, static
from explorer.plots import palette
from explorer.plots.galleries import item_tile, seed_words
from explorer.plots.item_map import ItemMap
from explorer.plots.tables import headline, notes_list, swatch, tag

STYLES = static("content.css", "perception.css")
_MOST_TILES = 24


class SeedPicker:
    """The map fills the field of item ids, so the pointer and the keyboard take the same path."""

    def __init__(
        self, model: PerceptionModel, report: Callable[[str], None], attempt: Callable[..., None]
    ) -> None:
        self._ask_and_do = attempt
        self._model, self._report, self._map = model, report, ItemMap()
        self._user: str | None = None
        self._top, self._notes, self._groups = html(), html(), html(stylesheets=STYLES, margin=(8, 6))
        self._items = text("Chosen items", help="Their ids, with commas between them.")
        self._name = text("Group name", help="Such as “round”. A name that you have used adds to that group.")
        self._words = text("Your words", help="Why these items belong together.")
        self._map.source.selected.on_change("indices", lambda attr, old, new: self._select(new))
        fields = Form(
            note(tag("p", "Click or lasso items on the map, or type their ids.", class_="muted")),
            self._items,
            self._name,
            self._words,
            button("Add seeds", partial(self._attempt, self._add), look="main"),
            across(
                button("Take back", model.undo_pick), button("Clear", partial(self._attempt, self._clear))
            ),
            margin=(0, 0, 0, 8),
        )
        form = column(fields, self._groups, sizing_mode=None, width=270)
        self._map.figure.update(height=480, stylesheets=[fill_window(but=240)])
        self.layout = column(
            self._top, row(plot(self._map.figure, sizing_mode="stretch_width"), form), self._notes
        )

    def show(self, result: ViewResult) -> None:
        data, user, found = result.request.data, result.request.user, result.grouping
        self._user = user
        self._map.show(result)
        self._top.object = headline(result.headline)
        about = "Near items are alike; the axes have no units. Seeds are framed. Shared items take one group's colour."
        if (shown := len(self._map.source.data["item"])) < len(data.features):
            about += f" The map shows {shown:,} random items; all are grouped, and any id can be typed."
        self._notes.object = notes_list([about])
        entries = []
        if found is not None:
            columns = found.columns_of(user)
            names = found.groups["group"].iloc[columns].tolist()
            for index, (name, words) in enumerate(zip(names, seed_words(found, user, names), strict=True)):
                seeds = [
                    found.items[row] for row in np.flatnonzero(found.seeded[:, columns[index]])[:_MOST_TILES]
                ]
                facts = [counted(found.members[:, columns[index]].sum(), "item"), words[:200]]
                tiles = (item_tile(data.items, item, "seed") for item in seeds)
                entries += [
                    tag("h3", swatch(palette.cluster_colour(index), name)),
                    tag("p", " · ".join(filter(None, facts)), class_="muted"),
                    tag("div", *tiles, class_="gallery"),
                ]
        self._groups.object = tag("div", *entries, class_="scrolling picked")

    def _select(self, indices: list[int]) -> None:
        items, line = self._map.source.data["item"], io.StringIO()
        csv.writer(line, lineterminator="").writerow(items[i] for i in indices if i < len(items))
        self._items.value = line.getvalue()

    def _add(self, may_delete: bool = False) -> None:
        items = [item.strip() for item in next(csv.reader([self._items.value], skipinitialspace=True), [])]
        chosen = list(filter(None, items))
        self._model.pick(self._name.value, chosen, self._words.value, user=self._user, may_delete=may_delete)
        self._items.value = self._name.value = self._words.value = ""
        self._map.source.selected.indices = []

    def _clear(self, may_delete: bool = False) -> None:
        if not may_delete:
            raise Undecided(
                "Clear deletes all of your groups, with their examples and words.",
                {"Delete all groups": {"may_delete": True}},
            )
        self._model.delete_group(user=self._user)

    def _attempt(self, action: Callable[..., None]) -> None:
        try:
            self._ask_and_do(action)
        except InputError as error:
            self._report(str(error))
