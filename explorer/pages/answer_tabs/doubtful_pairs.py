"""A tab: the asked pairs side by side, those whose verdict is least sure first."""

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import caution, count_doubtful_pairs
from explorer.analysis.own_judgement import pair_key
from explorer.core import counted
from explorer.crowd.trust import DOUBTFUL
from explorer.pages.answer_tabs.tab import PagedTab, lacking
from explorer.pages.fields import select, text
from explorer.pages.form import Field
from explorer.pages.pair_buttons import PairButtons
from explorer.plots.matching import pair_list
from explorer.plots.tables import tag


class DoubtfulPairs(PagedTab):
    rows_a_page = 20
    _YOURS = "With your verdict"
    _VERDICTS = {"All pairs": [True, False], "Joined": [True], "Kept apart": [False], _YOURS: [True, False]}

    def body(self) -> PairButtons:
        return PairButtons(self._model.decide)

    def tools(self) -> list[Field]:
        self._verdict = select("Show", self._VERDICTS, width=180, on_edit=self._go_to_first_page)
        self._search = text("Find an item", width=250, on_edit=self._go_to_first_page)
        return [self._verdict, self._search]

    def fill(self, analysis: Analysis) -> tuple[str, str]:
        found, pairs, tiles = analysis.clustering, analysis.pairs, self.item_tiles(analysis)
        self._tools.visible = self._body.visible = pairs is not None
        if pairs is None:
            return f"The {found.method} method does not say how sure it is.", lacking(
                found, "match probabilities"
            )
        shown = pairs[pairs["together"].isin(self._VERDICTS[self._verdict.value])]
        verdicts = self._model.verdicts
        if self._verdict.value == self._YOURS:
            shown = shown.loc[[key in verdicts for key in map(pair_key, shown["item_a"], shown["item_b"])]]
        if self._search.value.strip():
            wanted = [found.items[row] for row in tiles.find(self._search.value)]
            shown = shown[shown["item_a"].isin(wanted) | shown["item_b"].isin(wanted)]
        self._body.object = pair_list(shown.iloc[self._rows(len(shown))], tiles, verdicts) or tag(
            "p", "No such pair."
        )
        about = "The least sure come first. The chance also draws on who voted, and on the other pairs."
        if found.contradicted:
            about = "The pairs whose votes go most against the result come first."
        about += " Your own verdict is final."
        if tiles.items.has_texts:
            about += " Words that only one of the two has are marked."
        elif not tiles.items.has_pictures:
            about += " Upload an items file or images to see more than ids."
        asked = counted(len(pairs), "asked pair")
        if caution(found):
            return f"The verdicts on the {asked} are only guesses.", about
        doubtful = counted(count_doubtful_pairs(found), "doubtful pair")
        return f"{doubtful}, under {DOUBTFUL:.0%} sure, among {asked}.", about
