"""A sweep's means as curves with bands: a colour for each design, and a dash for each method."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import Any

import pandas as pd

from explorer.analysis.limits import Limit
from explorer.analysis.sweep_curves import method_label
from explorer.core import InputError
from explorer.experiments import summarise_sweep
from explorer.plots.chart import DASHES, Chart, Facet, Key, Line, Rule
from explorer.plots.holoviews_chart import holoviews, to_holoviews
from explorer.plots.labels import AXIS_LABELS, DESIGN_MEANINGS, METRIC_LABELS, setting_label
from explorer.plots.palette import design_colour

_MOST_COLUMNS = 4


def curves_chart(
    summary: pd.DataFrame,
    x: str,
    metric: str,
    facets: Sequence[str] = (),
    limits: Sequence[Limit] = (),
    planned: Mapping[str, Sequence[Any]] | None = None,
) -> Chart:
    """Chart a table from `summarise_sweep`, with a facet for each combination of `facets`, the first across.

    `planned` gives all values of each setting, of "design" and of "method", for a table that still lacks some.
    """
    values = planned or {name: summary[name].unique().tolist() for name in (x, *facets, "design", "method")}
    dashes = dict(zip(values["method"], cycle(DASHES)))
    rules = [Rule(float(limit.x[0]), design_colour(limit.design)) for limit in limits]
    drawn, summary = [], summary.sort_values(x, kind="stable")
    for combination in product(*(values[name] for name in reversed(facets))):
        settings = dict(zip(facets, reversed(combination), strict=True))
        rows = summary[(summary[list(settings)] == list(settings.values())).all(axis=1)]
        title = ", ".join(setting_label(name, settings[name]) for name in summary.columns if name in settings)
        drawn.append(Facet(title, _lines(rows, x, dashes), rules))
    legend = [Key(f"{d} {DESIGN_MEANINGS.get(d, '')}", design_colour(d)) for d in values["design"]]
    if len(dashes) > 1:
        legend += [Key(method_label(method), dash=dash) for method, dash in dashes.items()]
    return Chart(
        (x, AXIS_LABELS[x]),
        (metric, METRIC_LABELS[metric]),
        values[x],
        drawn,
        [*legend, *limit_keys(limits, "dotted")],
        columns=min(len(values[facets[0]]), _MOST_COLUMNS) if facets else 1,
    )


def _lines(summary: pd.DataFrame, x: str, dashes: Mapping[str, str]) -> list[Line]:
    lines = []
    for key, rows in summary.groupby(["design", "method"], sort=False):
        design, method = map(str, key)
        name = f"{design}, {method_label(method)}" if len(dashes) > 1 else design
        lines.append(
            Line(
                name, rows[x], rows["mean"], rows["low"], rows["high"], design_colour(design), dashes[method]
            )
        )
    return lines


def limit_keys(limits: Sequence[Limit], dash: str) -> list[Key]:
    """A legend entry for each design whose detectability limit is in view."""
    designs = dict.fromkeys(limit.design for limit in limits)
    return [Key(f"detectability limit of {design}", design_colour(design), dash) for design in designs]


def varied_columns(table: pd.DataFrame, metric: str, *needed: str | None) -> list[str]:
    """The settings that a sweep's table varies."""
    for name in ("design", "method", metric, *filter(None, needed)):
        if name not in table:
            raise InputError(
                f"The table has no column {name!r}; its columns are {', '.join(map(str, table))}."
            )
    return list(table.columns[: list(table).index("design")])


def curves(table: pd.DataFrame, x: str | None = None, metric: str = "vi") -> Any:
    """A sweep's means as HoloViews curves, with 95% bands.

    Parameters
    ----------
    table : DataFrame
        From `explorer.experiments.sweep`.
    x : str, optional
        The setting on the horizontal axis; by default the varied one with the most values.
    metric : {"vi", "ari", "misplaced", "edge_error", "recovery_error"}

    Returns
    -------
    holoviews.Overlay or holoviews.Layout
        A Layout if the table varies other settings too, with a panel for each combination of them.
    """
    varied = varied_columns(table, metric, x)
    if not varied:
        raise InputError("The table varies no setting, so there is nothing to draw it against.")
    x = x or max(varied, key=lambda name: table[name].nunique())
    facets = [name for name in varied if name != x]
    summary = summarise_sweep(table, metric).dropna(subset="mean").sort_values(facets, kind="stable")
    if summary.empty:
        raise InputError(f"The table has no value of {metric}.")
    panels = to_holoviews(curves_chart(summary, x, metric, facets[::-1]))
    return holoviews().Layout(panels).cols(2) if facets else panels[0]
