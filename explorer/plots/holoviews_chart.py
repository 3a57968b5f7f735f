"""A chart's marks as HoloViews elements, for notebooks."""

from typing import Any

import pandas as pd

from explorer.plots.chart import BAND_ALPHA, DASHES, Chart, Facet
from explorer.plots.labels import plain_symbols


def holoviews() -> Any:
    """HoloViews takes a second to load, so only those who draw with it pay."""
    import holoviews as hv
    import holoviews.plotting.bokeh

    if not hv.Store.current_backend:
        hv.Store.set_current_backend("bokeh")
    return hv


def with_plain_text(table: pd.DataFrame) -> pd.DataFrame:
    """Where pyarrow is installed, pandas keeps text in its arrays, from which HoloViews cannot draw a heatmap."""
    return table.astype(
        {name: object for name, kind in table.dtypes.items() if isinstance(kind, pd.StringDtype)}
    )


def to_holoviews(chart: Chart) -> list[Any]:
    """An overlay for each facet that has lines or a grid."""
    hv = holoviews()
    axes = hv.Dimension(chart.x), hv.Dimension(chart.y)
    return [
        (_cells if facet.grid else _curves)(facet, *axes)
        for facet in chart.facets
        if facet.lines or facet.grid
    ]


def _curves(facet: Facet, x: Any, y: Any) -> Any:
    hv, layers = holoviews(), []
    for line in facet.lines:
        band = hv.Area((line.x, line.low, line.high), x, [y, "high"])
        curve = hv.Curve((line.x, line.y), x, y, label=line.name)
        layers += [
            band.opts(color=line.colour, alpha=BAND_ALPHA, line_alpha=0, backend="bokeh"),
            curve.opts(
                color=line.colour, line_dash=list(DASHES[line.dash]), tools=["hover"], backend="bokeh"
            ),
        ]
    for line in facet.contours:
        path = hv.Curve((line.x, line.y), x, y, label=line.name)
        layers.append(path.opts(color=line.colour, line_dash=list(DASHES[line.dash]), backend="bokeh"))
    layers += [
        hv.VLine(rule.x).opts(color=rule.colour, line_dash="dotted", backend="bokeh") for rule in facet.rules
    ]
    return hv.Overlay(layers).opts(
        title=facet.title,
        width=440 if facet.title else 680,
        height=340,
        legend_position="top",
        legend_labels={line.name: plain_symbols(line.name) for line in facet.lines},
        show_grid=True,
        backend="bokeh",
    )


def _cells(facet: Facet, x: Any, y: Any) -> Any:
    assert facet.grid is not None
    hv, table, cells = holoviews(), facet.grid.table, facet.grid.cells()
    heatmap = hv.HeatMap(with_plain_text(table), [x, y], list(table.columns[2:])).opts(
        cmap=dict(facet.grid.colours),
        tools=["hover"],
        width=620,
        height=440,
        colorbar=False,
        line_color="white",
        backend="bokeh",
    )
    words = [plain_symbols(cell.label) for cell in cells]
    labels = hv.Labels((table.iloc[:, 0], table.iloc[:, 1], words), [x, y], table.columns[2])
    return heatmap * labels.opts(text_font_size="9pt", text_color="black", backend="bokeh")
