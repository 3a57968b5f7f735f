"""Uploads of answers, with a form for naming the columns that were not recognised."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from explorer.core import InputError
from explorer.crowd import Answers
from explorer.files import UnknownColumns, read_answers
from explorer.pages.fields import across, button, down, note, select
from explorer.pages.form import Field
from explorer.pages.page import Page
from explorer.pages.upload import TableUpload, TableUploads
from explorer.plots.tables import tag

_ROLES = {
    "item_a": "First item",
    "item_b": "Second item",
    "item_c": "Third item",
    "item_d": "Fourth item",
    "answer": "Answer",
    "worker": "Worker",
    "seconds": "Seconds",
}
_NONE = "(none)"


class ColumnMapping(TableUploads):
    """Also asks, in `fields`, which column of a table of answers is which."""

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self._form = down()
        self.fields = down(self.fields, self._form)

    def upload(
        self, label: str, layout: str, keep: Callable[[Answers, TableUpload], object], adds_up: bool = False
    ) -> Field:
        """A button for one or more files of answers."""

        def keep_and_close(answers: Answers, upload: TableUpload) -> None:
            keep(answers, upload)
            self.close()

        return self.button(label, layout, read_answers, keep_and_close, multiple=True, adds_up=adds_up)

    def failed(self, upload: TableUpload, error: InputError) -> None:
        if isinstance(error, UnknownColumns):
            self._ask(error.header, upload)

    def _ask(self, header: Sequence[str], upload: TableUpload) -> None:
        choices = {role: select(label, [_NONE, *filter(None, header)]) for role, label in _ROLES.items()}

        def chosen() -> None:
            columns = {role: choice.value for role, choice in choices.items() if choice.value != _NONE}
            if missing := [role for role in ("item_a", "item_b", "answer") if role not in columns]:
                choices[missing[0]].complain("Choose a column for this.")
            else:
                self.load(replace(upload, options=upload.options | {"columns": columns}))

        self._form.children = [
            note(tag("h3", "Which column is which? Two items and the answer are needed.")),
            across(*choices.values()),
            across(
                button("Read with these columns", chosen, look="main", width=200),
                button("Close", self.close, width=100),
            ),
        ]

    def close(self) -> None:
        self._form.children = []
