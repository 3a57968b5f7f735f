"""Shows a sort's figures, and lets the user drag the tree's cut and point at the matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import param

from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.study import SortStudy
from explorer.pages.component import Component
from explorer.pages.page import Download, PictureInHtml
from explorer.pages.panes import static
from explorer.plots.sorts.matrix import hover_data
from explorer.plots.sorts.report import STYLES, picture_makers


class Board(Component):
    content = param.String(doc="Markup from `plots.sorts.views`.")
    cells = param.Dict({}, doc="The matrix's `hover_data`.")

    _esm = "\n".join(static("board.js"))
    _stylesheets = [*static("content.css", "board.css"), STYLES]

    def __init__(self, on_cut: Callable[[int], object] = lambda k: None) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._on_cut = on_cut
        self._study: SortStudy | None = None

    def show(self, content: str, analysis: SortAnalysis | None = None) -> None:
        self.content = str(content)
        if analysis is not None and analysis.study is not self._study:
            self._study, self.cells = analysis.study, hover_data(analysis)

    def receive(self, message: dict[str, Any]) -> None:
        match message:
            case {"k": int(k)} if self._study and 1 <= k <= self._study.answers.n_items:
                self._on_cut(k)


def picture_downloads(analysis: SortAnalysis, prefix: str = "") -> dict[str, Download]:
    def content(draw: Callable[[SortAnalysis], str], kind: str) -> bytes:
        svg = draw(analysis).encode()
        return svg if kind == "svg" else PictureInHtml(b"<style>.slide { width: max-content }</style>" + svg)

    return {
        f"{title} ({kind.upper()})": (f"{prefix}{file_stem(title)}.{kind}", partial(content, draw, kind))
        for title, draw in picture_makers(analysis).items()
        for kind in ("svg", "png")
    }


def file_stem(title: str) -> str:
    return title.lower().replace("'", "").replace(" ", "-")
