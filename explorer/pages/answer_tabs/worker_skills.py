"""A tab: each worker's skill and bias."""

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import caution
from explorer.core import counted
from explorer.pages.answer_tabs.tab import PagedTab, lacking
from explorer.pages.fields import select, text
from explorer.pages.form import Field
from explorer.plots.tables import tag
from explorer.plots.trust import (
    workers_table,
)


class Workers(PagedTab):
    rows_a_page = 20
    _ORDERS = {
        "Least skilled first": ("skill", True),
        "Most skilled first": ("skill", False),
        "Most answers first": ("answers", False),
        "Readiest to say “same”": ("bias", False),
        "Readiest to say “different”": ("bias", True),
    }

    def tools(self) -> list[Field]:
        self._order = select("Sort workers", self._ORDERS, width=250, on_edit=self._go_to_first_page)
        self._search = text("Find a worker", width=250, on_edit=self._go_to_first_page)
        return [self._order, self._search]

    def fill(self, analysis: Analysis) -> tuple[str, str]:
        found, workers = analysis.clustering, analysis.clustering.workers
        self._tools.visible = self._body.visible = workers is not None and not caution(found)
        if found.confidence is None:
            return f"The {found.method} method does not rate workers.", lacking(found, "skill and bias")
        if workers is None:
            return "There are no workers to compare.", "That takes a worker column with at least two workers."
        if caution(found):
            return "Nobody is rated.", "Skill is agreement with the clusters, so it needs some that hold."
        key, rising = self._ORDERS[self._order.value]
        shown = workers[workers["worker"].str.contains(self._search.value.strip(), case=False, regex=False)]
        shown = shown.sort_values(key, ascending=rising, kind="stable").iloc[self._rows(len(shown))]
        self._body.object = workers_table(shown, workers) + tag(
            "p", "No worker's id has that text." if shown.empty else ""
        )
        random = workers["random"] > 0.5
        share = workers.loc[random, "answers"].sum() / workers["answers"].sum()
        title = f"Of {counted(len(workers), 'worker')}, {random.sum() or 'none'} looked like random clicking"
        return title + (f", giving {share:.0%} of the answers." if random.any() else "."), (
            "Bars are 90% intervals, wide where a worker gave few answers. A positive bias says “same” too readily. "
            "Skill tops out near 1.5, where good workers gather. The clusters already allow for skill and bias."
        )
