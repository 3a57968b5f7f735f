"""A tab: the least certain items, with the answers behind them."""

from explorer.analysis.answers import MOST_UNCERTAIN, Analysis
from explorer.analysis.findings import caution
from explorer.core import counted
from explorer.crowd.trust import DOUBTFUL
from explorer.pages.answer_tabs.tab import PagedTab, lacking
from explorer.plots.trust import uncertain_list


class UncertainItems(PagedTab):
    rows_a_page = 10

    def fill(self, analysis: Analysis) -> tuple[str, str]:
        found, items = analysis.clustering, analysis.uncertain
        rows = self._rows(0 if items is None else min(len(items), MOST_UNCERTAIN))
        if items is None or analysis.evidence is None:
            self._body.object = ""
            return f"The {found.method} method does not say how sure it is.", lacking(found, "confidences")
        if found.contradicted:
            self._body.object, self._pager.visible = "", False
            return "No item's place is sure.", "The overview says what is wrong."
        unlisted = (found.expected_misplaced or 0) - (1 - items["confidence"]).sum()
        others = ""
        if unlisted >= 1 and not caution(found):
            others = (
                f" Small doubts add up: expect about {unlisted:,.0f} misplaced among the surer items too."
            )
        if items.empty:
            self._body.object = ""
            return f"Every item that was asked about is at least {DOUBTFUL:.0%} sure.", others
        self._body.object = uncertain_list(
            items.iloc[rows],
            analysis.evidence,
            found.sizes,
            self.item_tiles(analysis),
            self._model.names(found),
        )
        about = "The least certain come first. Open a line for the answers behind it."
        if len(items) > MOST_UNCERTAIN:
            about += f" The first {MOST_UNCERTAIN} are here; the download has all."
        return f"{counted(len(items), 'item')} under {DOUBTFUL:.0%} sure.", about + others
