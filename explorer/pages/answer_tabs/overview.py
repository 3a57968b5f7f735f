"""A tab: the summary, heatmap, densities and clusters of each set of answers."""

from explorer.analysis.answers import Analysis
from explorer.analysis.report import Report
from explorer.crowd.clustering import true_classes
from explorer.pages.answer_tabs.tab import ONLY_LIKELIHOOD, Tab, sheet
from explorer.pages.panes import column, html, plot, row
from explorer.plots.analysis import clusters_card, density_card, summary_table
from explorer.plots.matrices import Matrix, MatrixRow, answer_cells, item_order
from explorer.plots.tables import answer_legend, headline, notes_list, tag
from explorer.plots.trust import (
    confusable_card,
)


class Overview(Tab):
    def build(self) -> None:
        self._sections = [_Section()]
        self.layout = column(self._top, self._sections[0].layout, styles={"gap": "10px"})

    def show(self, result: Report) -> None:
        analyses, about = result.analyses, result.comparison
        if result.clustering.confidence is None:
            about += " " + ONLY_LIKELIHOOD.format("the expected number of misplaced items")
        self._top.object = (
            headline(result.headline, simulated=any(analysis.data.simulated for analysis in analyses))
            + tag("p", about, class_="muted")
            + summary_table(analyses)
        )
        while len(analyses) > len(self._sections):
            self._sections.append(_Section())
            self.layout.append(self._sections[-1].layout)
        for index, section in enumerate(self._sections):
            section.layout.visible = index < len(analyses)
            if index < len(analyses):
                section.show(
                    analyses[index], self._model.order, self._model.names(analyses[index].clustering)
                )


class _Section:
    """The heatmap, densities and clusters of one set of answers."""

    def __init__(self) -> None:
        self._heatmap = MatrixRow(1, slot=1.24, sizing_mode="fixed", width=387, height=340)
        self._title, self._cards, self._notes = html(margin=(0, 0, 4, 0)), html(), sheet(margin=(4, 0))
        self.layout = column(self._title, row(plot(self._heatmap.figure), self._cards), self._notes)

    def show(self, analysis: Analysis, order: str, names: dict[int, str]) -> None:
        data, found = analysis.data, analysis.clustering
        truth = None if data.truth is None else true_classes(found.items, data.truth)
        shown, caption = item_order(order, truth, found.labels, len(found.items))
        items = [found.items[position] for position in shown]
        self._heatmap.show(
            [Matrix(answer_cells(analysis.adjacency, shown), items, caption, found.labels[shown])]
        )
        self._title.object = tag(
            "div", tag("h3", data.name), answer_legend(), class_="legend", style="color:inherit"
        )
        self._cards.object = tag(
            "div", density_card(analysis, names), clusters_card(found, names), class_="cards"
        )
        notes = notes_list([*analysis.notes, data.description, data.citation])
        self._notes.object = notes + tag(
            "div", confusable_card(analysis.confusable, names), style="margin-top:8px"
        )
