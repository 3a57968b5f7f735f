"""The fields in which the user chooses who counts in a sort, which segments to compare, and what the report has."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.roster import RULES
from explorer.analysis.sorts.segments import REST, segment_sizes
from explorer.core import InputError
from explorer.models.sorts import SortsModel
from explorer.pages.fields import across, button, down, note, section, text
from explorer.pages.form import Field
from explorer.plots.sorts.parts import about
from explorer.plots.sorts.report import SECTIONS

Segments = dict[str, dict[str, int]]
_NO_COLUMNS = (
    "To compare two segments takes columns about people: beside their sorts, in a file under More files, "
    "or from the questions that a live study asks first."
)


class WhoCounts:
    """It follows the model, and not only the result, so that choices which leave nobody can be taken back."""

    def __init__(self, model: SortsModel) -> None:
        self._model, self._segments = model, Segments()
        with suppress(InputError):  # a filter that leaves nobody gives no result to take these from
            self._segments = segment_sizes(model.known_about_people()) if model.edits.only else {}
        meanings = " ".join(f"{rule.capitalize()}: {meaning}." for rule, meaning in RULES.items())
        self._rules = Field("checklist", "Leave out by rule", meanings, [], on_edit=model.set_rules)
        self._rules.options = {rule.capitalize(): rule for rule in RULES}
        self._column = Field(
            "select", "Filter by", "A column about people.", on_edit=lambda _: self._follow()
        )
        self._values = Field("checklist", "Keep", "Only these people count.", [], on_edit=self._filter)
        self._filters = across(self._column, self._values)
        self._everybody = button("Count everybody again", model.count_everybody, look="quiet")
        self.field = down(section("People"), self._rules, self._filters, self._everybody)
        model.on_change(self._follow)
        self._follow()

    def show(self, analysis: SortAnalysis) -> None:
        roster = analysis.study.roster
        with self.field.changing():
            self.field.visible = roster is not None
            if roster is not None:
                self._segments = roster.segments
                self._rules.options = {roster.title(rule): rule for rule in RULES}
            self._follow()

    def _follow(self) -> None:
        edits, segments = self._model.edits, self._segments
        columns = sorted(segments, key=lambda column: column not in edits.only)
        column = self._column.value if self._column.value in columns else next(iter(columns), "")
        sizes, wanted = segments.get(column, {}), edits.only.get(column, ())
        with self.field.changing():
            self._rules.value = list(edits.rules)
            self._column.update(options={name: name for name in segments}, value=column)
            self._values.update(options=_options(sizes, wanted), value=list(wanted or sizes))
            self._filters.visible = bool(columns)
            self._everybody.visible = bool(edits.rules or edits.only or edits.left_out)

    def _filter(self, wanted: list[str]) -> None:
        if not wanted:
            raise InputError("Keep at least one.")
        column = self._column.value
        self._model.filter(column, None if set(wanted) >= set(self._segments[column]) else wanted)


class WhichSegments:
    def __init__(self, model: SortsModel) -> None:
        self._model, self._segments = model, Segments()
        self._column = Field("select", "Compare by", width=280, on_edit=self._choose_column)
        self._sides = [
            Field("select", label, width=240, on_edit=partial(self._choose_side, side))
            for side, label in enumerate(("First segment", "Second segment"))
        ]
        self._note = note()
        self.field = down(across(self._column, *self._sides), self._note)

    def show(self, analysis: SortAnalysis) -> None:
        roster = analysis.study.roster
        self._segments = segments = roster.segments if roster else {}
        column, *sides = self._model.edits.compare or (None, [], [])
        with self.field.changing():
            columns = {"Choose a column about people…": None} | {name: name for name in segments}
            self._column.update(
                options=columns, value=column if column in segments else None, visible=bool(segments)
            )
            for field, wanted, others in zip(self._sides, sides, ({}, {REST: ""}), strict=True):
                chosen = wanted[0] if wanted else ""
                options = {name: name for name in [*segments.get(column or "", ()), *wanted[:1]]} | others
                field.update(options=options, value=chosen, visible=column in segments)
            self._note.value = about(analysis.why_not_compared if segments or not roster else _NO_COLUMNS)

    def _choose_column(self, column: str | None) -> None:
        self._model.compare(column, *list(self._segments.get(column or "", ()))[:2])

    def _choose_side(self, side: int, value: str) -> None:
        column, *sides = self._model.edits.compare
        if [value] == sides[1 - side]:
            sides[1 - side] = sides[side] or next([each] for each in self._segments[column] if each != value)
        sides[side] = [value] if value else []
        self._model.compare(column, *sides)


class WhatToReport:
    def __init__(self, model: SortsModel) -> None:
        def choose(name: str) -> Callable[[Any], None]:
            return lambda value: model.set_report(**{name: value})

        self._model = model
        self._title = text("Title", help="By default the name of the data.", on_edit=choose("title"))
        self._sections = Field(
            "checklist", "Sections", "The findings always come first.", on_edit=choose("sections")
        )
        self._sections.options = {name: name for name in SECTIONS}
        self._ids = Field("switch", "List participants' ids", on_edit=choose("ids"))
        where = note(about("Download has the report."))
        self.field = Field("fold", "Report", children=[self._title, self._sections, self._ids, where])
        self.show()

    def show(self) -> None:
        chosen = self._model.edits.report
        with self.field.changing():
            self._title.value, self._ids.value = chosen.get("title", ""), chosen.get("ids", False)
            self._sections.value = list(chosen.get("sections", SECTIONS))


def _options(sizes: dict[str, int], chosen: Sequence[str]) -> dict[str, str]:
    options = {f"{segment} ({size:,})": segment for segment, size in sizes.items()}
    return options | {segment: segment for segment in chosen if segment not in sizes}
