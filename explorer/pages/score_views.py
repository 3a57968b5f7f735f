"""The `perception` page's views of F-scores: the paper's Table 1 and Figure 3."""

from functools import partial

from explorer.analysis.perception_views import FIGURE_3_METHODS, ViewResult
from explorer.pages.page import Download, figure_downloads
from explorer.pages.panes import STACKED_ON_PHONES, column, html, plot, row
from explorer.pages.seed_picker import STYLES
from explorer.plots.bokeh_chart import ChartFigure
from explorer.plots.chart import Chart
from explorer.plots.perception_scores import comparison_chart, comparison_table, histograms
from explorer.plots.tables import tag

_ROW_HEIGHT = 26  # as in perception.css


class ComparisonView:
    """The chart's rows continue those of the table, and its axis stands beside the table's two header rows."""

    def __init__(self) -> None:
        self._table = html(stylesheets=STYLES, sizing_mode=None, styles={"flex": "1 0 auto"})
        self._chart = ChartFigure(min_border_top=2 * _ROW_HEIGHT, min_border_bottom=0, min_border_left=14)
        figure = self._chart.figure
        figure.above, figure.below = figure.below, []
        figure.left[0].visible = False
        figure.center[0].update(dimension=0, axis=figure.above[0])
        beside = column(plot(figure, sizing_mode="stretch_width"), styles={"flex": "1 0 300px"})
        self.layout = row(self._table, beside, styles={"overflow-x": "auto"})

    def show(self, result: ViewResult) -> None:
        assert result.own is not None
        request, chart = result.request, _comparison(result)
        self._table.object = comparison_table(result.own, result.table, request.who, request.among_others)
        self._chart.figure.height = _ROW_HEIGHT * (len(chart.facets[0].row_names) + 2)
        self._chart.draw(chart)


class HistogramsView:
    def __init__(self) -> None:
        self._titles = html(), html()
        self._figures = [[ChartFigure(height=205) for _ in FIGURE_3_METHODS] for _ in self._titles]
        self.layout = column()
        for title, figures in zip(self._titles, self._figures, strict=True):
            panes = (plot(each.figure, sizing_mode="stretch_width", height=205) for each in figures)
            self.layout.extend([title, row(*panes, stylesheets=[STACKED_ON_PHONES])])

    def show(self, result: ViewResult) -> None:
        for pane, figures, (title, chart) in zip(
            self._titles, self._figures, _histograms(result), strict=True
        ):
            pane.object = tag("h3", title)
            for figure, facet in zip(figures, chart.facets, strict=True):
                figure.draw(chart, facet)


def score_downloads(result: ViewResult) -> dict[str, Download]:
    offer = partial(figure_downloads, caption=result.detail, simulated=result.request.simulated)
    if result.view == "comparison":
        return offer("Chart", "methods", partial(_comparison, result), result.headline)
    (over_users, a), (over_seeds, b) = _histograms(result)
    return offer("Histograms (a)", "figure-3a", lambda: a, over_users) | offer(
        "Histograms (b)", "figure-3b", lambda: b, over_seeds
    )


def _comparison(result: ViewResult) -> Chart:
    assert result.own is not None
    return comparison_chart(result.own, result.table, result.request.among_others)


def _histograms(result: ViewResult) -> list[tuple[str, Chart]]:
    return [
        ("(a) F over users", histograms(result.table, FIGURE_3_METHODS, "users")),
        (
            f"(b) F over seed sets, for {result.request.who}",
            histograms(result.own, FIGURE_3_METHODS, "seed sets"),
        ),
    ]
