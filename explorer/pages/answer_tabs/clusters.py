"""A tab: a gallery of each cluster, and a field for its name."""

from collections.abc import Callable

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import DOUBTFUL
from explorer.crowd.clustering import UNASKED
from explorer.crowd.population import OUTLIER
from explorer.pages.answer_tabs.tab import ONLY_LIKELIHOOD, PagedTab, sheet
from explorer.pages.fields import text
from explorer.pages.form import Form
from explorer.pages.panes import column
from explorer.plots.trust import (
    MOST_TILES,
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

    def fill(self, analysis: Analysis) -> tuple[str, str]:
        found, tiles = analysis.clustering, self.item_tiles(analysis)
        names = self._model.names(found)
        labels = [*range(found.k), *(label for label in (OUTLIER, UNASKED) if label in found.labels)]
        labels = labels[self._rows(len(labels))]
        self._cards += [_Card(self._rename) for _ in labels[len(self._cards) :]]
        for card, label in zip(self._cards, labels, strict=False):
            card.show(label, names.get(label, ""), cluster_gallery(found, label, tiles))
        if self._grid.objects != (layouts := [card.layout for card in self._cards[: len(labels)]]):
            self._grid.objects = layouts
        self._body.object = confusable_card(analysis.confusable, names)
        about = f"The surest members come first; a dashed frame means under {DOUBTFUL:.0%} sure."
        if found.confidence is None:
            about = ONLY_LIKELIHOOD.format("confidences, to put the surest members first")
        about += " Names go into every download."
        if any(tiles.items.address(item) and not tiles.source(item) for item in found.items[:MOST_TILES]):
            about += " Some pictures are at web addresses: switch on “Load images from the web” to see them."
        elif tiles.items.has_pictures:
            about += " Click a picture to enlarge it."
        elif not self._model.images and self._model.items is None:
            about += " Upload images or an items file to see more than ids."
        return f"Found {found}.", about

    def _rename(self, label: int, name: str) -> None:
        if self._result is not None:
            self._model.name_cluster(label, name, self._result.clustering)


class _Card:
    def __init__(self, rename: Callable[[int, str], None]) -> None:
        self._label, self._gallery = 0, sheet()
        self._field = text("", on_edit=lambda name: rename(self._label, name))
        frame = {"border": "1px solid #dde2e7", "border-radius": "8px", "padding": "8px", "min-width": "0"}
        self.layout = column(Form(self._field, margin=(0, 0, 6, 0)), self._gallery, styles=frame)

    def show(self, label: int, name: str, gallery: str) -> None:
        self._label, self._gallery.object = label, gallery
        title = f"Name of cluster {label + 1}" if label >= 0 else cluster_title(label, {})
        self._field.update(label=title, value=name, disabled=label < 0)
