"""The `sorts` page: people's piles in; a matrix, a tree and named groups out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables, verdicts
from explorer.collect.store import shared_store
from explorer.core import InputError
from explorer.datasets import sample_path
from explorer.models.sorts import SortsModel
from explorer.pages.board import Board, picture_downloads
from explorer.pages.column_mapping import ColumnMapping
from explorer.pages.fields import across, button, note, section, tabs
from explorer.pages.form import Field, Form
from explorer.pages.group_naming import GroupNaming
from explorer.pages.page import Download, Page, csv_download
from explorer.pages.sort_choices import WhatToReport, WhichSegments, WhoCounts
from explorer.pages.sort_files import SortFiles
from explorer.pages.study_access import Guest, load_study
from explorer.plots.sorts import names, people, views
from explorer.plots.sorts.report import STYLES, sort_report
from explorer.plots.tables import headline, notes_list, tag

_VIEWS: dict[str, Callable[[SortAnalysis], Markup]] = {
    "tree": partial(views.tree_view, draggable=True),
    "groups": views.groups_caption,
    "matrix": views.matrix_view,
    "map": views.map_view,
    "items": views.items_view,
    "categories": names.categories_view,
    "names": names.names_editor,
    "people": people.people_editor,
    "segments": people.segments_view,
    "enough": people.enough_view,
}
_POLL_MS = 2000
_CARD_STYLES = ".column.group-cards { display: grid; } .column.card { gap: 6px; }"
_TAB_STYLES = ".tabs { flex-wrap: wrap; }"


class SortsPage(Page):
    """The `sorts` page. It opens on a simulated example; `page.model.use(answers)` shows your own.

    Parameters
    ----------
    model : SortsModel, optional
        The model to show. By default a new one.
    **inputs
        Inputs to set on the model.
    """

    slug = "sorts"
    title = "Analyse a sort"
    intro = "Load a card sort, and get the groups that people agree on, with their names."
    model_type = SortsModel
    shares_examples = True

    def prepare(self) -> None:
        self._guest, self._loaded_changes = Guest(self._served), -1
        if self.model.study:
            self._follow_study()
            if self._served:
                pn.state.add_periodic_callback(self._follow_study, _POLL_MS)

    def _follow_study(self) -> None:
        """New sorts wait until the last ones are drawn, so that a busy class cannot keep the page blank."""
        if not self.model.study or (self.result is not None and self.bar.state in ("busy", "partial")):
            return
        try:
            changes = shared_store().changes(self._guest.study(self.model.study).id)
            if changes != self._loaded_changes:
                self._loaded_changes = changes
                load_study(self.model, self._guest)
                self.report("", "study")
        except InputError as error:
            self.report(str(error), "study")

    def controls(self) -> list[Field]:
        layouts = (
            "CSV or xlsx: a row for each person and item (worker, item, group), items × people, or an export from "
            "OptimalSort, UXtweak or kardSort. A similarity matrix or odd-one-out triplets work too."
        )
        self._uploads, self._loaded, self._notes = ColumnMapping(self), note(), note()
        self._example_button = button("", self._switch, look="quiet", visible=False)
        self._choose_button = button("Choose K for me", partial(self._cut, 0), look="quiet", visible=False)
        self._who, self._report = WhoCounts(self.model), WhatToReport(self.model)
        self._files = SortFiles(self.model, self._uploads)
        return [
            section("Data"),
            self._uploads.project_answers("Upload sorts", layouts, self._use),
            self._loaded,
            self._files.field,
            self._example_button,
            section("Groups"),
            self.control("k", typed=True),
            self._choose_button,
            across(self.control("linkage"), self.control("seed", typed=True)),
            self._who.field,
            self._report.field,
            self._notes,
        ]

    def content(self) -> list[Any]:
        self._headline, self._board, self._naming = note(), Board(self._edit), GroupNaming(self._rename)
        self._segments = WhichSegments(self.model)
        top = self._uploads.fields, self._headline, tabs(self.model), self._segments.field
        return [
            Form(*top, stylesheets=[_TAB_STYLES], margin=(4, 0, 0, 0)),
            self._board,
            Form(self._naming.field, stylesheets=[STYLES, _CARD_STYLES]),
        ]

    def show(self, result: SortAnalysis) -> None:
        model, data = self.model, self.model.data
        analysis = model.named_result(result)
        self._headline.value = headline(analysis.headline, simulated=data.simulated)
        self._board.show(_VIEWS[model.view](analysis), analysis)
        self._naming.field.visible = model.view == "groups"
        if model.view == "groups":
            self._naming.show(analysis)
        self._segments.field.visible = model.view == "segments"
        self._files.show(analysis)
        self._segments.show(analysis)
        self._who.show(analysis)
        self._report.show()
        self._loaded.value = tag(
            "p",
            tag("b", f"{data.name}. " if data.description else data.name),
            data.description,
            class_="muted",
        )
        is_offered = model.own is not None or not model.suggested()["example"]
        self._example_button.update(
            label="Show the example" if model.own else "Show your sorts", visible=is_offered
        )
        self._choose_button.visible = model.k > 0
        notes = verdicts.notes(analysis)
        self._notes.value = tag("h3", "Notes", class_="section") + notes_list(notes) if notes else ""

    def downloads(self, result: SortAnalysis) -> dict[str, Download]:
        analysis, data = self.model.named_result(result), self.model.data
        count = len(analysis.study.piles or ())
        of_some = f"-{count}-of-{count + analysis.left_out}-people" if analysis.left_out else ""
        chosen = {**self.model.edits.report}
        title = chosen.pop("title", "").strip() or data.name

        def stem(what: str) -> str:
            return "simulated-" * data.simulated + what.lower().replace("'", "").replace(" ", "-") + of_some

        def report() -> bytes:
            return sort_report(analysis, title, data.simulated, **chosen).encode()

        offers: dict[str, Download] = {"Report (HTML)": (f"{stem('Sort report')}.html", report)}
        offers |= picture_downloads(analysis, stem)
        for name, make in tables.makers(analysis, to_read=True).items():
            offers[f"{name} (CSV)"] = csv_download(stem(name), make)
        offers["Example file (simulated)"] = ("sorts.csv", sample_path("sorts.csv").read_bytes)
        return offers

    def _use(self, *answers: Any, **options: Any) -> None:
        self.model.use(*answers, **options)
        self.model.study = ""
        self.report("", "study")

    def _switch(self) -> None:
        self.model.param.update(example=not self.model.example, k=0, study="")

    def _cut(self, k: int) -> None:
        self.model.k = k

    def _edit(self, message: dict[str, Any]) -> None:
        model, shown = self.model, self.result
        try:
            match message:
                case {"k": int(k)} if shown is not None and 1 <= k <= len(shown.items):
                    self._cut(k)
                case {"do": "merge", "ticked": list(ticked), "text": str(into)}:
                    if len(ticked) < (1 if into.strip() else 2):
                        raise InputError("Tick two or more names to merge, or one and type its new name.")
                    model.merge_names(ticked, into, shown)
                case {"do": "accept", "names": list(suggested)}:
                    model.accept_names(suggested, shown)
                case {"do": "part", "spelling": str(spelling)}:
                    model.part_name(spelling, shown)
                case {"do": "given", "ticked": list(ticked)}:
                    model.switch_categories(ticked, shown)
                case {"do": "leave out", "person": str(person)}:
                    model.leave_out(person)
                case {"do": "count", "person": str(person)}:
                    model.count(person)
        except InputError as error:
            self.report(str(error))

    def _rename(self, label: int, name: str) -> None:
        self.model.name_group(label, name, self.result)
