"""A sort's whole analysis as one HTML file, and its pictures as SVG files."""

from collections.abc import Callable
from importlib.resources import files

from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, verdicts
from explorer.plots.sorts import views
from explorer.plots.sorts.map import labelled_map
from explorer.plots.sorts.matrix import labelled_matrix
from explorer.plots.sorts.tree import dendrogram
from explorer.plots.sorts.views import people_curve
from explorer.plots.tables import headline, notes_list, tag

STYLES = files("explorer.plots.sorts").joinpath("sorts.css").read_text(encoding="utf-8")
_DOCUMENT_STYLES = files("explorer.plots.sorts").joinpath("report.css").read_text(encoding="utf-8")
_METHOD = (
    "The groups have the highest mean adjusted Rand index to people's own sorts that was found by cutting the "
    "tree and then moving single items. Stability and confidence come from resampling the people."
)


def sort_pictures(analysis: SortAnalysis) -> dict[str, str]:
    """Draw a sort's pictures.

    Parameters
    ----------
    analysis : the result of `explorer.analysis.analyse_sorts`.

    Returns
    -------
    The text of an SVG file by title: "Tree", "Matrix", "Map" and, for sorts, "More people".
    """
    return {title: str(draw(analysis)) for title, draw in picture_makers(analysis).items()}


def picture_makers(analysis: SortAnalysis) -> dict[str, Callable[[SortAnalysis], Markup]]:
    makers: dict[str, Callable[[SortAnalysis], Markup]] = {
        "Tree": dendrogram,
        "Matrix": labelled_matrix,
        "Map": labelled_map,
    }
    if (curve := analysis.curve) is not None:
        makers["More people"] = lambda _: people_curve(curve)
    return makers


def sort_report(analysis: SortAnalysis, title: str = "A sort", simulated: bool = False) -> str:
    """Write a report that opens in any browser, without this program or the internet.

    Parameters
    ----------
    analysis : the result of `explorer.analysis.analyse_sorts`.
    title : the report's title.
    simulated : whether to label the answers as simulated.

    Returns
    -------
    The text of an HTML file.
    """
    sorts = analysis.curve is not None
    sections = [
        ("Groups", views.groups_view, True),
        ("Tree", views.tree_view, True),
        ("Matrix", views.matrix_view, True),
        ("Map", views.map_view, True),
        ("Items", views.items_view, True),
        ("People", views.people_view, sorts),
        ("Enough people?", views.enough_view, sorts),
        ("Pile names", views.names_view, analysis.placements is not None),
    ]
    findings = [
        verdicts.torn(analysis),
        *([verdicts.camps(analysis), verdicts.more_people(analysis)] if sorts else []),
    ]
    settings = (
        f"Made with Cluster Explorer, with {analysis.study.linkage} linkage and seed {analysis.study.seed}."
    )
    body = tag(
        "body",
        tag("h1", title),
        headline(analysis.headline, simulated=simulated),
        tag("ul", *(tag("li", finding) for finding in findings)),
        *(tag("section", tag("h2", name), view(analysis)) for name, view, shown in sections if shown),
        tag(
            "section",
            tag("h2", "Notes"),
            notes_list([*verdicts.notes(analysis), _METHOD if sorts else "", settings]),
        ),
    )
    metas = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    )
    head = tag("head", metas, tag("title", title), tag("style", Markup(_DOCUMENT_STYLES + STYLES)))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}"
