"""What a chart shows, whatever draws it.

A `Chart` decides every mark, colour and word once. `bokeh_chart` (pages), `holoviews_chart` (notebooks)
and `export` (files and static pages) only turn the marks into their library's glyphs. A page
cannot go through HoloViews, which takes ten times as long to build a figure and a hundred times to refill it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import ArrayLike

from explorer.plots import palette
from explorer.plots.labels import html_symbols, short_number
from explorer.plots.tables import swatch, tag

DASHES = {
    "solid": (),
    "dashed": (6, 6),
    "dotted": (2, 4),
    "dotdash": (2, 4, 6, 4),
    "longdash": (14, 4),
    "dashdotdot": (8, 3, 2, 3, 2, 3),
}
"""Pixels on and off."""
BAND_ALPHA = 0.16


@dataclass(frozen=True, eq=False)
class Line:
    """One curve, with a band if it has `low` and `high`. `dash` is a key of DASHES."""

    name: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    colour: str = palette.SAME
    dash: str = "solid"


@dataclass(frozen=True)
class Rule:
    """A dotted vertical line."""

    x: float
    colour: str


class Point(NamedTuple):
    """A dot of `size` pixels, with `tip` as its hover text. A `framed` one has a square around it.

    Its `label` stands beside it, in files only where there is room. With a size of 0 it is centred on the place.
    """

    x: float
    y: float
    colour: str = palette.SAME
    tip: str = ""
    size: float = 7
    label: str = ""
    framed: bool = False


class Box(NamedTuple):
    """A bar or a cell, with its `label` in the middle and its `figure` after its right end."""

    left: float
    right: float
    bottom: float
    top: float
    colour: str
    tip: str = ""
    label: str = ""
    figure: str = ""


class Region(NamedTuple):
    """A pale polygon."""

    x: Sequence[float]
    y: Sequence[float]
    colour: str


class Picture(NamedTuple):
    """A PIL image that fills `extent`: left, right, bottom and top. Pages show theirs with `MatrixRow` or `ItemMap`."""

    image: Any
    extent: tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Grid:
    """Coloured cells. `table` has a row a cell: its x, its y, its category, and values of `measure` for the hover."""

    table: pd.DataFrame
    measure: str
    colours: Mapping[str, str]
    x_values: Sequence[float]
    y_values: Sequence[float]
    labelled: bool = True

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """The borders of the columns and of the rows, halfway between the values."""
        x, y = (
            np.pad(np.asarray(values, float), 1, "reflect", reflect_type="odd")
            for values in (self.x_values, self.y_values)
        )
        return (x[:-1] + x[1:]) / 2, (y[:-1] + y[1:]) / 2

    def cells(self) -> list[Box]:
        (x_edges, y_edges), boxes = self.edges(), []
        for row in self.table.to_dict("records"):
            (x_name, x), (y_name, y), (_, category), *values = row.items()
            i, j = np.searchsorted(self.x_values, x), np.searchsorted(self.y_values, y)
            figures = ", ".join(f"{name} {short_number(value)}" for name, value in values)
            tip = f"{x_name} = {x:g}, {y_name} = {y:g}: {category}. {self.measure}: {figures}"
            sides = x_edges[i], x_edges[i + 1], y_edges[j], y_edges[j + 1]
            boxes.append(Box(*sides, self.colours[category], tip, category if self.labelled else ""))
        return boxes


@dataclass(frozen=True, eq=False)
class Facet:
    """One pair of axes. `contours` are lines without points.

    `row_names` stand at y = 0, 1, 2… from the top down, and `column_names` at those x, in place of numbers.
    """

    title: str = ""
    lines: Sequence[Line] = ()
    rules: Sequence[Rule] = ()
    grid: Grid | None = None
    contours: Sequence[Line] = ()
    boxes: Sequence[Box] = ()
    points: Sequence[Point] = ()
    regions: Sequence[Region] = ()
    pictures: Sequence[Picture] = ()
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()

    def all_boxes(self) -> list[Box]:
        return [*(self.grid.cells() if self.grid else ()), *self.boxes]


@dataclass(frozen=True)
class Scale:
    """An axis. Without `limits` it fits the marks; one whose numbers mean nothing has no `ticks`."""

    limits: tuple[float, float] | None = None
    log: bool = False
    ticks: bool = True


@dataclass(frozen=True)
class Key:
    """A legend entry: a line, or without a `dash` a filled square."""

    label: str
    colour: str = palette.MUTED
    dash: str | None = "solid"


@dataclass(frozen=True, eq=False)
class Chart:
    """Facets in rows of `columns`, with the same axes and one legend.

    `x` and `y` are a quantity's name and its axis label. `x_values` are all that the x axis must show, even
    while points are still missing; if they are integers, so are its ticks. `square` gives both axes one scale.
    """

    x: tuple[str, str]
    y: tuple[str, str]
    x_values: Sequence[float]
    facets: Sequence[Facet]
    legend: Sequence[Key]
    columns: int = 1
    x_scale: Scale = Scale()
    y_scale: Scale = Scale()
    square: bool = False

    def limits(self, facet: Facet) -> tuple[Any, Any]:
        """The ends of the x axis and of the y axis; None for one that fits the marks."""
        if facet.grid:
            x, y = facet.grid.edges()
            return (x[0], x[-1]), (y[0], y[-1])
        return (
            (-0.5, len(facet.column_names) - 0.5) if facet.column_names else self.x_scale.limits,
            (len(facet.row_names) - 0.5, -0.5) if facet.row_names else self.y_scale.limits,
        )


def bar_chart(facets: Mapping[str, Sequence[tuple[str, float, str]]], x: str, y: str, most: float) -> Chart:
    """For each title, bars of (name, value, the value in words). A bar of full length has the value `most`."""
    panels = []
    for title, rows in facets.items():
        bars = [
            Box(0, np.nan_to_num(value), at - 0.35, at + 0.35, palette.SAME, f"{name}: {shown}", figure=shown)
            for at, (name, value, shown) in enumerate(rows)
        ]
        panels.append(Facet(title, boxes=bars, row_names=[name for name, *_ in rows]))
    return Chart(("value", x), ("name", y), (), panels, (), min(len(panels), 3), Scale((0, 1.08 * most)))


def html_legend(keys: Sequence[Key]) -> Markup:
    return tag("div", *map(_html_key, keys), class_="legend")


def _html_key(key: Key) -> Markup:
    if key.dash is None:
        return swatch(key.colour, html_symbols(key.label))
    dashes = " ".join(map(str, DASHES[key.dash]))
    stroke = tag("path", d="M0 5H26", stroke=key.colour, stroke_width=2.5, stroke_dasharray=dashes)
    sample = tag("svg", stroke, width=26, height=10, style="margin-right:0.35em")
    return tag("span", sample, html_symbols(key.label))
