"""A chart's marks in a persistent Bokeh figure, for pages."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from bokeh import models as bk
from numpy.typing import ArrayLike

from explorer.plots import palette
from explorer.plots.chart import BAND_ALPHA, DASHES, Chart, Facet, Line, Rule
from explorer.plots.labels import plain_symbols


def labelled_plot(x_range: bk.Range, y_range: bk.Range, **layout: Any) -> bk.Plot:
    """An empty plot with two axes, in the pages' look; far cheaper to build than `bokeh.plotting.figure`."""
    look = {"sizing_mode": "stretch_width", "toolbar_location": None, "outline_line_color": None}
    title = bk.Title(text="", text_font_size="13px", text_color=palette.INK)
    plot = bk.Plot(x_range=x_range, y_range=y_range, title=title, min_border_right=14, **look | layout)
    for side in ("below", "left"):
        axis = bk.LinearAxis(
            axis_label_text_font_style="normal",
            axis_label_text_color=palette.MUTED,
            major_label_text_font_size="12px",
            minor_tick_line_color=None,
            major_tick_line_color=palette.OUTLIER,
            axis_line_color=palette.OUTLIER,
        )
        plot.add_layout(axis, side)
    return plot


def fill(source: bk.ColumnDataSource, rows: Sequence[Sequence[Any]]) -> None:
    """Replace a source's data by rows in the order of its columns."""
    source.data = {name: [row[i] for row in rows] for i, name in enumerate(source.data)}


def empty_source(*columns: str) -> bk.ColumnDataSource:
    return bk.ColumnDataSource({name: [] for name in columns})


class CurveFigure:
    """Lines with bands, points with hover, rules and a legend. Build it once; `show` or `draw` refills `figure`."""

    x_format = "{:g}"

    def __init__(self, x_label: str = "", y_label: str = "", legend: bool = True, **layout: Any) -> None:
        self._lines = empty_source("x", "y", "name", "colour", "dash")
        self._bands = empty_source("x", "y", "colour")
        self._points = empty_source("x", "y", "name", "colour", "text")
        self._rules = empty_source("x", "colour")
        self._x_range = bk.Range1d(0, 1)
        self.figure = plot = labelled_plot(self._x_range, bk.DataRange1d(range_padding=0.06), **layout)
        self.label(x_label, y_label)
        plot.add_layout(bk.Grid(dimension=1, axis=plot.left[0], grid_line_color=palette.GRID))
        plot.add_glyph(self._rules, bk.VSpan(x="x", line_color="colour", line_dash="dotted", line_width=1.5))
        plot.add_glyph(
            self._bands,
            bk.Patches(xs="x", ys="y", fill_color="colour", fill_alpha=BAND_ALPHA, line_color=None),
        )
        lines = plot.add_glyph(self._lines, _lines_glyph())
        points = plot.add_glyph(
            self._points, bk.Scatter(x="x", y="y", size=7, fill_color="colour", line_color="white")
        )
        plot.add_tools(bk.HoverTool(renderers=[points], tooltips="<b>@name</b> @text"))
        if legend:
            item = bk.LegendItem(label={"field": "name"}, renderers=[lines])
            plot.add_layout(
                bk.Legend(items=[item], orientation="horizontal", border_line_color=None, padding=0), "above"
            )

    def label(self, x_label: str, y_label: str, title: str = "") -> None:
        self.figure.below[0].axis_label, self.figure.left[0].axis_label = x_label, y_label
        self.figure.title.update(text=title)

    def draw(self, chart: Chart, facet: Facet) -> None:
        self.label(chart.x[1], chart.y[1], facet.title)
        self.show(facet.lines, chart.x_values, facet.rules)

    def show(
        self, lines: Iterable[Line], x_span: ArrayLike | None = None, rules: Iterable[Rule] = ()
    ) -> None:
        """`x_span` holds the axis still while points arrive."""
        curves, bands, points = [], [], []
        for line in lines:
            name = plain_symbols(line.name)
            ends = (line.y if end is None else end for end in (line.low, line.high))
            values = np.array([line.x, line.y, *ends], float)
            x, y, low, high = values[:, np.isfinite(values[:2]).all(axis=0)]
            low, high = (np.where(np.isfinite(end), end, y) for end in (low, high))
            curves.append((x.tolist(), y.tolist(), name, line.colour, list(DASHES[line.dash])))
            bands.append(([*x, *x[::-1]], [*low, *high[::-1]], line.colour))
            for at, value, least, most in zip(x, y, low, high, strict=True):
                band = f" ({_short(least)} to {_short(most)})" if most > least else ""
                text = f"at {self.x_format.format(at)}: {_short(value)}{band}"
                points.append((at, value, name, line.colour, text))
        span = np.asarray([point[0] for point in points] or [0, 1] if x_span is None else x_span, float)
        margin = 0.025 * (np.ptp(span) or 1)
        self._x_range.update(start=span.min() - margin, end=span.max() + margin)
        for source, rows in ((self._lines, curves), (self._bands, bands), (self._points, points)):
            fill(source, rows)
        fill(self._rules, [(rule.x, rule.colour) for rule in rules])


class GridFigure:
    """Cells with hover, under contours. Build it once; `draw` refills `figure`."""

    def __init__(self, **layout: Any) -> None:
        sides = {side: side for side in ("left", "right", "bottom", "top")}
        self._cells = empty_source(*sides, "x", "y", "colour", "label", "text")
        self._contours = empty_source("x", "y", "colour", "dash")
        self.figure = plot = labelled_plot(bk.Range1d(0, 1), bk.Range1d(0, 1), **layout)
        cells = plot.add_glyph(
            self._cells, bk.Quad(**sides, fill_color="colour", line_color="white", line_width=2)
        )
        halo = bk.MultiLine(xs="x", ys="y", line_color="white", line_width=5, line_alpha=0.8)
        plot.add_glyph(self._contours, halo)
        plot.add_glyph(self._contours, _lines_glyph())
        look = {"text_align": "center", "text_baseline": "middle", "text_font_size": "13px"}
        plot.add_glyph(self._cells, bk.Text(x="x", y="y", text="label", text_color=palette.INK, **look))
        plot.add_tools(bk.HoverTool(renderers=[cells], tooltips="@text"))

    def draw(self, chart: Chart, facet: Facet) -> None:
        assert facet.grid is not None
        plot, cells = self.figure, facet.grid.cells()
        plot.below[0].axis_label, plot.left[0].axis_label = chart.x[1], chart.y[1]
        for span, edges in zip((plot.x_range, plot.y_range), facet.grid.edges(), strict=True):
            span.update(start=edges[0], end=edges[-1])
        cells["label"] = cells["label"].map(plain_symbols)
        cells["text"] = [_cell_text(row, facet.grid.measure) for row in facet.grid.table.to_dict("records")]
        self._cells.data = {name: cells[name].tolist() for name in cells.columns}
        fill(
            self._contours,
            [(line.x, line.y, line.colour, list(DASHES[line.dash])) for line in facet.contours],
        )


def _lines_glyph() -> bk.MultiLine:
    return bk.MultiLine(xs="x", ys="y", line_color="colour", line_width=2.2, line_dash={"field": "dash"})


def _cell_text(row: dict[Any, Any], measure: str) -> str:
    (x_name, x), (y_name, y), (_, category), *values = row.items()
    figures = ", ".join(f"{name} {_short(value)}" for name, value in values)
    return plain_symbols(f"{x_name} = {x:g}, {y_name} = {y:g}: {category}. {measure}: {figures}")


def _short(value: Any) -> str:
    return format(value, ",.0f" if abs(value) >= 100 else ".3g")
