"""Uploads of answers, with a form for naming the columns that were not recognised."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from explorer.analysis.same_study import is_same_study
from explorer.core import InputError, Undecided, counted
from explorer.crowd import Answers
from explorer.datasets.own_answers import AnswersBatch
from explorer.files import UnknownColumns, read_answers
from explorer.pages.fields import across, button, down, note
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
    "item": "Item",
    "group": "Pile",
    "group_name": "Pile's name",
    "odd": "Odd one out",
    "anchor": "Anchor",
    "nearer": "Nearer item",
    "farther": "Farther item",
}


class _Kind(NamedTuple):
    label: str
    advice: str
    roles: tuple[str, ...]
    needed: tuple[str, ...]


_KINDS = {
    "groupings": _Kind(
        "Pairs or small groups",
        "Two items and the answer are needed.",
        ("item_a", "item_b", "item_c", "item_d", "answer", "worker", "seconds"),
        ("item_a", "item_b", "answer"),
    ),
    "sort": _Kind(
        "Sorts: a row for each person and item",
        "The person (worker), the item and its pile are needed.",
        ("worker", "item", "group", "group_name"),
        ("worker", "item", "group"),
    ),
    "grid": _Kind(
        "Sorts: a grid of items and people",
        "Choose the one column that names the rows: they are items, or people (workers).",
        ("item", "worker"),
        (),
    ),
    "odd": _Kind(
        "Odd one out",
        "Choose three items and the odd one's id or position, or the two that are alike and the odd one.",
        ("item_a", "item_b", "item_c", "odd", "worker", "seconds"),
        ("item_a", "item_b", "odd"),
    ),
    "nearer": _Kind(
        "The nearer of two",
        "Choose the anchor and the nearer item, and then the farther one or else the two that were offered.",
        ("anchor", "nearer", "farther", "item_a", "item_b", "worker"),
        ("anchor", "nearer"),
    ),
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
        nameless = {f"Column {at}: {', '.join(cells)[:40]}…": str(at) for at, cells in error.samples.items()}
        options = {_NONE: _NONE} | nameless | {name: name for name in error.header}
        # One field for each role, so that a column stays chosen when the kind of file is changed.
        choices = {
            role: Field("select", label, value=_NONE, options=options) for role, label in _ROLES.items()
        }
        advice, offered = note(), across()

        def offer(name: str) -> None:
            advice.value = tag("p", _KINDS[name].advice)
            offered.children = [choices[role] for role in _KINDS[name].roles]

        def chosen() -> None:
            kind = _KINDS[holds.value]
            columns = {role: choices[role].value for role in kind.roles if choices[role].value != _NONE}
            needed = kind.needed or (() if columns else kind.roles)
            if missing := [role for role in needed if role not in columns]:
                choices[missing[0]].complain("Choose a column for this.")
            else:
                self.load(replace(upload, options=upload.options | {"columns": columns}))

        kinds = {each.label: name for name, each in _KINDS.items()}
        holds = Field("select", "The file holds", value=error.kind, options=kinds, width=320, on_edit=offer)
        offer(error.kind)
        self._form.children = [
            note(tag("h3", "Which column is which?")),
            across(holds, advice),
            offered,
            across(
                button("Read with these columns", chosen, look="main", width=200),
                button("Close", self.close, width=100),
            ),
        ]

    def close(self) -> None:
        self._form.children = []
