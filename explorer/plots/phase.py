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


def winner_colour(winner: str) -> str:
    """A tint of the leaders' colours, light enough for the limits to show on it."""
    if winner in _NO_WINNER:
        return _NO_WINNER[winner]
    colours = [list(bytes.fromhex(design_colour(name)[1:])) for name in winner.split(" = ")]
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
    ties = [winner for winner in cells["winner"].unique() if " = " in winner]
    labels = {design: f"{design} wins" for design in planned["design"]} | {w: w for w in (*ties, *_NO_WINNER)}
    colours = {winner: winner_colour(winner) for winner in labels}
    xs, ys = sorted(planned[x]), sorted(planned[y])
    table = cells[[x, y, "winner", *cells.columns[2:-1]]]
    grid = Grid(table, METRIC_LABELS[metric], colours, xs, ys, labelled=len(xs) <= _MOST_LABELLED_COLUMNS)
    contours = [
        Line(limit.design, limit.x, np.asarray(limit.y), colour=design_colour(limit.design), dash="dashed")
        for limit in limits
    ]
    legend = [Key(label, colours[winner], dash=None) for winner, label in labels.items()]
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
