"""A tab: the tree, matrix and map of the items, if the answers cover enough of the pairs."""

from dataclasses import replace

from explorer.analysis.report import Report
from explorer.pages.answer_tabs.tab import Tab
from explorer.pages.board import Board
from explorer.pages.panes import column
from explorer.plots.sorts import views
from explorer.plots.tables import headline, tag


class TreeAndMap(Tab):
    def build(self) -> None:
        self._board = Board()
        self.layout = column(self._top, self._board)

    def show(self, result: Report) -> None:
        analysis = result.analyses[0]
        self._top.object = headline(result.headline, simulated=analysis.data.simulated)
        if (drawn := result.tree) is None:
            self._board.show(tag("p", result.why_no_tree, class_="muted"))
            return
        drawn = replace(drawn, chosen_names=self._model.names(analysis.clustering))
        self._board.show(views.tree_view(drawn), drawn)
