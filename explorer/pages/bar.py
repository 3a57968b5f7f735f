"""The strip above every page."""

from base64 import b64encode
from collections.abc import Callable
from typing import Any

import param

from explorer.pages.component import Component
from explorer.pages.panes import static


class Bar(Component):
    """Shows the introduction, progress, problems and what every page can do, and keeps the address bar current."""

    intro = param.String()
    problem = param.String()
    state = param.String("busy", doc="busy, partial (some of the new result is shown), ready or outdated.")
    project = param.Dict({}, doc="The open project's id, name, files and news; empty if the page has none.")
    question = param.Dict({}, doc="The `text` and the `choices` of a question that waits for the user.")
    has_result = param.Boolean(True)
    progress = param.List([0, ""])
    downloads = param.List()
    query = param.String()
    title = param.String()
    python = param.String(doc="What “Copy as Python” copies.")
    resettable = param.Boolean(True)
    owns_window = param.Boolean(False)

    _esm = "\n".join(static("snapshot.js", "menus.js", "connection.js", "project.js", "bar.js"))
    _stylesheets = static("bar.css")

    def __init__(self, on_request: Callable[[dict[str, Any]], None], **params: Any) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0, **params)
        self._on_request = on_request

    def send_file(self, name: str, content: bytes) -> None:
        self.send({"name": name, "base64": b64encode(content).decode()})

    def confirm(self, text: str) -> None:
        self.send({"text": text})

    def go_to(self, address: str) -> None:
        self.send({"address": address})

    def receive(self, message: dict[str, Any]) -> None:
        self._on_request(message)
