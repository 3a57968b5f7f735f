"""A chart's marks in Matplotlib, as a file to put in a paper or on a slide."""

import io
import math
import textwrap
import threading
from collections.abc import Sequence
from typing import Any

import pandas as pd

from explorer.analysis.sweep_curves import method_label
from explorer.core import InputError, check_choice
from explorer.plots import palette
from explorer.plots.chart import BAND_ALPHA, DASHES, Chart, Facet, Key
from explorer.plots.curves import curves_chart
from explorer.plots.labels import AXIS_LABELS, METRIC_LABELS, mathtext_symbols

IMAGE_FORMATS = ("svg", "png")
MAX_PANELS = 48
_LETTERS_AN_INCH = 16
_DRAWING = threading.Lock()  # Matplotlib's figures share caches of fonts and parsers.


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
    """The chart as an SVG or PNG file."""
    check_choice("The image format", format, IMAGE_FORMATS)
    image = io.BytesIO()
    with _DRAWING:
        _figure(chart, title, caption).savefig(image, format=format, dpi=150, metadata={"Date": None})
    return image.getvalue()


def _figure(chart: Chart, title: str, caption: str) -> Any:
    from matplotlib.figure import Figure

    columns, count = chart.columns, len(chart.facets)
    rows, width = math.ceil(count / columns), max(8.5, 3.6 * columns)
    figure = Figure(figsize=(width, max(6, 2.8 * rows + 1.6)), layout="constrained")
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for at, (axes, facet) in enumerate(zip(grid, chart.facets, strict=False)):
        _draw(axes, facet)
        if at % columns == 0:
            axes.set_ylabel(chart.y[1])
        if at + columns >= count:
            axes.set_xlabel(chart.x[1])
            axes.tick_params(labelbottom=True)
    for axes in grid[count:]:
        axes.remove()
    if all(isinstance(value, int) for value in chart.x_values):
        grid[0].xaxis.get_major_locator().set_params(integer=True)
    keys = list(map(_legend_handle, chart.legend))
    figure.legend(
        handles=keys,
        title=textwrap.fill(caption, int(width * _LETTERS_AN_INCH)),
        title_fontsize=8,
        loc="outside lower center",
        ncols=3,
        frameon=False,
        handlelength=3,
    )
    figure.suptitle(title, color=palette.INK, parse_math=False)
    return figure


def _draw(axes: Any, facet: Facet) -> None:
    from matplotlib.patches import Rectangle
    from matplotlib.patheffects import withStroke

    for rule in facet.rules:
        axes.axvline(rule.x, color=rule.colour, dashes=_points("dotted"))
    for line in facet.lines:
        axes.fill_between(line.x, line.low, line.high, color=line.colour, alpha=BAND_ALPHA, linewidth=0)
        axes.plot(line.x, line.y, color=line.colour, dashes=_points(line.dash), marker="o", markersize=4)
    if facet.grid:
        for cell in facet.grid.cells().to_dict("records"):
            corner, size = (
                (cell["left"], cell["bottom"]),
                (cell["right"] - cell["left"], cell["top"] - cell["bottom"]),
            )
            axes.add_patch(Rectangle(corner, *size, facecolor=cell["colour"], edgecolor="white"))
            axes.text(cell["x"], cell["y"], mathtext_symbols(cell["label"]), ha="center", va="center", size=8)
        x_edges, y_edges = facet.grid.edges()
        axes.set(xlim=x_edges[[0, -1]], ylim=y_edges[[0, -1]])
    else:
        axes.grid(axis="y", color=palette.GRID)
    for line in facet.contours:
        halo = withStroke(linewidth=3.5, foreground="white", alpha=0.8)
        axes.plot(line.x, line.y, color=line.colour, dashes=_points(line.dash), path_effects=[halo])
    axes.set_title(facet.title, fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)


def _legend_handle(key: Key) -> Any:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    label = mathtext_symbols(key.label)
    if key.dash is None:
        return Patch(facecolor=key.colour, edgecolor="0.7", label=label)
    return Line2D([], [], color=key.colour, dashes=_points(key.dash), label=label)


def _points(dash: str) -> list[float]:
    """Matplotlib measures dashes in line widths, which are two pixels here."""
    return [pixels / 2 for pixels in DASHES[dash]]
