"""A sort's pictures as SVG files, which say whose sorts they show and what the groups are called."""

import re
from collections.abc import Callable

from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables, verdicts
from explorer.plots import palette
from explorer.plots.lettering import ems, wrapped
from explorer.plots.sorts.map import labelled_map
from explorer.plots.sorts.matrix import labelled_matrix
from explorer.plots.sorts.people import people_curve
from explorer.plots.sorts.tree import dendrogram
from explorer.plots.svg import figure, text
from explorer.plots.tables import tag

_SIZE = re.compile(r'viewBox="0 0 ([\d.]+) ([\d.]+)" width="(\d+)"')
_LINE = 18


def sort_pictures(analysis: SortAnalysis) -> dict[str, str]:
    """Draw a sort's pictures.

    Parameters
    ----------
    analysis : the result of `explorer.analysis.analyse_sorts`.

    Returns
    -------
    The text of an SVG file by title: "Tree", "Matrix", "Map" and, for sorts, "More people".
    """
    return {title: str(draw()) for title, draw in picture_makers(analysis).items()}


def picture_makers(analysis: SortAnalysis) -> dict[str, Callable[[], Markup]]:
    makers = {
        "Tree": lambda: _captioned(analysis, dendrogram(analysis, named=True)),
        "Matrix": lambda: _captioned(analysis, labelled_matrix(analysis)),
        "Map": lambda: _captioned(analysis, labelled_map(analysis), keyed=True),
    }
    if (curve := analysis.curve) is not None:
        makers["More people"] = lambda: _captioned(analysis, people_curve(curve))
    return makers


def _captioned(analysis: SortAnalysis, picture: Markup, keyed: bool = False) -> Markup:
    size = _SIZE.search(picture)
    assert size, "every figure states its size"
    across, down, width = map(float, size.groups())
    height = round(down * width / across, 1)
    marks, x, y = [tag("svg", picture, width=width, height=height)], 8.0, height + _LINE
    for label in range(analysis.clustering.k if keyed else 0):
        name = wrapped(tables.group_title(analysis, label), 25)[0]
        x, y = (8, y + _LINE) if x + 12 * ems(name) + 24 > width else (x, y)
        square = tag("rect", x=x, y=y - 10, width=11, height=11, fill=palette.cluster_colour(label))
        marks += [square, text(x + 15, y, name, "start", fill=palette.INK)]
        x += round(12 * ems(name)) + 32
    y += _LINE * keyed
    marks.append(text(8, y, f"{verdicts.source(analysis)}.", "start"))
    return figure(width, y + 8, analysis.headline, *marks)
