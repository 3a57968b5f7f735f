"""The `plan` page: what a budget will buy, and the first questions to ask."""

import re
from functools import partial
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from explorer.core import counted
from explorer.data import Answers, Items
from explorer.data.items import as_items
from explorer.experiments.planning import Plan
from explorer.experiments.planning.sessions import FEES
from explorer.files import Upload, read_features, read_items
from explorer.files.items import pictures_or_table
from explorer.models.plan import PILOT, PlanModel
from explorer.models.project_state import whole
from explorer.pages.column_mapping import ColumnMapping
from explorer.pages.fields import across, button, down, note, section, tabs
from explorer.pages.form import Field, Form
from explorer.pages.page import Download, Page, csv_download
from explorer.pages.panes import fill_window, html, plot
from explorer.pages.task_downloads import task_zip
from explorer.plots.chart import html_legend
from explorer.plots.plan import budget_card, plan_chart, plan_figure, steps_card
from explorer.plots.tables import notes_list, tag
from explorer.server.runner import LONG_JOBS

_PLATFORMS = {"table": "Plain table", "label-studio": "Label Studio"}
_HEIGHT = 280


def _read_items(file: Upload, **options: Any) -> Items | pd.DataFrame:
    """Pictures stay with their items, for the study that follows the plan."""
    given = pictures_or_table(file, **options)
    return given if isinstance(given, Items) else read_items(given, **options)


class PlanPage(Page):
    """The `plan` page. It renders in a notebook too, as in `PlanPage(n=200, budget=150)`.

    Parameters
    ----------
    model : PlanModel, optional
        The model to show and control; by default a new one.
    **inputs
        Values to set on the model.
    """

    slug = "plan"
    title = "Plan a study"
    intro = "See how many items your money should place rightly, and set up the study."
    model_type = PlanModel
    shares_examples = True
    slots = LONG_JOBS
    warm_up_inputs = {"n": 30, "budget": 10}

    def controls(self) -> list[Field]:
        model = self.model
        self._mapping, self._loaded = ColumnMapping(self), note()
        self._forget = button("Forget the items", self._forget_items, look="quiet")
        self._guesses = down(*map(self.control, ("p", "q", "random_share")))
        model.on_change(self._arrange, self._arrange)
        self._arrange()
        return [
            section("Items"),
            self.control("n", "k", typed=True),
            self._mapping.button(
                "Upload items",
                "item[, image][, text], a list of ids, or a zip of pictures.",
                _read_items,
                lambda items, _: model.use_items(items),
            ),
            self._forget,
            section("Money"),
            self.control("budget", "target", typed=True),
            self.control("wage", "fee", typed=True),
            self._platform_fee(),
            section("Workers"),
            self.control("crowd"),
            self._guesses,
            self._mapping.project_answers(
                "Upload a pilot",
                "Answers from a small trial, in one or more tables or platform exports. No truth is needed.",
                self._use_pilot,
            ),
            self._mapping.input_button(
                "features",
                "With a pilot, forecast what they save: item and numbers, item and text, or encoded items.",
                read_features,
            ),
            self._loaded,
            self.control("seed", typed=True),
        ]

    def content(self) -> list[Any]:
        self._top, self._legend, self._cards, self._notes = html(), note(), html(), html()
        self._figure = plan_figure(height=_HEIGHT, stylesheets=[fill_window(but=490)])
        design, share, question = (self.control(n, typed=True) for n in ("design", "first_share", "question"))
        self._share = share
        offers = (
            button(
                name,
                partial(self._on_request, {"label": f"First batch: {name}"}),
                look="main download",
                width=152,
            )
            for name in _PLATFORMS.values()
        )
        return [
            self._top,
            Form(self._mapping.fields, across(tabs(self.model, width=250), self._legend)),
            plot(self._figure.figure, sizing_mode="stretch_width", height=_HEIGHT),
            self._cards,
            Form(across(design.update(width=130), share.update(width=220), question, *offers)),
            self._notes,
        ]

    def show(self, result: Plan) -> None:
        model = self.model
        first, rest = re.split(r"[.:](?: |$)", result.verdict, maxsplit=1)
        self._top.object = tag("h2", f"{first}.", tag("span", "forecast", class_="tag")) + tag(
            "p", rest[:1].upper(), rest[1:]
        )
        chart = plan_chart(result, model.view)
        self._legend.value = html_legend(chart.legend)
        self._figure.draw(chart)
        link = "?" + urlencode({"page": "collect", "source": "upload"} | model.hosted_study(result))
        choice = model.choice(result)
        steps = steps_card(result, choice, link, model.items is not None)
        self._share.label = f"Ask first, % ({model.first_count(result):,} {choice.design})"
        self._cards.object = tag("div", budget_card(result), steps, class_="cards halves")
        self._notes.object = notes_list(result.notes)

    def downloads(self, result: Plan) -> dict[str, Download]:
        offers = {"Forecast": csv_download("forecast", result.to_frame)}
        for platform, name in _PLATFORMS.items():
            file = "first-batch.csv" if platform == "table" else f"first-batch-{platform}.zip"
            offers[f"First batch: {name}"] = file, partial(self._first_batch, platform, result)
        return offers

    def _platform_fee(self) -> Field:
        presets = {f"Prolific, {name}: {share:.1%}": round(100 * share, 1) for name, share in FEES.items()}
        choice = Field("select", "Platform's fee", options=presets | {"As typed above": None})
        choice.on_edit = lambda fee: fee is not None and self.model.param.update(fee=fee)

        def follow(*_: Any) -> None:
            choice.value = self.model.fee if self.model.fee in presets.values() else None

        follow()
        self.model.param.watch(follow, "fee")
        return choice

    def _first_batch(self, platform: str, plan: Plan) -> bytes:
        files = self.model.task_files(platform, plan)
        return next(iter(files.values())) if platform == "table" else task_zip(files)

    def _forget_items(self) -> None:
        self._mapping.forget("Upload items", "Features")
        self.model.edit("removing the items", whole(items=None, features=None))

    def _use_pilot(self, answers: Answers, name: str, **options: Any) -> None:
        """Until the user says how many items there are, they are the pilot's."""
        model = self.model
        is_unsaid = model.n == model.suggested()["n"]
        model.use_pilot(answers, name, **options)
        if is_unsaid:
            model.n = model.suggested()["n"]

    def _arrange(self, *_: Any) -> None:
        """Show the guesses only while they count, and say which files are loaded."""
        model, lines = self.model, []
        self._guesses.visible = "p" not in model.ignored()
        if model.items is not None:
            lines += [
                f"Your file has {counted(len(model.items), 'item')}.",
                *as_items(model.items).notes,
            ]
        if (pilot := model.pilot) is not None:
            about = f"{counted(len(pilot), 'answer')} about {counted(pilot.n_items, 'item')}"
            lines += [f"Your pilot has {about}.", *pilot.notes]
        if model.features is not None:
            use = "" if model.crowd == PILOT else " They count only with a pilot."
            lines.append(f"Your features describe {counted(len(model.features), 'item')}.{use}")
        paragraphs = (tag("p", line) for line in lines)
        self._loaded.value = tag("div", *paragraphs, class_="muted") if lines else ""
        self._forget.visible = model.items is not None or model.features is not None
