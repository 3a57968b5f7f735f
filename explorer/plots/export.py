"""A chart's marks in Matplotlib, as a file to put in a paper or on a slide."""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.sweep_curves import method_label
from explorer.core import InputError, check_choice
from explorer.plots import palette
from explorer.plots.chart import BAND_ALPHA, DASHES, Chart, Facet, Key, Point
from explorer.plots.curves import curves_chart
from explorer.plots.labels import AXIS_LABELS, METRIC_LABELS, mathtext_symbols, plain_symbols
from explorer.plots.lettering import FONT, ems, placed, wrapped

IMAGE_FORMATS = ("svg", "png")
MAX_PANELS = 48
_SLIDE, _DPI = (10, 5.625), 192  # inches, and so 1920 × 1080 pixels
_LABEL_SIZE = 9
_OTHER_SCRIPTS = (
    "Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Tamil", "Noto Sans Thai",
    "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI",
)  # fmt: skip
"""Fonts of Linux, macOS and Windows, for the letters that FONT lacks."""
_DRAWING = threading.Lock()  # Matplotlib's figures share settings, and caches of fonts and parsers.


def curves_image(
    summary: pd.DataFrame,
    x: str,
    metric: str,
    facets: Sequence[str] = (),
    title: str = "",
    format: str = "svg",
) -> bytes:
    """Draw a table from `summarise_sweep`: a panel for each combination of `facets`, the first across."""
    check_choice("The metric", metric, METRIC_LABELS)
    varied = [name for name in summary.columns if name in AXIS_LABELS]
    for name in (x, *facets):
        check_choice("A setting to draw", name, varied)
    # A varied setting that got no place would fold several curves into one.
    others = [name for name in varied if summary[name].nunique() > 1]
    facets = [name for name in dict.fromkeys([*facets, *others]) if name != x]
    if summary.empty:
        raise InputError("There are no results to draw yet.")
    if (panels := math.prod(summary[name].nunique() for name in facets)) > MAX_PANELS:
        raise InputError(f"An image holds at most {MAX_PANELS} panels, and this one needs {panels:,}.")
    methods, repeats = ", ".join(map(method_label, summary["method"].unique())), summary["repeats"].max()
    note = f"mean of {repeats} repeats, with 95% intervals" if repeats > 1 else "one repeat"
    chart = curves_chart(summary, x, metric, facets)
    return chart_image(chart, title, f"Simulated answers; {methods}; {note}", format)


def chart_image(chart: Chart, title: str, caption: str, format: str) -> bytes:
    """The chart as an SVG or PNG file, in the shape of a slide unless it has too many facets for one."""
    check_choice("The image format", format, IMAGE_FORMATS)
    with drawing():
        return saved(chart_figure(chart, title, caption), format)


@contextmanager
def drawing() -> Iterator[None]:
    """Figures are made and saved in here."""
    import matplotlib.style
    from matplotlib.font_manager import get_font_names

    installed = get_font_names()
    style = {
        "font.family": ["sans-serif", *(name for name in _OTHER_SCRIPTS if name in installed)],
        "font.sans-serif": [FONT, "Arial"],
        "font.size": 11,
        "text.color": palette.INK,
        "figure.constrained_layout.h_pad": 0.08,
        "figure.constrained_layout.w_pad": 0.1,
        "svg.fonttype": "none",
        "svg.hashsalt": "",
    }
    with _DRAWING, matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # A letter that no font here has is a box in a PNG, and still a letter in an SVG.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def saved(figure: Any, format: str) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format=format, dpi=_DPI, metadata={"Date": None})
    return image.getvalue()


def chart_figure(chart: Chart, title: str = "", caption: str = "", inches: Sequence[float] = ()) -> Any:
    from matplotlib.figure import Figure

    columns, count = chart.columns, len(chart.facets)
    rows = math.ceil(count / columns)
    width, height = inches or (max(_SLIDE[0], 3.2 * columns), max(_SLIDE[1], 2.8 * rows + 1.6))
    figure = Figure(figsize=(width, height), dpi=72, layout="constrained")
    named = any(facet.row_names for facet in chart.facets)
    grid = figure.subplots(rows, columns, sharex=not named, sharey=not named, squeeze=False).ravel()
    room = 72 * width / columns
    for at, (axes, facet) in enumerate(zip(grid, chart.facets, strict=False)):
        _draw(axes, facet)
        _scale(axes, chart, facet, room)
        axes.set_title(_fitted(facet.title, 0.9 * room / 11, 3), fontsize=11)
        if at % columns == 0 or facet.column_names:
            axes.set_ylabel(_fitted(chart.y[1], 40))
        if at + columns >= count:
            axes.set_xlabel(_fitted(chart.x[1], room / 11, 2))
            axes.tick_params(labelbottom=True)
    for axes in grid[count:]:
        axes.remove()
    if chart.legend or caption:
        keys = list(map(_legend_handle, chart.legend))
        lengths, letters = [ems(key.get_label()) + 4 for key in keys], 72 * width / 11
        across = len(keys) if sum(lengths) < letters else int(letters / max(lengths))
        figure.legend(
            handles=keys,
            title=_fitted(caption, 68 * width / 9, 6),
            title_fontsize=9,
            loc="outside lower center",
            ncols=max(1, across),
            frameon=False,
            handlelength=3 if any(key.dash for key in chart.legend) else 1,
            columnspacing=1.2,
        )
    if title:
        figure.suptitle(_fitted(plain_symbols(title), 68 * width / 14, 3), fontsize=14)
    # Labels can only keep clear of each other once the axes have their final size.
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine("none")
    for axes, facet in zip(grid, chart.facets, strict=False):
        _label(axes, facet.points)
    return figure


