"""HTML in which pairs of items have the buttons Same, Different and Unsure."""

from collections.abc import Callable
from typing import Any

import param

from explorer.analysis.own_judgement import SAID
from explorer.core import InputError
from explorer.pages.component import Component
from explorer.pages.panes import static


class PairButtons(Component):
    """Serves the buttons of `plots.matching` in its `object`. A click names its pair, so cannot hit the next."""

    object = param.String(doc="Markup, which must come from `plots.tables.tag`.")

    _esm = "\n".join(static("pair_buttons.js"))

    def __init__(self, on_verdict: Callable[[str, str, bool | None], Any]) -> None:
        styles = static("content.css", "perception.css", "answers.css")
        super().__init__(stylesheets=styles, sizing_mode="stretch_width", margin=0)
        self._on_verdict = on_verdict

    def receive(self, message: dict[str, Any]) -> None:
        match message:
            case {"pair": [str(one), str(other)], "verdict": str(label)} if label in SAID:
                try:
                    self._on_verdict(one, other, SAID[label])
                except InputError as error:
                    self.send({"problem": str(error)})
