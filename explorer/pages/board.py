"""Shows a sort's figures and lists. The user drags the tree's cut, points at the matrix, and presses buttons."""

from collections.abc import Callable
from functools import partial
from typing import Any

import param

from explorer.analysis.sorts import SortAnalysis
from explorer.pages.component import Component
from explorer.pages.page import Download, PictureInHtml
from explorer.pages.panes import static
from explorer.plots.sorts.matrix import hover_data
from explorer.plots.sorts.parts import picture_styles
from explorer.plots.sorts.pictures import picture_makers
from explorer.plots.sorts.report import STYLES


class Board(Component):
    content = param.String(doc="Markup from `plots.sorts.views`.")
    cells = param.Dict({}, doc="The matrix's `hover_data`.")
    pictures = param.String(doc="The cards' `picture_styles`.")

    _esm = "\n".join(static("board.js"))
    _stylesheets = [*static("content.css", "board.css"), STYLES]

    def __init__(self, on_edit: Callable[[dict[str, Any]], object] = lambda message: None) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._on_edit = on_edit
        self._drawn: tuple[object, ...] = ()

    def show(self, content: str, analysis: SortAnalysis | None = None) -> None:
        self.content = str(content)
        if analysis is not None and (analysis.study, analysis.cards) != self._drawn:
            self._drawn = analysis.study, analysis.cards
            self.param.update(cells=hover_data(analysis), pictures=picture_styles(analysis.cards))

    def receive(self, message: dict[str, Any]) -> None:
        self._on_edit(message)


def picture_downloads(analysis: SortAnalysis, stem: Callable[[str], str] = str.lower) -> dict[str, Download]:
    def content(draw: Callable[[], str], kind: str) -> bytes:
        svg = draw().encode()
        return svg if kind == "svg" else PictureInHtml(b"<style>.slide { width: max-content }</style>" + svg)

    return {
        f"{title} ({kind.upper()})": (f"{stem(title)}.{kind}", partial(content, draw, kind))
        for title, draw in picture_makers(analysis).items()
        for kind in ("svg", "png")
    }