def _fitted(text: str, width: float, most_lines: int = 1) -> str:
    lines = (line for part in text.splitlines() for line in wrapped(part, width, most_lines))
    return mathtext_symbols("\n".join(lines))


def _draw(axes: Any, facet: Facet) -> None:
    from matplotlib.collections import PolyCollection
    from matplotlib.patches import Rectangle
    from matplotlib.patheffects import withStroke

    for rule in facet.rules:
        axes.axvline(rule.x, color=rule.colour, dashes=_points("dotted"))
    if facet.regions:
        outlines, fills = zip(*((np.column_stack([x, y]), fill) for x, y, fill in facet.regions), strict=True)
        axes.add_collection(PolyCollection(outlines, facecolors=fills, alpha=BAND_ALPHA))
    for line in facet.lines:
        if line.low is not None:
            axes.fill_between(line.x, line.low, line.high, color=line.colour, alpha=BAND_ALPHA, linewidth=0)
        axes.plot(line.x, line.y, color=line.colour, dashes=_points(line.dash), marker="o", markersize=4)
    for left, right, bottom, top, colour, _, label, figure in facet.all_boxes():
        axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, fc=colour, ec="white", lw=0.6))
        if label:
            look = {"ha": "center", "va": "center", "size": _LABEL_SIZE, "color": palette.ink_on(colour)}
            axes.text((left + right) / 2, (bottom + top) / 2, mathtext_symbols(label), **look)
        if figure:
            axes.annotate(
                figure, (max(right, 0), (bottom + top) / 2), (4, 0), textcoords="offset points", va="center"
            )
    for line in facet.contours:
        halo = withStroke(linewidth=3.5, foreground="white", alpha=0.8)
        axes.plot(line.x, line.y, color=line.colour, dashes=_points(line.dash), path_effects=[halo])
    if dots := [point for point in facet.points if point.size]:
        x, y, colours, _, size, _, framed = map(np.array, zip(*dots, strict=True))
        side = 0.75 * size
        axes.scatter(x, y, side**2, colours, linewidths=0, zorder=3)
        frames = {"marker": "s", "facecolors": "none", "edgecolors": palette.INK, "zorder": 5}
        axes.scatter(x[framed], y[framed], (side[framed] + 5) ** 2, **frames)
    for image, extent in facet.pictures:
        axes.imshow(image, extent=extent, interpolation="none", aspect="auto", zorder=4)


def _scale(axes: Any, chart: Chart, facet: Facet, room: float) -> None:
    axes.autoscale_view()
    for axis, scale, names in (
        (axes.xaxis, chart.x_scale, facet.column_names),
        (axes.yaxis, chart.y_scale, facet.row_names),
    ):
        if scale.log:
            axes.set(**{f"{axis.axis_name}scale": "log"})
            axis.set_major_formatter("{x:g}")
        if names or not scale.ticks:
            axis.set_ticks(range(len(names)), [_fitted(name, 0.4 * room / 11) for name in names])
    if len(chart.x_values) and all(isinstance(value, int) for value in chart.x_values):
        axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(**{name: ends for name, ends in zip(("xlim", "ylim"), chart.limits(facet), strict=True) if ends})
    if chart.square:
        axes.set_aspect("equal", "box" if chart.x_scale.limits else "datalim")
    if not facet.grid and not facet.column_names:
        axes.grid(axis="x" if facet.row_names else "y", color=palette.GRID)
    axes.set_axisbelow(True)
    axes.spines[:].set_color(palette.OUTLIER if chart.y_scale.ticks else palette.GRID)
    axes.spines[["top", "right"]].set_visible(not chart.y_scale.ticks)


def _label(axes: Any, points: Sequence[Point]) -> None:
    axes.apply_aspect()
    for point in points:
        if point.label and not point.size:
            ground = {"fc": "white", "ec": "none", "alpha": 0.75, "pad": 1}
            axes.text(*point[:2], _fitted(point.label, 16), ha="center", va="center", bbox=ground, zorder=6)
    places = axes.transData.transform(np.reshape([point[:2] for point in points], (-1, 2)))
    labels = [wrapped(point.label, 16)[0] if point.label and point.size else "" for point in points]
    for at, across, up in placed(places, labels, places, axes.bbox.extents, _LABEL_SIZE):
        look = {"ha": "left" if across > 0 else "right", "va": "center", "size": _LABEL_SIZE, "zorder": 6}
        axes.annotate(
            mathtext_symbols(labels[at]), points[at][:2], (across, up), textcoords="offset points", **look
        )
        if up:
            leader = axes.transData.inverted().transform([places[at], places[at] + (across, up)])
            axes.plot(*leader.T, color=palette.OUTLIER, lw=0.6, scalex=False, scaley=False)


def _legend_handle(key: Key) -> Any:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    label = _fitted(key.label, 30)
    if key.dash is None:
        return Patch(facecolor=key.colour, edgecolor="0.7", label=label)
    return Line2D([], [], color=key.colour, dashes=_points(key.dash), label=label)


def _points(dash: str) -> list[float]:
    """Matplotlib measures dashes in line widths, which are two pixels here."""
    return [pixels / 2 for pixels in DASHES[dash]]
