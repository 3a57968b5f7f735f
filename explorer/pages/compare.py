"""The `compare` page: edges against triangles at one budget."""

import threading
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from markupsafe import Markup

from explorer.analysis.design_comparison import Comparison
from explorer.core import Progress
from explorer.crowd.methods import CROWD_METHODS, DEFAULT_METHOD
from explorer.experiments import Scenario
from explorer.experiments.pool import run_task
from explorer.models.base import Job, final_result
from explorer.models.compare import CompareModel
from explorer.pages.form import Field
from explorer.pages.page import Download, csv_download, figure_downloads
from explorer.pages.panes import html, plot
from explorer.pages.scenario_controls import cluster_grid, further_controls, main_controls
from explorer.pages.scheduled import ScheduledPage
from explorer.plots import palette
from explorer.plots.designs import answers_chart, confusion_chart, cost_card, design_outcomes, design_titles
from explorer.plots.matrices import Matrix, MatrixRow, answer_cells, item_order
from explorer.plots.tables import answer_legend, card, confusion_table, headline, swatch, tag
from explorer.server.runner import is_crowded

_MOST_EDGES_SENT_AWAY = 50_000
_SENT_AWAY = threading.Semaphore(2)  # one job runs and one waits; the server's own core takes the rest
_MODEL_NAMES = {"tbm": ("SBM", "TBM"), "cbm": ("SBM", "CBM"), "one-coin": ("one-coin", "one-coin")}


class ComparePage(ScheduledPage):
    """The `compare` page. It renders in a notebook too, as in `ComparePage(p=0.8)`.

    Parameters
    ----------
    model : CompareModel, optional
        The model to show and control; by default a new one.
    **inputs
        Values to set on the model.
    """

    slug = "compare"
    title = "Edges or triangles?"
    intro = "One crowd, one budget: is it better to show people two items at a time, or three?"
    model_type = CompareModel
    shares_examples = True

    def prepare(self) -> None:
        self.model.param.watch(self._use_the_features, "reveal")

    def _use_the_features(self, change: Any) -> None:
        """The paper's methods would ignore them."""
        if not change.old and not callable(self.model.method):
            self.model.method = DEFAULT_METHOD

    def controls(self) -> list[Field]:
        preset, _, *sliders = main_controls(self)
        more = further_controls(self)
        rest = [preset, *more[:3], self.control("reveal"), self.control("order", "method"), *more[3:]]
        rest.append(self.control("cost", "wage", typed=True))
        # A link's settings are never hidden.
        settings = self.model.shareable().items()
        changed = {name for name, value in settings if value != CompareModel.param[name].default}
        if not isinstance(self.model.densities, str):
            changed -= {"densities"}
        is_open = bool(changed - {"model", "p", "q", "zeta", "r", "k", "sizes"})
        # The answer model says whether p and q apply, or ζ.
        folded = Field("fold", "More settings", value=is_open, children=rest)
        return [self.control("model"), *sliders, cluster_grid(self.model), folded]

    def content(self) -> list[Any]:
        self._top, self._outcomes, self._cards, self._heatmaps = html(), html(), html(), MatrixRow(3)
        return [self._top, plot(self._heatmaps.figure), self._outcomes, self._cards]

    def show(self, result: Comparison) -> None:
        scenario, trials = result.scenario, list(result.trials.values())
        legend = answer_legend(swatch(palette.WRONG, "misplaced"))
        self._top.object = headline(result.headline, legend, simulated=True) + design_titles(scenario)
        self._heatmaps.show(_matrices(result, self.model.order))
        self._outcomes.object = design_outcomes(trials)
        self._cards.object = scenario_cards(scenario, self.model.wage)

    def downloads(self, result: Comparison) -> dict[str, Download]:
        tables = {
            "Scores of the designs": ("designs", result.to_frame),
            "Clusters and truth": ("clusters", result.clusters),
        }
        tables |= {
            f"Answers of {name}": (f"answers-{name}", t.answers.to_frame) for name, t in result.trials.items()
        }
        order, scenario = self.model.order, result.scenario
        about = f"{scenario.n:,} items in {scenario.k} clusters."
        return (
            {label: csv_download(f"simulated-{stem}", make) for label, (stem, make) in tables.items()}
            | figure_downloads(
                "Heatmaps",
                "answers",
                lambda: answers_chart(result.trials.values(), _matrices(result, order)),
                result.headline,
                about,
            )
            | figure_downloads(
                "Confusion matrices",
                "confusion",
                lambda: confusion_chart(_confusions(scenario)),
                "The chance of each answer, given the truth",
                "Items with the same letter are together: llm puts items 1 and 2 together, and 3 apart.",
            )
        )

    def _scheduled(self, job: Job) -> Job:
        """A class moving sliders needs a second core. Work there shows nothing until it ends, so it must be short."""
        method = CROWD_METHODS.get(self.model.method)
        short = method is not None and method.cost <= 1 and self.model.budget <= _MOST_EDGES_SENT_AWAY
        return partial(_elsewhere_if_crowded, job) if short else job


def _elsewhere_if_crowded(job: Job, progress: Progress) -> Iterator[Comparison]:
    if not (is_crowded() and _SENT_AWAY.acquire(blocking=False)):
        yield from job(progress)
        return
    try:
        whole = run_task(partial(final_result, job), partial(progress, 0, "Simulating"), urgent=True)
    finally:
        _SENT_AWAY.release()
    yield whole


def _matrices(result: Comparison, order: str) -> list[Matrix]:
    matrices = []
    for trial in result.trials.values():
        found = trial.found_as_in_truth()
        shown, caption = item_order(order, result.scenario.truth, found, trial.adjacency.n)
        strips = () if found is None or trial.misplaced is None else (found[shown], trial.misplaced[shown])
        matrices.append(Matrix(answer_cells(trial.adjacency, shown), shown, caption, *strips))
    return matrices


def _confusions(scenario: Scenario) -> dict[str, np.ndarray]:
    names = _MODEL_NAMES.get(scenario.model, ("your model", "your model"))
    return {
        f"{query} answers, {name}": scenario.crowd.confusion(size, scenario.population)
        for size, query, name in zip((2, 3), ("Edge", "Triangle"), names, strict=True)
    }


@lru_cache(maxsize=16)
def scenario_cards(scenario: Scenario, wage: float) -> Markup:
    confusions = (card(title, confusion_table(matrix)) for title, matrix in _confusions(scenario).items())
    return tag("div", *confusions, cost_card(scenario, wage), class_="cards")
