"""A tab: the tree, matrix and map of the items, if the answers cover enough of the pairs."""

from dataclasses import replace

from explorer.analysis.report import Report
from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.cards import Cards
from explorer.models.answers import AnswersModel
from explorer.pages.answer_tabs.tab import Tab
from explorer.pages.board import Board
from explorer.pages.panes import column
from explorer.plots.sorts import views
from explorer.plots.tables import headline, tag


def as_shown(model: AnswersModel, result: Report, tree: SortAnalysis) -> SortAnalysis:
    """Under the user's names, and with the items' texts and pictures."""
    cards = model.project.derived(Cards.of, tree.items, model.shown_items(result.clustering))
    return replace(tree, cards=cards, chosen_names=model.names(result.clustering))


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
        drawn = as_shown(self._model, result, drawn)
        self._board.show(views.tree_view(drawn), drawn)
