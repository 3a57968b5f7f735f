"""The second paper's Figure 1, with seeds that can be dragged."""

from collections.abc import Callable
from typing import Any

import param

from explorer.analysis.misleading_seeds import THINGS_TO_TRY, MisleadingSeeds
from explorer.pages.component import Component
from explorer.pages.fields import across, button
from explorer.pages.form import Form
from explorer.pages.panes import column, html, static
from explorer.plots.misleading_seeds import SeedPanels
from explorer.plots.tables import card, headline, notes_list, tag


class Handles(Component):
    picture = param.String()
    handles = param.List()

    _esm = static("handles.js")[0]
    _stylesheets = static("handles.css")

    def __init__(self, on_move: Callable[[int, float, float], None]) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._on_move = on_move

    def _handle_msg(self, message: Any) -> None:
        match message:
            case {"index": int(index), "at": [int(x) | float(x), int(y) | float(y)]}:
                if 0 <= index < len(self.handles):
                    self._on_move(index, x, y)


def announce_handles() -> Any:
    """A hidden pane for a page that builds the view later: a browser only learns of components as the page loads."""
    handles = Handles(lambda *_: None)
    handles.visible = False
    return handles


class MisleadingSeedsView:
    """Shows results of `misleading_seeds`, and writes moves into the `dragged` parameter of any model."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._top, self._stage, self._notes = html(), Handles(self._move), html()
        presets = (
            button(label, action, width=190)
            for label, action in (
                ("Misleading seeds", lambda: model.param.update(dragged="")),
                ("Representative seeds", lambda: model.param.update(dragged=self._result.representative)),
            )
        )
        self.layout = column(self._top, self._stage, Form(across(*presets), margin=(4, 0)), self._notes)

    def show(self, result: MisleadingSeeds) -> None:
        self._result, self._panels = result, SeedPanels(result)
        self._top.object = headline(result.headline, simulated=True)
        self._stage.param.update(picture=str(self._panels.picture()), handles=self._panels.handles())
        trials = card(
            "Things to try", tag("ol", *(tag("li", text) for text in THINGS_TO_TRY), style="margin:0")
        )
        self._notes.object = trials + notes_list(result.notes)

    def _move(self, handle: int, x: float, y: float) -> None:
        seed, point = self._panels.locate(handle, x, y)
        self._model.dragged = self._result.moved(self._model.dragged, seed, point)
