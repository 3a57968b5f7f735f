"""What a chart shows, whatever draws it.

`curves_chart` and `phase_chart` decide every mark, colour and word once. `bokeh_chart` (pages),
`holoviews_chart` (notebooks) and `export` (files) only turn the marks into their library's glyphs. A page
cannot go through HoloViews, which takes ten times as long to build a figure and a hundred times to refill it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import ArrayLike

from explorer.plots import palette
from explorer.plots.labels import html_symbols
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

    def cells(self) -> pd.DataFrame:
        """Each cell's `x`, `y`, `left`, `right`, `bottom`, `top`, `colour` and `label`."""
        x, y, category = (self.table[name] for name in self.table.columns[:3])
        x_edges, y_edges = self.edges()
        i, j = np.searchsorted(self.x_values, x), np.searchsorted(self.y_values, y)
        sides = {"left": x_edges[i], "right": x_edges[i + 1], "bottom": y_edges[j], "top": y_edges[j + 1]}
        look = {"colour": category.map(self.colours), "label": category if self.labelled else ""}
        return pd.DataFrame({"x": x, "y": y, **sides, **look})


@dataclass(frozen=True, eq=False)
class Facet:
    """One pair of axes. `contours` are lines without points, drawn over the grid."""

    title: str = ""
    lines: Sequence[Line] = ()
    rules: Sequence[Rule] = ()
    grid: Grid | None = None
    contours: Sequence[Line] = ()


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
    while points are still missing.
    """

    x: tuple[str, str]
    y: tuple[str, str]
    x_values: Sequence[float]
    facets: Sequence[Facet]
    legend: Sequence[Key]
    columns: int = 1


def html_legend(keys: Sequence[Key]) -> Markup:
    return tag("div", *map(_html_key, keys), class_="legend")


def _html_key(key: Key) -> Markup:
    if key.dash is None:
        return swatch(key.colour, html_symbols(key.label))
    dashes = " ".join(map(str, DASHES[key.dash]))
    stroke = tag("path", d="M0 5H26", stroke=key.colour, stroke_width=2.5, stroke_dasharray=dashes)
    sample = tag("svg", stroke, width=26, height=10, style="margin-right:0.35em")
    return tag("span", sample, html_symbols(key.label))
