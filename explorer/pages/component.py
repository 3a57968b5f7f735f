"""The base of our own browser components."""

from functools import partial
from typing import Any

import panel as pn
from panel.custom import JSComponent

from explorer.server.session import is_served, scheduler


class Component(JSComponent):
    """A script in `_esm` that exchanges messages with Python. It may import nothing, since the app works offline."""

    __abstract = True

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.on_msg(self._on_message)

    def send(self, message: dict[str, Any]) -> None:
        """Pass a message to the script's `model.on("msg:custom", …)`."""
        self._send_msg(message)

    def receive(self, message: dict[str, Any]) -> None:
        """Take a message from the script's `model.send_msg`."""

    def _on_message(self, event: Any) -> None:
        if not isinstance(event.data, dict):
            return
        if is_served(pn.state.curdoc):
            # Panel may call this without the document's lock, and so in the middle of another update.
            scheduler(pn.state.curdoc)(partial(self.receive, event.data))
        else:
            self.receive(event.data)
