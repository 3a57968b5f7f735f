"""Which design wins at each pair of settings."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.limits import Limit
from explorer.analysis.winners import ALL_FAIL, TIE, winners
from explorer.plots.chart import Chart, Facet, Grid, Key, Line
from explorer.plots.curves import limit_keys, varied_columns
from explorer.plots.holoviews_chart import to_holoviews
from explorer.plots.labels import AXIS_LABELS, METRIC_LABELS
from explorer.plots.palette import design_colour

_NO_WINNER = {TIE: "#f7f7f5", ALL_FAIL: "#fbe0ea"}
_MOST_LABELLED_COLUMNS = 12


def _tint(leaders: Sequence[str]) -> str:
    """A tint of the leaders' colours, light enough for the limits to show on it."""
    colours = [list(bytes.fromhex(design_colour(name)[1:])) for name in leaders]
    return "#" + bytes((255 + 0.45 * (np.mean(colours, axis=0) - 255)).astype(np.uint8)).hex()


def phase_chart(
    cells: pd.DataFrame,
    x: str,
    y: str,
    metric: str,
    planned: Mapping[str, Sequence[Any]],
    limits: Sequence[Limit] = (),
) -> Chart:
    """Chart a table from `winners`. `planned` gives all values of `x`, `y` and "design"."""
    designs = planned["design"]
    compared = [design for design in designs if design in cells]
    shared = {
        winner: _tint(leaders)
        for winner, leaders in zip(cells["winner"], cells["leaders"], strict=True)
        if 1 < len(leaders) < len(compared)
    }
    colours = {design: _tint([design]) for design in designs} | shared | _NO_WINNER
    xs, ys = sorted(planned[x]), sorted(planned[y])
    table = cells[[x, y, "winner", *compared]]
    grid = Grid(table, METRIC_LABELS[metric], colours, xs, ys, labelled=len(xs) <= _MOST_LABELLED_COLUMNS)
    contours = [
        Line(limit.design, limit.x, np.asarray(limit.y), colour=design_colour(limit.design), dash="dashed")
        for limit in limits
    ]
    legend = [Key(f"{w} wins" if w in designs else w, colour, dash=None) for w, colour in colours.items()]
    legend += limit_keys(limits, "dashed")
    return Chart((x, AXIS_LABELS[x]), (y, AXIS_LABELS[y]), xs, [Facet(grid=grid, contours=contours)], legend)


def phase_diagram(table: pd.DataFrame, x: str, y: str, metric: str = "vi") -> Any:
    """The winning design at each pair of settings, as a HoloViews heatmap.

    Parameters
    ----------
    table : DataFrame
        From `explorer.experiments.sweep`, with at least two repeats. Only its first method is used.
    x, y : str
        Two settings that it varies.
    metric : {"vi", "ari", "misplaced", "edge_error", "recovery_error"}

    Returns
    -------
    holoviews.Overlay
        A HeatMap and its Labels. A design wins if Welch's test at 95% puts it ahead.
    """
    varied_columns(table, metric, x, y)
    cells = winners(table[table["method"] == table["method"].iloc[0]], [x, y], metric)
    planned = {name: table[name].unique().tolist() for name in (x, y, "design")}
    return to_holoviews(phase_chart(cells, x, y, metric, planned))[0]
