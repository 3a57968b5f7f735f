"""A sort's analysis as one HTML file."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from importlib.resources import files
from pathlib import PurePath

from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables, verdicts
from explorer.analysis.sorts.segments import as_texts
from explorer.core import check_choice
from explorer.plots.sorts import names, people, views
from explorer.plots.sorts.parts import picture_styles
from explorer.plots.tables import headline, notes_list, tag

STYLES = files("explorer.plots.sorts").joinpath("sorts.css").read_text(encoding="utf-8")
_DOCUMENT_STYLES = files("explorer.plots.sorts").joinpath("report.css").read_text(encoding="utf-8")
_METHOD = (
    "The groups have the highest mean adjusted Rand index to people's own sorts that was found by cutting the "
    "tree and then moving single items. Stability and confidence come from resampling the people."
)
SECTIONS: dict[str, Callable[..., Markup]] = {
    "Groups": views.groups_view,
    "Categories": names.categories_view,
    "Tree": views.named_tree,
    "Matrix": views.matrix_view,
    "Map": views.map_view,
    "Segments": people.segments_view,
    "Items": views.items_view,
    "Pile names": names.names_view,
    "People": people.people_view,
    "Enough people?": people.enough_view,
}
_TITLE = "A sort"
_TEXT = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_QUOTED = re.compile(rf"(?<!\w){_TEXT}(?:, {_TEXT})*(?:, …)?")
"""What `data.cells.listed` makes of a file's cells."""


def sort_report(
    analysis: SortAnalysis,
    title: str = _TITLE,
    simulated: bool = False,
    *,
    sections: Iterable[str] | None = None,
    ids: bool = False,
) -> str:
    """Write a report that opens in any browser, without this program or the internet.

    Parameters
    ----------
    analysis : the result of `explorer.analysis.analyse_sorts`.
    title : the report's title.
    simulated : whether to label the answers as simulated.
    sections : what follows the findings, in this order. By default all that the answers allow of "Groups",
        "Categories", "Tree", "Matrix", "Map", "Segments", "Items", "Pile names", "People" and "Enough people?".
    ids : whether to list the participants by their ids.

    Returns
    -------
    The text of an HTML file.
    """
    sorts, named = analysis.curve is not None, analysis.pile_names is not None
    possible = {"Categories": named, "Pile names": named, "People": sorts, "Enough people?": sorts}
    possible["Segments"] = bool(analysis.camps or analysis.comparison)
    draw = SECTIONS | {"People": partial(people.people_view, ids=ids)}
    chosen = [
        check_choice("A section", name, draw) for name in as_texts(draw if sections is None else sections)
    ]
    parts = {name: draw[name](analysis) for name in chosen if possible.get(name, True)}
    notes = verdicts.notes(analysis)
    if not ids:
        title, notes = _without_ids(analysis, title, notes)
    settings = (
        f"Made with Cluster Explorer, with {analysis.study.linkage} linkage and seed {analysis.study.seed}."
    )
    parts["Notes"] = notes_list([*notes, _METHOD if sorts else "", settings])
    is_closed = analysis.pile_names is not None and analysis.pile_names.given
    folded = ("Items", "Pile names") if is_closed else ("Items", "Pile names", "Categories")
    body = tag(
        "body",
        tag("h1", title),
        headline(analysis.headline, simulated=simulated),
        tag("ul", *(tag("li", finding) for finding in _findings(analysis) if finding)),
        *(_section(name, part, name in folded) for name, part in parts.items()),
    )
    metas = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    )
    styles = Markup(_DOCUMENT_STYLES + STYLES + picture_styles(analysis.cards))
    head = tag("head", metas, tag("title", title), tag("style", styles))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}"


def _section(name: str, content: Markup, folded: bool) -> Markup:
    """A long table for reference opens at a click, and in print."""
    title = tag("h2", name)
    return tag("section", tag("details", tag("summary", title), content) if folded else title + content)


def _findings(analysis: SortAnalysis) -> list[str]:
    titles = (tables.group_title(analysis, label) for label in range(analysis.clustering.k))
    sizes = ", ".join(
        f"{title} ({size:,})" for title, size in zip(titles, analysis.clustering.sizes, strict=True)
    )
    findings = [
        f"The groups, with their numbers of items: {sizes}." if analysis.names else "",
        views.torn(analysis),
    ]
    if analysis.comparison is not None:
        findings.append(analysis.comparison.verdict)
    if (roster := analysis.study.roster) is not None and analysis.curve is not None:
        camps = verdicts.camps(analysis) if analysis.camps or analysis.comparison is None else ""
        findings += [camps, verdicts.more_people(analysis), roster.summary]
    return findings


def _without_ids(analysis: SortAnalysis, title: str, notes: list[str]) -> tuple[str, list[str]]:
    """A note may quote a person's id, and each person's file may be named after them."""
    people = set(analysis.study.answers.worker_ids)

    def is_personal(file: str) -> bool:
        return bool(PurePath(file).suffix) and PurePath(file).stem in people

    def unquoted(note: str) -> str:
        return _QUOTED.sub("…", note).replace(": ….", ".").replace("….", "…")

    of_file = set(analysis.study.answers.notes)
    kept = (note for note in notes if not is_personal(note.partition(": ")[0]))
    return (
        _TITLE if any(map(is_personal, title.split(" + "))) else title,
        [unquoted(note) if note in of_file else note for note in kept],
    )
