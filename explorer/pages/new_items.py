"""“Place new items”: next week's file, put into the groups on show."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from markupsafe import Markup

from explorer.core import InputError
from explorer.data import Features, Items
from explorer.files.features import read_content
from explorer.pages.fields import across, button, note
from explorer.pages.form import Form
from explorer.pages.page import Download, Page, csv_download
from explorer.pages.panes import column, html, static
from explorer.pages.upload import TableUpload, TableUploads
from explorer.plots.new_items import placed_groups, placed_summary
from explorer.plots.tables import tag

Place = Callable[[Features | Items], pd.DataFrame]
_LABEL, _DOWNLOAD = "Place new items", "New items"


class NewItems:
    """Put `button` in the sidebar and `layout` above the result. The file is the project's, and follows each result."""

    def __init__(self, page: Page, uploads: TableUploads) -> None:
        self._page, self._uploads = page, uploads
        self._place: Place | None = None
        about = (
            "Next week's texts, pictures or numbers. They go into the groups on show, which do not change."
        )
        self.button = uploads.button(_LABEL, about, self._read, self._keep, multiple=True)
        self._summary, self._groups = (
            note(),
            html(stylesheets=static("content.css", "perception.css", "new_items.css")),
        )
        download = partial(page._on_request, {"label": _DOWNLOAD})
        self._download = button("Download the table", download, look="main", width=170)
        bar = across(self._summary, self._download, button("Remove", self._remove, look="quiet", width=80))
        self.layout = column(Form(bar, margin=(0, 0, 4, 0)), self._groups, visible=False)

    def show(self, place: Place | None) -> None:
        """`place` is None if the result on show cannot place items."""
        self._place, project = place, self._page.model.project
        new, name = project.new_items, project.file_names.get("new_items", "your file")
        self.button.update(disabled=place is None)
        self.layout.visible = place is not None and new is not None
        if place is None or new is None:
            return

        def drawn() -> tuple[Markup, Markup]:
            try:
                table = place(new)
            except InputError as error:
                return tag("p", f"{name} cannot be placed. {error}", class_="warning"), Markup()
            return placed_summary(table, name), placed_groups(
                table, new if isinstance(new, Items) else new.content
            )

        def fill(parts: tuple[Markup, Markup]) -> None:
            self._summary.value, self._groups.object = parts
            self._download.update(disabled=not parts[1])

        self._summary.value = tag("p", f"Placing the items of {name}…", class_="muted")
        self._page.in_background("new items", drawn, fill)

    def downloads(self) -> dict[str, Download]:
        place, new = self._place, self._page.model.project.new_items
        return (
            {}
            if place is None or new is None
            else {_DOWNLOAD: csv_download("new-items", partial(place, new))}
        )

    def _read(self, files: Any, **options: Any) -> Features | Items:
        """A file that cannot be placed is refused here, and leaves the last one in the project."""
        if (place := self._place) is None:
            raise InputError("There are no groups on show that new items could be placed in.")
        new = read_content(files, **options)
        place(new)
        return new

    def _keep(self, new: Features | Items, upload: TableUpload) -> None:
        self._edit(f"loading {upload.name}", new, upload.name)

    def _remove(self) -> None:
        self._uploads.forget(_LABEL)
        self._edit("removing the new items", None, None)

    def _edit(self, label: str, new: Features | Items | None, name: str | None) -> None:
        self._page.model.edit(label, {("new_items", ""): new, ("file_names", "new_items"): name})
