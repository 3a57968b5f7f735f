"""A chart's marks in a persistent Bokeh figure, for pages."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh import models as bk
from numpy.typing import ArrayLike

from explorer.plots import palette
from explorer.plots.chart import BAND_ALPHA, DASHES, Chart, Facet, Line, Point, Region
from explorer.plots.labels import plain_symbols, short_number


def labelled_plot(x_range: bk.Range, y_range: bk.Range, log: str = "", **layout: Any) -> bk.Plot:
    """An empty plot with two axes, in the pages' look; far cheaper to build than `bokeh.plotting.figure`.

    `log` names the axes that are logarithmic: "x", "y" or "xy".
    """
    look = {"sizing_mode": "stretch_width", "toolbar_location": None, "outline_line_color": None}
    title = bk.Title(text="", text_font_size="13px", text_color=palette.INK)
    plot = bk.Plot(x_range=x_range, y_range=y_range, title=title, min_border_right=14, **look | layout)
    for name, side in (("x", "below"), ("y", "left")):
        axis = (bk.LogAxis if name in log else bk.LinearAxis)(
            axis_label_text_font_style="normal",
            axis_label_text_color=palette.MUTED,
            major_label_text_font_size="12px",
            minor_tick_line_color=None,
            major_tick_line_color=palette.OUTLIER,
            axis_line_color=palette.OUTLIER,
        )
        if name in log:
            axis.formatter = bk.LogTickFormatter(min_exponent=6)
            plot.update(**{f"{name}_scale": bk.LogScale()})
        plot.add_layout(axis, side)
    return plot


def fill(source: bk.ColumnDataSource, rows: Sequence[Sequence[Any]]) -> None:
    """Replace a source's data by rows in the order of its columns."""
    source.data = {name: [row[i] for row in rows] for i, name in enumerate(source.data)}


def empty_source(*columns: str) -> bk.ColumnDataSource:
    return bk.ColumnDataSource({name: [] for name in columns})


