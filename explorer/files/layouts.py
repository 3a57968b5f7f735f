"""The table of layouts that `read_answers` knows. A new layout is one file and one line here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from explorer.data.answer_synonyms import ANSWER_COLUMNS
from explorer.data.answers import Answers
from explorer.data.header import Columns
from explorer.files import answer_rows, matrix, sort_columns, sort_grid, sort_piles, sort_rows, triplets
from explorer.files.answer_columns import names_a_pair
from explorer.files.exports import label_studio, mturk, toloka, zooniverse
from explorer.files.exports.reading import export_answers
from explorer.files.exports.submissions import Submission
from explorer.files.stated import Stated
from explorer.files.table import Table

Recogniser = Callable[[Table, Stated], bool]


@dataclass(frozen=True)
class Layout:
    """One way to lay out answers in a table.

    `recognises` and `read` get the table and what the user has stated about it. `columns` are
    names, with their synonyms, that help to find the header and the sheet. `mappable` are the names that the
    user may map for this layout, besides those of a row for each answer.
    """

    label: str
    recognises: Recogniser
    read: Callable[[Table, Stated], Answers]
    columns: Columns = field(default_factory=dict)
    mappable: tuple[str, ...] = ()


def export(
    platform: str,
    recognises: Recogniser,
    submissions: Callable[[Table], Iterable[Submission]],
    columns: Columns,
) -> Layout:
    """A platform's export, whose file only has to list the submissions."""
    return Layout(platform, recognises, partial(export_answers, platform, submissions), columns)


LAYOUTS = {
    "mturk": export("Mechanical Turk", mturk.recognises, mturk.submissions, mturk.COLUMNS),
    "toloka": export("Toloka", toloka.recognises, toloka.submissions, toloka.COLUMNS),
    "zooniverse": export("Zooniverse", zooniverse.recognises, zooniverse.submissions, zooniverse.COLUMNS),
    "label-studio": export(
        "Label Studio", label_studio.recognises, label_studio.submissions, label_studio.COLUMNS
    ),
    "triplets": Layout(
        "Forced choices", triplets.recognises, triplets.read, triplets.COLUMNS, triplets.MAPPABLE
    ),
    "matrix": Layout("Square matrix", matrix.recognises, matrix.read),
    "pile-columns": Layout(
        "A column for each pile", sort_columns.recognises, sort_columns.read, sort_columns.COLUMNS
    ),
    "sort-piles": Layout("A row for each pile", sort_piles.recognises, sort_piles.read),
    "sort-rows": Layout(
        "A row for each person and item",
        sort_rows.recognises,
        sort_rows.read,
        sort_rows.COLUMNS,
        sort_rows.MAPPABLE,
    ),
    "sort-grid": Layout("Items × people", sort_grid.recognises, sort_grid.read),
    "rows": Layout(
        "A row for each answer",
        lambda table, stated: names_a_pair(table, stated.columns),
        answer_rows.read,
        ANSWER_COLUMNS,
    ),
}
"""The first that finds evidence of itself in a table reads it."""


def layout_of(table: Table, stated: Stated) -> Layout | None:
    if stated.layout:
        return LAYOUTS[stated.layout]
    return next((layout for layout in LAYOUTS.values() if layout.recognises(table, stated)), None)


def known_columns() -> Columns:
    """Every layout's columns. Where two share a name, it has the synonyms of both."""
    known: dict[str, list[str]] = {}
    for layout in LAYOUTS.values():
        for name, synonyms in layout.columns.items():
            known.setdefault(name, []).extend(synonyms)
    return known
