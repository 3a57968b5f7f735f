"""Any picture as HTML that needs no server, no script and no other file."""

import re
from collections.abc import Mapping

from markupsafe import Markup, escape

from explorer.data.pictures import data_uri
from explorer.plots import palette
from explorer.plots.chart import Chart
from explorer.plots.export import chart_figure, drawing, saved
from explorer.plots.lettering import printable
from explorer.plots.matrices import MOST_ITEMS_SHOWN, Matrix, matrix_png
from explorer.plots.tables import tag

_PIXELS_AN_INCH = 84  # which makes Matplotlib's 11 points the pages' 13 pixels
# Matplotlib's stylesheet would apply to the whole page.
_NOT_INLINE = re.compile(r"<(metadata|style)\b.*?</\1>|(?<=>)\s+(?=<)", re.DOTALL)


def static_html(
    picture: Chart | Matrix | Mapping[str, Matrix] | str,
    width: int = 640,
    height: int = 380,
    most: int = MOST_ITEMS_SHOWN,
) -> Markup:
    """A chart as an SVG of that size, matrices (by title) of at `most` so many items as PNGs, or a lesson's markup."""
    match picture:
        case Chart():
            return _inline_svg(picture, width, height)
        case Matrix():
            look = "display:block;width:100%;image-rendering:pixelated"
            image = tag("img", src=data_uri(matrix_png(picture, most)), alt=picture.caption, style=look)
            return image + tag("p", picture.caption, style=f"margin:0;font-size:.9em;color:{palette.MUTED}")
        case Mapping():
            titled = (
                tag(
                    "div",
                    tag("h3", title),
                    static_html(matrix, most=most),
                    style="flex:1 1 9em;max-width:26em",
                )
                for title, matrix in picture.items()
            )
            return tag("div", *titled, style="display:flex;flex-wrap:wrap;align-items:end;gap:8px")
    return Markup(re.sub(r' data-bars="[^"]*"', "", str(escape(picture))))


def _inline_svg(chart: Chart, width: int, height: int) -> Markup:
    """It is also whole as a file. Matplotlib writes no hover texts, so clear shapes on top carry them."""
    with drawing():
        figure = chart_figure(chart, inches=(width / _PIXELS_AN_INCH, height / _PIXELS_AN_INCH))
        file = saved(figure, "svg").decode()
    (across, down), tips = figure.bbox.size, []
    for axes, facet in zip(figure.axes, chart.facets, strict=True):
        middles = [((b.left + b.right) / 2, (b.bottom + b.top) / 2, b.tip) for b in facet.all_boxes()]
        for x, y, tip in [*middles, *((point.x, point.y, point.tip) for point in facet.points if point.tip)]:
            left, up = axes.transData.transform((x, y))
            tips.append(
                tag("circle", tag("title", printable(tip)), cx=f"{left:.1f}", cy=f"{down - up:.1f}", r=6)
            )
    marks = file[file.index(">", file.index("<svg")) + 1 : file.rindex("</svg>")]
    return tag(
        "svg",
        Markup(_NOT_INLINE.sub("", marks)),
        tag("g", *tips, fill_opacity=0),
        xmlns="http://www.w3.org/2000/svg",
        **{"xmlns:xlink": "http://www.w3.org/1999/xlink"},
        viewBox=f"0 0 {across:.1f} {down:.1f}",
        width=width,
        style="max-width:100%",
        role="img",
        aria_label=printable(", ".join(filter(None, (chart.y[1], chart.x[1])))),
    )