class ChartFigure:
    """One facet, with hover. Build it once; `draw` refills `figure`."""

    x_format = "{:g}"

    def __init__(self, legend: bool = False, **layout: Any) -> None:
        self._lines, self._contours = (empty_source("x", "y", "name", "colour", "dash") for _ in range(2))
        self._regions = empty_source("x", "y", "colour")
        self._boxes = empty_source("left", "right", "bottom", "top", "colour", "text")
        self._points = empty_source("x", "y", "colour", "text", "size")
        self._labels = empty_source("x", "y", "label", "colour", "align", "shift")
        self._rules = empty_source("x", "colour")
        self.figure = plot = labelled_plot(bk.Range1d(0.1, 1), bk.Range1d(0.1, 1), **layout)
        self._x_axis, self._y_axis = plot.below[0], plot.left[0]
        plot.add_layout(bk.Grid(dimension=1, axis=plot.left[0], grid_line_color=palette.GRID))
        at, paths = {"x": "x", "y": "y"}, {"xs": "x", "ys": "y"}
        stroke = {"line_color": "colour", "line_width": 2.2, "line_dash": {"field": "dash"}}
        sides = {side: side for side in ("left", "right", "bottom", "top")}
        boxes = plot.add_glyph(self._boxes, bk.Quad(**sides, fill_color="colour", line_color="white"))
        plot.add_glyph(self._rules, bk.VSpan(x="x", line_color="colour", line_dash="dotted", line_width=1.5))
        plot.add_glyph(
            self._regions, bk.Patches(**paths, fill_color="colour", fill_alpha=BAND_ALPHA, line_color=None)
        )
        lines = plot.add_glyph(self._lines, bk.MultiLine(**paths, **stroke))
        plot.add_glyph(
            self._contours, bk.MultiLine(**paths, line_color="white", line_width=5, line_alpha=0.8)
        )
        plot.add_glyph(self._contours, bk.MultiLine(**paths, **stroke))
        points = plot.add_glyph(
            self._points, bk.Scatter(**at, size="size", fill_color="colour", line_color=None)
        )
        look = {"text_color": "colour", "text_baseline": "middle", "text_font_size": "13px"}
        plot.add_glyph(
            self._labels, bk.Text(**at, text="label", text_align={"field": "align"}, x_offset="shift", **look)
        )
        plot.add_tools(bk.HoverTool(renderers=[boxes, points], tooltips="@text"))
        if legend:
            item = bk.LegendItem(label={"field": "name"}, renderers=[lines])
            plot.add_layout(
                bk.Legend(items=[item], orientation="horizontal", border_line_color=None, padding=0), "above"
            )

    def draw(self, chart: Chart, facet: Facet | None = None) -> None:
        facet = facet or chart.facets[0]
        self._x_axis.axis_label, self._y_axis.axis_label = chart.x[1], chart.y[1]
        self.figure.title.update(text=facet.title)
        regions, points, boxes = list(facet.regions), [], facet.all_boxes()
        for line in facet.lines:
            x, y, low, high = _finite(line)
            regions.append(Region([*x, *x[::-1]], [*low, *high[::-1]], line.colour))
            for at, value, least, most in zip(x, y, low, high, strict=True):
                band = f" ({short_number(least)} to {short_number(most)})" if most > least else ""
                tip = f"{line.name} at {self.x_format.format(at)}: {short_number(value)}{band}"
                points.append(Point(at, value, line.colour, plain_symbols(tip)))
        points += facet.points
        labels: list[tuple[Any, ...]] = [
            (
                (b.left + b.right) / 2,
                (b.bottom + b.top) / 2,
                plain_symbols(b.label),
                palette.ink_on(b.colour),
                "center",
                0,
            )
            for b in boxes
            if b.label
        ]
        labels += [
            (p.x, p.y, p.label, palette.INK, "left" if p.size else "center", p.size)
            for p in points
            if p.label
        ]
        labels += [
            (b.right, (b.bottom + b.top) / 2, b.figure, palette.INK, "left", 5) for b in boxes if b.figure
        ]
        fill(self._lines, [_path(line, *_finite(line)[:2]) for line in facet.lines])
        fill(self._contours, [_path(line, line.x, line.y) for line in facet.contours])
        fill(self._boxes, [(*box[:5], plain_symbols(box.tip)) for box in boxes])
        fill(self._rules, [(rule.x, rule.colour) for rule in facet.rules])
        for source, rows in ((self._regions, regions), (self._points, points), (self._labels, labels)):
            fill(source, rows)

        plot, (x_ends, y_ends) = self.figure, chart.limits(facet)
        x_ends = x_ends or _padded(chart.x_values if len(chart.x_values) else [point.x for point in points])
        # Every facet's marks count, so that all get the same y axis.
        heights = [_finite(line)[1:].ravel() for each in chart.facets for line in each.lines]
        heights.append(np.array([point.y for each in chart.facets for point in each.points]))
        y_ends = y_ends or _padded(np.concatenate(heights))
        for span, (start, end) in ((plot.x_range, x_ends), (plot.y_range, y_ends)):
            span.update(start=start, end=end)


def _finite(line: Line) -> np.ndarray:
    """The rows x, y, low and high, of the points that exist."""
    values = np.array(
        [line.x, line.y, *(line.y if end is None else end for end in (line.low, line.high))], float
    )
    values = values[:, np.isfinite(values[:2]).all(axis=0)]
    return np.where(np.isfinite(values), values, values[1])


def _path(line: Line, x: ArrayLike, y: ArrayLike) -> tuple[Any, ...]:
    across, up = np.asarray(x).tolist(), np.asarray(y).tolist()
    return across, up, plain_symbols(line.name), line.colour, list(DASHES[line.dash])


def _padded(values: Any) -> tuple[float, float]:
    low, high = (min(values), max(values)) if len(values) else (0, 1)
    margin = 0.03 * (high - low or 1)
    return low - margin, high + margin
