"""The `recovery` page: Program 4.1 on edges and on triangles, with its guarantees."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from explorer.analysis.recoveries import Attempt, Recoveries, with_errors_by_lam
from explorer.core import Progress
from explorer.experiments.pool import run_task, warm_up_workers
from explorer.models.base import Job, final_result
from explorer.models.recovery import RecoveryModel
from explorer.pages.form import Field
from explorer.pages.page import Download, csv_download, figure_downloads
from explorer.pages.panes import STACKED_ON_PHONES, column, html, plot, row
from explorer.pages.scenario_controls import cluster_grid, further_controls, main_controls
from explorer.pages.scheduled import ScheduledPage
from explorer.plots import recovery as plots
from explorer.plots.bokeh_chart import ChartFigure
from explorer.plots.chart import Chart
from explorer.plots.guarantees import guarantee_chart, guarantee_words
from explorer.plots.matrices import Matrix, MatrixRow
from explorer.plots.tables import headline, tag

_GUARANTEES = "Which λ works? The paper's intervals, and the error measured"
_DASHES = "Dashes: the true cluster sizes."


class RecoveryPage(ScheduledPage):
    """The `recovery` page. It renders in a notebook too, as in `RecoveryPage(lam_scale=2)`.

    Parameters
    ----------
    model : RecoveryModel, optional
        The model to show and control; by default a new one.
    **inputs
        Values to set on the model.
    """

    slug = "recovery"
    title = "Convex recovery"
    intro = "Can the paper's convex program fill in the whole matrix of who belongs with whom from a few noisy answers?"
    model_type = RecoveryModel
    shares_examples = True

    def controls(self) -> list[Field]:
        main = main_controls(self)
        return [
            *main[:2],
            self.control("triangles", "backend"),
            self.control("lam_scale"),
            self.control("region_scale"),
            *main[2:],
            *further_controls(self),
            cluster_grid(self.model),
        ]

    def content(self) -> list[Any]:
        self._top, self._rows = html(), (_DesignRow(), _DesignRow())
        self._cards = (
            _Card(_GUARANTEES, guarantee_chart, guarantee_words, share=2.7, height=108, log="x"),
            _Card("Spectrum of L", plots.spectrum_chart, lambda _: tag("div", _DASHES, class_="muted")),
            _Card("Convergence", plots.convergence_chart, plots.convergence_words, log="y"),
        )
        bottom = row(
            *(card.layout for card in self._cards), styles={"gap": "10px"}, stylesheets=[STACKED_ON_PHONES]
        )
        return [self._top, *(design.layout for design in self._rows), bottom]

    def show(self, result: Recoveries) -> None:
        words = headline(result.headline, plots.recovery_legend(), simulated=True)
        self._top.object = words + plots.matrix_titles(result)
        for design, attempt in zip(self._rows, result.attempts.values(), strict=True):
            design.show(attempt)
        for card in self._cards:
            card.show(result)

    def downloads(self, result: Recoveries) -> dict[str, Download]:
        offers = {"Figures of the designs": csv_download("simulated-recovery", result.to_frame)}
        if result.solved:
            offers["Convergence"] = csv_download("simulated-convergence", result.convergence)
        if (errors := result.errors_by_lam) is not None:
            offers["Error at each λ"] = csv_download(
                "simulated-lambda", errors.rename_axis("lambda").reset_index
            )
        for name, recovery in result.solved.items():
            items = result[name].trial.answers.items
            for symbol, matrix in (("L", recovery.low_rank), ("S", recovery.sparse)):
                make = partial(_matrix_table, matrix, items)
                offers[f"{symbol} of {name}"] = csv_download(f"simulated-{symbol}-{name}", make)
        settings = f"λ = {result.lam:.3g}, |R| = {result.region:,.0f}"
        offers |= figure_downloads(
            "Matrices", "recovery", partial(plots.recovery_chart, result), result.headline, settings
        )
        for label, card in zip(("Intervals", "Spectrum", "Convergence"), self._cards, strict=True):
            caption = f"{settings}. {card.words(result).striptags()}"
            offers |= figure_downloads(label, label.lower(), partial(card.chart, result), card.title, caption)
        return offers

    def _scheduled(self, job: Job) -> Job:
        return partial(_solved, job, self._scheduler() is not None and self.model.backend == "cvxpy")


def _solved(job: Job, apart: bool, progress: Progress) -> Iterator[Recoveries]:
    """cvxpy reports no progress, so only the end of its process can cancel it."""
    stages = job(progress)
    result = next(stages)
    yield result
    if apart:
        warm_up_workers().result()
        stages = iter([run_task(partial(final_result, job), partial(progress, 0, "Solving with cvxpy"))])
    for result in stages:
        yield result
    yield with_errors_by_lam(result, progress)


class _DesignRow:
    """One design's figures beside its four matrices."""

    def __init__(self) -> None:
        self._summary = html(styles={"flex": f"0 0 {plots.MARGIN}"})
        self._heatmaps = MatrixRow(4, plots.SLOT, plots.PIXELS)
        self._attempt: Attempt | None = None
        self._matrices: list[Matrix] = []
        self.layout = row(self._summary, column(plot(self._heatmaps.figure)))

    def show(self, attempt: Attempt) -> None:
        if attempt is not self._attempt:
            self._attempt, self._matrices = attempt, plots.recovery_matrices(attempt, self._matrices)
            self._summary.object = plots.attempt_summary(attempt)
            self._heatmaps.show(self._matrices)


class _Card:
    """A small chart between its title and its words."""

    def __init__(
        self,
        title: str,
        chart: Callable[[Recoveries], Chart],
        words: Callable[[Recoveries], Markup],
        share: float = 1,
        height: int = 146,
        log: str = "",
    ) -> None:
        self.title, self.chart, self.words = title, chart, words
        self._figure, self._words = ChartFigure(log=log, height=height, min_border_top=2), html()
        for axis in (*self._figure.figure.left, *self._figure.figure.below):
            axis.update(axis_label_standoff=0, major_label_standoff=3, major_tick_out=0)
        self._figure.figure.left[0].ticker.desired_num_ticks = 3
        frame = {
            "border": "1px solid #dde2e7",
            "border-radius": "8px",
            "padding": "6px 12px",
            "min-width": "0",
        }
        figure = plot(self._figure.figure, sizing_mode="stretch_width", height=height)
        self.layout = column(
            html(tag("h3", title)),
            figure,
            self._words,
            styles=frame | {"flex": f"{share} 1 0"},
            css_classes=["card"],
        )

    def show(self, result: Recoveries) -> None:
        self._figure.draw(self.chart(result))
        self._words.object = self.words(result)


def _matrix_table(matrix: np.ndarray, items: Any) -> pd.DataFrame:
    rounded = matrix.astype(float).round(5)
    return pd.DataFrame(rounded, pd.Index(items, name="item"), list(items)).reset_index()
