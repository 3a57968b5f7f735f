"""Picking seeds on a map of the items, with the pointer or by typing their ids."""

import csv
import io
from collections import Counter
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
from explorer.plots.galleries import item_tile, matching, seed_words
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
        self._search, self._found = text("Search the map", on_edit=self._find), note()
        self._steps = {
            more: button(label, partial(self._step, more))
            for more, label in ((False, "− Fewer groups"), (True, "+ More groups"))
        }
        fields = Form(
            across(*self._steps.values()),
            self._search,
            self._found,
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
        self._user, self._result, arranged = user, result, result.arrangement
        assert arranged is not None
        for more, step in self._steps.items():
            step.update(
                visible=bool(arranged.level), disabled=not (arranged.level and arranged.next_level(more))
            )
        self._map.show(result)
        self._top.object = headline(result.headline)
        about = (
            "Near items are alike; the axes have no units. Zoom in for more names; yours are bold. Seeds are framed. "
            "Shared items take one group's colour."
        )
        if (shown := len(self._map.source.data["item"])) < len(data.features):
            about += f" The map shows {shown:,} random items; all are grouped, and any id can be typed."
        self._notes.object = notes_list([about])
        entries = []
        if found is not None:
            columns, kept = found.columns_of(user), data.kept(user)
            names = found.groups["group"].iloc[columns].tolist()
            for index, (name, words) in enumerate(zip(names, seed_words(found, user, names), strict=True)):
                seeds = [found.items[row] for row in np.flatnonzero(found.seeded[:, columns[index]])]
                seeds = [item for item in seeds if item not in kept][:_MOST_TILES]
                facts = [counted(found.members[:, columns[index]].sum(), "item"), words[:200]]
                tiles = (item_tile(data.items, item, "seed") for item in seeds)
                entries += [
                    tag("h3", swatch(palette.cluster_colour(index), name)),
                    tag("p", " · ".join(filter(None, facts)), class_="muted"),
                    tag("div", *tiles, class_="gallery"),
                ]
        self._groups.object = tag("div", *entries, class_="scrolling picked")

    def _step(self, more: bool) -> None:
        self._model.change_level(more, among=self._result.arrangement)

    def _find(self, search: str) -> None:
        """The matches are selected, so that they can become a group."""
        result = self._result
        assert result.places is not None and result.arrangement is not None
        rows = matching(result.request.data.items, search) if search.strip() else []
        names, labels = result.arrangement.names, result.arrangement.labels
        if search.strip() and not rows:  # pictures and numbers are found by their groups' names
            named = [at for at, name in enumerate(names) if search.strip().casefold() in name.casefold()]
            rows = np.flatnonzero(np.isin(labels, named)).tolist()
        self._map.source.selected.indices = shown = np.flatnonzero(np.isin(result.places[0], rows)).tolist()
        self._select(shown)
        most = [
            f"{count:,} in “{names[at]}”" for at, count in Counter(labels[rows]).most_common(2) if at >= 0
        ]
        found = "; ".join([f"Found {counted(len(rows), 'item')}", *most])
        self._found.value = tag("p", f"{found}.", class_="muted") if search.strip() else ""

    def _select(self, indices: list[int]) -> None:
        items, line = self._map.source.data["item"], io.StringIO()
        csv.writer(line, lineterminator="").writerow(items[i] for i in indices if i < len(items))
        self._items.value = line.getvalue()

    def _add(self, may_delete: bool = False) -> None:
        items = [item.strip() for item in next(csv.reader([self._items.value], skipinitialspace=True), [])]
        chosen = list(filter(None, items))
        self._model.pick(self._name.value, chosen, self._words.value, user=self._user, may_delete=may_delete)
        self._items.value = self._name.value = self._words.value = self._search.value = self._found.value = ""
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
