"""What the tabs share."""

from functools import partial
from typing import Any

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import caution
from explorer.analysis.report import Report
from explorer.crowd import Clustering
from explorer.crowd.sorts.method import CONSENSUS
from explorer.models.answers import AnswersModel
from explorer.pages.fields import across
from explorer.pages.form import Field, Form
from explorer.pages.panes import column, html, static
from explorer.plots.tables import headline, tag
from explorer.plots.trust import (
    ItemTiles,
)

sheet = partial(html, stylesheets=static("content.css", "perception.css", "answers.css"))


def lacking(found: Clustering, what: str) -> str:
    """How to get what this result does not have."""
    if found.method == CONSENSUS:
        return f"A consensus of these answers does not give {what}."
    return f"Only the likelihood method gives {what}. Choose it under Method."


class Tab:
    """Built when first opened: `build` makes the `layout` once, and `show` puts each result into it."""

    layout: Any

    def __init__(self, model: AnswersModel) -> None:
        self._model, self._top = model, sheet()
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def show(self, result: Report) -> None:
        raise NotImplementedError

    def item_tiles(self, analysis: Analysis) -> ItemTiles:
        return ItemTiles(self._model.shown_items(analysis.clustering), self._model.web_images)


class PagedTab(Tab):
    """Shows the first set of answers, a few rows at a time."""

    rows_a_page: int

    def build(self) -> None:
        self._result: Report | None = None
        self._body = self.body()
        self._pager = Field("number", "Page", value=1, width=150, on_edit=self._redraw)
        self._tools = across(*self.tools(), self._pager)
        self.layout = column(self._top, Form(self._tools, margin=(4, 0)), self._body)

    def body(self) -> Any:
        return sheet()

    def tools(self) -> list[Field]:
        return []

    def show(self, result: Report) -> None:
        self._result = result
        analysis = result.analyses[0]
        title, about = self.fill(analysis)
        if warning := caution(analysis.clustering):
            title, about = warning, f"{title} {about}"
        if len(result.analyses) > 1:
            about += f" This is {analysis.data.name}; the second set's tables are in the Download menu."
        self._top.object = headline(title, simulated=analysis.data.simulated) + tag(
            "p", about, class_="muted"
        )

    def fill(self, analysis: Analysis) -> tuple[str, str]:
        """Show the body, and return the headline and the sentences under it."""
        raise NotImplementedError

    def _rows(self, count: int, a_page: int | None = None) -> slice:
        a_page = a_page or self.rows_a_page
        pages = max(-(-count // a_page), 1)
        page = int(min(max(self._pager.value or 1, 1), pages))
        self._pager.update(label=f"Page, of {pages:,}", bounds=(1, pages), value=page, visible=pages > 1)
        return slice((page - 1) * a_page, page * a_page)

    def _go_to_first_page(self, _: object) -> None:
        self._pager.value = 1
        self._redraw()

    def _redraw(self, _: object = None) -> None:
        if self._result is not None:
            self.show(self._result)
