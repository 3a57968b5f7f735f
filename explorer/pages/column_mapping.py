"""Uploads of answers, with a form for naming the columns that were not recognised."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from explorer.analysis.same_study import is_same_study
from explorer.core import InputError, Undecided, counted
from explorer.crowd import Answers
from explorer.data.answer_roles import ROLES, TABLE_KINDS
from explorer.datasets.own_answers import AnswersBatch
from explorer.files import UnknownColumns, read_answers
from explorer.pages.fields import across, button, down, note
from explorer.pages.form import Field
from explorer.pages.page import Page
from explorer.pages.upload import TableUpload, TableUploads
from explorer.plots.tables import table, tag

_NONE = "(none)"
_COLUMNS_SHOWN = 40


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

    def project_answers(self, label: str, layout: str, use: Callable[..., object]) -> Field:
        """A button for the project's answers, which asks before it replaces any. `use` is like `AnswersModel.use`."""

        def keep(answers: Answers, upload: TableUpload) -> None:
            model, how = self._page.model, upload.choices.get("how")
            own = model.project.answers
            if how == "add" or (own and upload.previous is not None):  # read again, so other batches stay
                batch = AnswersBatch(answers, upload.name, upload.options, upload.choices.get("repeated"))
                model.load_batch(batch, upload.previous)
            elif how is None and own is not None and is_same_study(own.answers, answers):
                ways = {"Add to them": "add", "Replace them": "replace", "Begin a new project": "begin"}
                raise Undecided(
                    f"This project has {counted(len(own.answers), 'answer')} already, from {own.name}. "
                    f"What would you like to do with the {len(answers):,} in {upload.name}?",
                    {label: {"how": way} for label, way in ways.items()},
                )
            else:
                use(answers, upload.name, read_options=upload.options, new_project=how and how == "begin")
                self.forget("Add a batch")

        return self.upload(label, layout, keep)

    def failed(self, upload: TableUpload, error: InputError) -> None:
        if isinstance(error, UnknownColumns):
            self._ask(error, upload)

    def _ask(self, error: UnknownColumns, upload: TableUpload) -> None:
        rows = error.first_rows
        nameless = [column for column in rows.columns if isinstance(column, int)]
        options = (
            {_NONE: _NONE}
            | {f"Column {at}": str(at) for at in nameless}
            | {name: name for name in error.header}
        )
        # One field for each role, so that a column stays chosen when the kind of file is changed.
        choices = {
            role: Field("select", label, value=_NONE, options=options, width=200)
            for role, label in ROLES.items()
        }
        advice, offered = note(), across()

        def offer(name: str) -> None:
            advice.value = tag("p", TABLE_KINDS[name].advice)
            offered.children = [choices[role] for role in TABLE_KINDS[name].roles]

        def chosen() -> None:
            kind = TABLE_KINDS[holds.value]
            columns = {role: choices[role].value for role in kind.roles if choices[role].value != _NONE}
            if missing := [role for role in kind.needed if role not in columns]:
                choices[missing[0]].complain("Choose a column for this.")
            else:
                self.load(
                    replace(upload, options=upload.options | {"columns": columns, "layout": kind.layout})
                )

        kinds = {each.label: name for name, each in TABLE_KINDS.items()}
        holds = Field("select", "The file holds", value=error.kind, options=kinds, width=400, on_edit=offer)
        offer(error.kind)
        self._form.children = [
            note(tag("h3", "Which column is which?") + _opening(rows)),
            across(holds, advice),
            offered,
            across(
                button("Read with these columns", chosen, look="main", width=200),
                button("Close", self.close, width=100),
            ),
        ]

    def close(self) -> None:
        self._form.children = []


def _opening(rows: pd.DataFrame) -> Markup:
    shown = rows.iloc[:, :_COLUMNS_SHOWN]
    names = [f"Column {name}" if isinstance(name, int) else name for name in shown.columns]
    cells = [[tag("span", cell, class_="clipped", title=cell) for cell in row] for row in shown.to_numpy()]
    return tag("div", table(names, cells), class_="opening")
