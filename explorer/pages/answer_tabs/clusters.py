"""A tab: a gallery of each cluster, and a field for its name."""

from collections.abc import Callable

import numpy as np

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import alone, caution, duplicates, is_fine_grained, is_matching
from explorer.core import counted
from explorer.crowd.population import OUTLIER
from explorer.crowd.trust import DOUBTFUL
from explorer.pages.answer_tabs.tab import PagedTab, lacking, sheet
from explorer.pages.fields import button, text
from explorer.pages.form import Field, Form
from explorer.pages.panes import column
from explorer.plots.tables import tag
from explorer.plots.trust import (
    MOST_TILES,
    ItemTiles,
    Names,
    cluster_gallery,
    cluster_title,
    confusable_card,
)


class Clusters(PagedTab):
    rows_a_page = 6

    def build(self) -> None:
        super().build()
        self._cards: list[_Card] = []
        grid = {"display": "grid", "grid-template-columns": "repeat(auto-fit, minmax(max(230px, 24%), 1fr))"}
        # A column's invisible scroll button would take up a cell of the grid.
        no_button = ".scroll-button { display: none; }"
        self._grid = column(styles=grid | {"gap": "10px"}, margin=(8, 0), stylesheets=[no_button])
        self.layout.insert(2, self._grid)

    def tools(self) -> list[Field]:
        self._search = text("Find an item or a name", width=250, on_edit=self._go_to_first_page)
        self._item = text("Item to pin", width=170)
        self._target = Field("select", "Pin it to", width=190, on_edit=self._pin)
        self._unpin = button("", lambda: setattr(self._model, "pins", {}), look="quiet", width=130)
        return [self._search, self._item, self._target, self._unpin]

    def fill(self, analysis: Analysis) -> tuple[str, str]:
        found, tiles = analysis.clustering, self.item_tiles(analysis)
        names, fine = self._model.names(found), is_fine_grained(found)
        targets = {cluster_title(label, names): label for label in range(0 if fine else found.k)}
        self._target.update(options={"Choose…": None, **targets}, value=None, visible=bool(targets))
        self._item.visible, pins = bool(targets), self._model.pins
        self._unpin.update(label=f"Remove {counted(len(pins), 'pin')}", visible=bool(pins))
        # Items that are alone share one card, like outliers.
        card_of = np.where(alone(found), OUTLIER, found.labels) if fine else found.labels
        self._search.visible = fine or found.k > self.rows_a_page
        shown = _searched(card_of, self._search.value if self._search.visible else "", tiles, names)
        labels = sorted(np.unique(card_of[shown]).tolist(), key=lambda label: (label < 0, abs(label)))
        labels = labels[self._rows(len(labels), 2 * self.rows_a_page if fine else None)]
        self._cards += [_Card(self._rename) for _ in labels[len(self._cards) :]]
        for card, label in zip(self._cards, labels, strict=False):
            gallery = cluster_gallery(found, label, np.flatnonzero(shown & (card_of == label)), tiles)
            title = "Alone" if fine and label == OUTLIER else cluster_title(label, {})
            card.show(label, title, names.get(label, ""), gallery)
        if self._grid.objects != (layouts := [card.layout for card in self._cards[: len(labels)]]):
            self._grid.objects = layouts
        self._body.object = confusable_card(analysis, names) if labels else tag("p", "Nothing has that text.")
        about = f"The surest members come first; a dashed frame means under {DOUBTFUL:.0%} sure."
        if found.confidence is None:
            about = lacking(found, "confidences, to put the surest members first")
        elif found.contradicted:
            about = ""
        if fine and OUTLIER in card_of:
            about += " Items that are alone share a card, after the clusters."
        if found.placed_by is not None and "features" in found.placed_by:
            about += " A pale item was never asked about."
        about += " Names go into every download."
        if any(tiles.items.address(item) and not tiles.source(item) for item in found.items[:MOST_TILES]):
            about += " Some pictures are at web addresses: switch on “Load images from the web” to see them."
        elif tiles.items.has_pictures:
            about += " Click a picture to enlarge it."
        elif not self._model.images and self._model.listed_items is None:
            about += " Upload images or an items file to see more than ids."
        if caution(found):
            return "These clusters are only a guess.", about
        return duplicates(found) if is_matching(found) else f"Found {found}.", about

    def _pin(self, label: int | None) -> None:
        if self._result is not None and label is not None:
            self._model.pin(self._item.value.strip(), label, self._result.clustering)
            self._item.value = ""

    def _rename(self, label: int, name: str) -> None:
        if self._result is not None:
            self._model.name_cluster(label, name, self._result.clustering)


def _searched(card_of: np.ndarray, wanted: str, tiles: ItemTiles, names: Names) -> np.ndarray:
    """A mask of the items that have the text, and of the whole clusters that hold one or are named so."""
    shown = np.zeros(len(card_of), bool)
    shown[tiles.find(wanted)] = True
    named = [label for label, name in names.items() if wanted.strip().casefold() in name.casefold()]
    return shown | np.isin(card_of, [*np.unique(card_of[shown & (card_of >= 0)]), *named])


class _Card:
    def __init__(self, rename: Callable[[int, str], None]) -> None:
        self._label, self._gallery = 0, sheet()
        self._field = text("", on_edit=lambda name: rename(self._label, name))
        frame = {"border": "1px solid #dde2e7", "border-radius": "8px", "padding": "8px", "min-width": "0"}
        self.layout = column(Form(self._field, margin=(0, 0, 6, 0)), self._gallery, styles=frame)

    def show(self, label: int, title: str, name: str, gallery: str) -> None:
        self._label, self._gallery.object = label, gallery
        title = f"Name of cluster {label + 1}" if label >= 0 else title
        self._field.update(label=title, value=name, disabled=label < 0)
