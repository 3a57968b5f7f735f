"""A tab: the summary, heatmap, densities and clusters of each set of answers."""

import numpy as np

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import is_fine_grained
from explorer.analysis.report import Report
from explorer.data import Items
from explorer.pages.answer_tabs.tab import Tab, lacking, sheet
from explorer.pages.panes import column, html, plot, row
from explorer.plots.analysis import clusters_card, density_card, summary_table
from explorer.plots.matching import sizes_card
from explorer.plots.matrices import Matrix, MatrixRow, answer_cells, item_order
from explorer.plots.sources import sources_card
from explorer.plots.tables import answer_legend, headline, notes_list, tag
from explorer.plots.trust import (
    confusable_card,
)

_MOST_IN_SMALL_CLUSTERS = 80


class Overview(Tab):
    def build(self) -> None:
        self._sections = [_Section()]
        self.layout = column(self._top, self._sections[0].layout, styles={"gap": "10px"})

    def show(self, result: Report) -> None:
        analyses, about = result.analyses, result.comparison
        if result.clustering.confidence is None:
            about += " " + lacking(result.clustering, "the expected number of misplaced items")
        if result.clustering.contradicted:
            about += " The first note under the heatmap says how."
        self._top.object = (
            headline(result.headline, simulated=any(analysis.data.simulated for analysis in analyses))
            + tag("p", about, class_="muted")
            + summary_table(analyses)
            + (tag("div", sources_card(result.sources), style="margin-top:8px") if result.sources else "")
        )
        while len(analyses) > len(self._sections):
            self._sections.append(_Section())
            self.layout.append(self._sections[-1].layout)
        for index, section in enumerate(self._sections):
            section.layout.visible = index < len(analyses)
            if index < len(analyses):
                found = analyses[index].clustering
                section.show(
                    analyses[index],
                    self._model.order,
                    self._model.names(found),
                    self._model.shown_items(found),
                )


class _Section:
    """The heatmap, densities and clusters of one set of answers."""

    def __init__(self) -> None:
        self._heatmap = MatrixRow(1, slot=1.24, sizing_mode="fixed", width=387, height=340)
        self._title, self._cards, self._notes = html(margin=(0, 0, 4, 0)), html(), sheet(margin=(4, 0))
        self.layout = column(self._title, row(plot(self._heatmap.figure), self._cards), self._notes)

    def show(self, analysis: Analysis, order: str, names: dict[int, str], items: Items) -> None:
        data, found = analysis.data, analysis.clustering
        shown, caption = _heatmap_items(analysis, order)
        ids = [found.items[position] for position in shown]
        self._heatmap.show(
            [Matrix(answer_cells(analysis.adjacency, shown), ids, caption, found.labels[shown])]
        )
        self._title.object = tag(
            "div", tag("h3", data.name), answer_legend(), class_="legend", style="color:inherit"
        )
        shape = sizes_card(found) if is_fine_grained(found) else density_card(analysis, names)
        self._cards.object = tag("div", shape, clusters_card(found, names, items), class_="cards")
        notes = notes_list([*analysis.notes, data.description, data.citation])
        self._notes.object = notes + tag("div", confusable_card(analysis, names), style="margin-top:8px")


def _heatmap_items(analysis: Analysis, order: str) -> tuple[np.ndarray, str]:
    """The items to draw, and a caption. Thinning would leave nothing of small clusters, so the first stay whole."""
    found, truth, n = analysis.clustering, analysis.classes, len(analysis.clustering.items)
    classes = None if truth is None else truth.to_numpy()
    if not is_fine_grained(found) or n <= _MOST_IN_SMALL_CLUSTERS:
        return item_order(order, classes, found.labels, n)
    kept = np.argsort(np.where(found.labels < 0, n, found.labels), kind="stable")[:_MOST_IN_SMALL_CLUSTERS]
    shown, caption = item_order(
        order, None if classes is None else classes[kept], found.labels[kept], len(kept)
    )
    return kept[shown], f"The largest clusters' {caption}"
