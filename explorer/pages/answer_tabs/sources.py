"""A tab: what the items add to the answers, and where the two disagree."""

from collections.abc import Callable

from explorer.analysis.answers import Analysis
from explorer.analysis.report import Report
from explorer.core import counted
from explorer.crowd import answers_behind, disagreements
from explorer.pages.answer_tabs.tab import PagedTab, sheet
from explorer.pages.form import Field, Form
from explorer.pages.panes import column, row
from explorer.plots.sources import disagreement, sources_card
from explorer.plots.tables import tag
from explorer.plots.trust import cluster_title

_NOT_PINNED = -1


class Sources(PagedTab):
    rows_a_page = 6

    def build(self) -> None:
        super().build()
        self._lines = [_Line(self._pin) for _ in range(self.rows_a_page)]
        self._table, self._list = sheet(margin=(6, 0)), column()
        self.layout.insert(1, self._table)
        self.layout.append(self._list)

    def show(self, result: Report) -> None:
        self._table.object = sources_card(result.sources) if result.sources else ""
        super().show(result)

    def fill(self, analysis: Analysis) -> tuple[str, str]:
        found, answers = analysis.clustering, analysis.data.answers
        if (guide := found.guide) is None:
            self._list.objects, self._pager.visible = [], False
            return "The items have not been looked at.", (
                "Upload their images, an items file with texts, or features. They can then correct the answers, and "
                "place items that nobody was asked about."
            )
        table, names = disagreements(answers, found), self._model.names(found)
        shown, tiles = table.iloc[self._rows(len(table))], self.item_tiles(analysis)
        evidence = answers_behind(answers, found, shown["item"])
        clusters = {cluster_title(label, names): label for label in range(found.k if len(table) else 0)}
        for line, entry in zip(self._lines, shown.to_dict("records"), strict=False):
            now = f"Not pinned: {cluster_title(entry['cluster'], names)}"
            pin = entry["cluster"] if entry["item"] in self._model.pins else _NOT_PINNED
            options = {now if pin == _NOT_PINNED else "Remove the pin": _NOT_PINNED, **clusters}
            line.show(entry["item"], disagreement(entry, evidence, guide.subject, tiles, names), options, pin)
        if self._list.objects != (layouts := [line.layout for line in self._lines[: len(shown)]]):
            self._list.objects = layouts
        about = (
            "Open a line for the answers behind it. If you know better, pin the item, and the rest follows."
        )
        self._body.object = tag("p", about, class_="muted") if len(table) else ""
        if guide.by_features is None:
            return f"The {guide.subject} {'help' if guide.used else 'are of no use here'}.", guide.verdict
        return f"People and {guide.subject} disagree on {counted(len(table), 'item')}.", guide.verdict

    def _pin(self, item: str, label: int) -> None:
        if self._result is not None:
            self._model.pin(item, None if label == _NOT_PINNED else label, self._result.clustering)


class _Line:
    def __init__(self, pin: Callable[[str, int], None]) -> None:
        self._item, self._about = "", sheet()
        self._choice = Field("select", "Pin to", on_edit=lambda label: pin(self._item, label))
        self.layout = row(
            self._about, Form(self._choice, sizing_mode="fixed", width=210, margin=(14, 0, 0, 12))
        )

    def show(self, item: str, markup: str, options: dict[str, int], pin: int) -> None:
        self._item, self._about.object = item, markup
        self._choice.update(options=options, value=pin)
