"""Enlarges a picture at a click. Galleries carry thumbnails, and a large picture is sent only when asked for."""

from collections.abc import Callable

import param

from explorer.data.pictures import data_uri
from explorer.pages.component import Component
from explorer.pages.panes import static


class PictureViewer(Component):
    """Serves every `<img data-item="ID">` in the layout that holds it."""

    request = param.List(doc="[number, item id] of the picture that the browser shows.")
    reply = param.List(doc="[number, data URI] of that picture in full size.")

    _esm = "\n".join(static("picture_viewer.js"))
    _stylesheets = static("picture_viewer.css")

    def __init__(self, picture_of: Callable[[str], bytes | None]) -> None:
        super().__init__(margin=0, height=0)
        self._picture_of = picture_of

    @param.depends("request", watch=True)
    def _send_picture(self) -> None:
        match self.request:
            case [int(number), str(item)] if picture := self._picture_of(item):
                self.reply = [number, data_uri(picture)]
