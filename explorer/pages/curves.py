"""The `curves` page: sweeps that fill in as their points arrive."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from explorer.analysis.sweep_curves import Curves, is_quick
from explorer.core import Progress
from explorer.crowd.methods import DEFAULT_METHOD
from explorer.models.base import Job
from explorer.models.curves import FIGURE_VIEWS, CurvesModel
from explorer.pages.fields import across, down, note
from explorer.pages.form import Field, Form
from explorer.pages.page import Download, csv_download, figure_downloads
from explorer.pages.panes import column, fill_window, html, plot, row
from explorer.pages.scenario_controls import cluster_grid, further_controls, main_controls
from explorer.pages.scheduled import ScheduledPage
from explorer.plots.bokeh_chart import ChartFigure
from explorer.plots.chart import Chart, html_legend
from explorer.plots.curves import curves_chart
from explorer.plots.phase import phase_chart
from explorer.plots.tables import headline, notes_list, table, tag

QUICK_SWEEPS = threading.Semaphore(3)
LONG_SWEEPS = threading.Semaphore(2)
"""The server's limits on sweeps at once. Only long ones use the worker processes, so quick ones never queue there."""

_HEIGHT, _FACET_HEIGHT = (460, fill_window(but=305)), (250, fill_window(but=130, share=0.5))


class CurvesPage(ScheduledPage):
    """The `curves` page. It renders in a notebook too, as in `CurvesPage(x="budget")`.

    Parameters
    ----------
    model : CurvesModel, optional
        The model to show and control; by default a new one.
    **inputs
        Values to set on the model.
    """

    slug = "curves"
    title = "Where do triangles win?"
    intro = "Vary a setting, simulate several crowds at each value, and see which design finds the clusters."
    model_type = CurvesModel
    shares_examples = True
    gives_partial = True
    # Sweeps take turns inside their jobs, where waiting can be shown and cancelled.
    slots = threading.Semaphore(64)
    warm_up_inputs = {"points": 2, "repeats": 2, "n": 60}

    def prepare(self) -> None:
        self.model.param.watch(self._use_the_features, ["reveal", "x", "y"])

    def _use_the_features(self, *changes: Any) -> None:
        """The paper's methods would ignore them."""
        if any(change.new == "reveal" or (change.name == "reveal" and not change.old) for change in changes):
            self.model.methods = [DEFAULT_METHOD, *filter(callable, self.model.methods)]

    def controls(self) -> list[Field]:
        self._sliders = down(
            *main_controls(self), self.control("reveal"), *further_controls(self), cluster_grid(self.model)
        )
        self._printed = note()
        self._of_figure = down(self.control("preset"), self._printed, self.control("seed", typed=True))
        return [self._sliders, self._of_figure]

    def content(self) -> list[Any]:
        self._top, self._notes, self._stage = html(), html(), column()
        self._kept: dict[Any, Any] = {}
        self._choices, self._ranges = across(), across()
        self._arrange()
        self.model.param.watch(lambda *_: self._arrange(), ["view", "x", "y"], precedence=5)
        return [Form(self._choices, self._ranges), self._top, self._stage, self._notes]

    def show(self, result: Curves) -> None:
        chart = _chart(result)
        figures, stage = self._figures(chart)
        for figure, facet in zip(figures, chart.facets, strict=True):
            figure.draw(chart, facet)
        title = tag("b", result.title) if result.title else ""
        self._top.object = headline(result.headline, simulated=True) + tag(
            "div", title, html_legend(chart.legend), class_="spread"
        )
        self._notes.object = notes_list([result.caption, *result.notes])
        if self._stage.objects != [stage]:
            self._stage.objects = [stage]

    def downloads(self, result: Curves) -> dict[str, Download]:
        end = "-partial" if result.shortfall else ""
        mark = {"partial": result.shortfall} if result.shortfall else {}
        offers = {
            "Every run": csv_download(f"simulated-sweep{end}", lambda: result.table.assign(**mark)),
            "Means and intervals": csv_download(
                f"simulated-means{end}", lambda: result.summary.assign(**mark)
            ),
        }
        if (winners := result.winners) is not None:
            offers["Winners"] = csv_download(
                f"simulated-winners{end}", lambda: winners.drop(columns="leaders").assign(**mark)
            )
        lines = (result.shortfall and f"Partial: {result.shortfall}", result.title, result.headline)
        title, chart = "\n".join(filter(None, lines)), partial(_chart, result)
        return offers | figure_downloads("Figure", f"sweep{end}", chart, title, result.caption)

    def _scheduled(self, job: Any) -> Job:
        slots = QUICK_SWEEPS if is_quick(self.model.sweep) else LONG_SWEEPS
        return partial(job, turn=partial(_turn, slots))

    def _arrange(self) -> None:
        """Offer the controls that the view uses. Each is built when first needed."""
        axes, figure = self.model.axes, FIGURE_VIEWS.get(self.model.view)
        with self._sliders.changing():
            self._sliders.visible, self._of_figure.visible = not figure, bool(figure)
            self._printed.value = table(("The paper's settings", ""), figure.settings) if figure else ""
        choices = ["view", *(["metric", "designs", "methods"] if axes else ["repeats"])]
        ranges = []
        for axis, name in zip("xy", axes, strict=False):
            ranges += [axis, f"{name}_from", f"{name}_to"]
        ranges += ["points", "repeats"] if axes else []
        for place, names in ((self._choices, choices), (self._ranges, ranges)):
            for name in names:
                if (place, name) not in self._kept:
                    width = None if name in ("designs", "methods") else 200
                    self._kept[place, name] = self.control(name, typed=True).update(width=width)
            place.children = [self._kept[place, name] for name in dict.fromkeys(names)]

    def _figures(self, chart: Chart) -> tuple[list[Any], Any]:
        """A figure for each facet, and their layout. Each arrangement is built when first needed."""
        count, columns = arrangement = len(chart.facets), chart.columns
        if arrangement not in self._kept:
            figures = [ChartFigure() for _ in range(count)]
            height, growing = _HEIGHT if count == columns else _FACET_HEIGHT
            for each in figures:
                each.figure.update(height=height, stylesheets=[growing])
            panes = [plot(each.figure, sizing_mode="stretch_width", height=height) for each in figures]
            rows = (row(*panes[first : first + columns]) for first in range(0, count, columns))
            self._kept[arrangement] = figures, column(*rows)
        return self._kept[arrangement]


def _chart(result: Curves) -> Chart:
    planned = {**result.sweep.vary, "design": result.sweep.designs, "method": result.sweep.method_names}
    if result.y and result.winners is not None:
        return phase_chart(result.winners, result.x, result.y, result.metric, planned, result.limits)
    return curves_chart(result.summary, result.x, result.metric, result.facets, result.limits, planned)


@contextmanager
def _turn(slots: threading.Semaphore, progress: Progress) -> Iterator[None]:
    while not slots.acquire(timeout=0.1):
        progress(0.0, "Waiting for other visitors' sweeps")
    try:
        yield
    finally:
        slots.release()
