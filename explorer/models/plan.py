"""Items, money and a crowd in; a forecast and the first questions out."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import param

from explorer.analysis.plan_steps import (
    check_something_to_ask,
    first_count,
    first_queries,
    iter_plan_from_pilot,
)
from explorer.collect.records import MAX_PARTICIPANTS
from explorer.core import MAX_ITEMS, InputError
from explorer.crowd import Answers
from explorer.crowd.method import MAX_CLUSTERS
from explorer.data.items import Items, as_items
from explorer.datasets.own_answers import AnswersBatch
from explorer.experiments.planning import CROWD_PRESETS, Choice, Crowd, Plan, Study, iter_plan
from explorer.experiments.planning.sessions import CHECKS, PRACTICE
from explorer.files import task_files
from explorer.inputs import AnswersLike, as_answers, as_item_table
from explorer.models.base import Job, without
from explorer.models.item_files import table_call, table_lines
from explorer.models.project_model import Fact, ProjectModel

GUESS, PILOT = "guess", "pilot"


def _number(
    default: float, bounds: tuple[float, float], step: float, label: str, doc: str, **more: Any
) -> Any:
    return param.Number(default, bounds=bounds, step=step, label=label, doc=doc, **more)


class PlanModel(ProjectModel):
    """The model behind the `plan` page.

    Parameters
    ----------
    **values
        The study (`n`, `k`, `budget` in dollars, `wage`, and `target` and `fee` in percent); the `crowd`, with
        `p`, `q` and `random_share` if it is "guess"; the first batch (`design`, `first_share`, `question`); and
        `seed`. `PlanModel.param` lists them with their ranges.

    Attributes
    ----------
    result : Plan
        The forecast. `questions()` is its first batch.
    """

    n = param.Integer(
        500, bounds=(3, MAX_ITEMS), softbounds=(3, 2000), label="Items, n", doc="An items file sets this."
    )
    k = param.Integer(
        3, bounds=(2, MAX_CLUSTERS), softbounds=(2, 30), label="Clusters, K", doc="How many you expect."
    )
    budget = _number(
        500.0,
        (1, 10_000_000),
        50,
        "Budget, $",
        "All that you can still spend, with the fee.",
        softbounds=(50, 5000),
    )
    target = _number(
        10.0,
        (0.1, 50),
        1,
        "Target, % wrong",
        "The share of misplaced items that you can accept.",
        softbounds=(1, 50),
    )
    wage = _number(12.0, (0.5, 1000), 1, "Pay, $ an hour", "What a worker earns.", softbounds=(1, 100))
    fee = _number(
        33.3, (0, 100), 5, "Fee, %", "What the platform adds to the pay; by default Prolific's for academics."
    )
    crowd = param.Selector(
        objects={f"Like the real {name.capitalize()} crowd": name for name in CROWD_PRESETS}
        | {"My guesses": GUESS, "My pilot": PILOT},
        label="Crowd",
        doc="The presets were measured on real crowds. A pilot on your own items is the better guide.",
    )
    p = _number(0.7, (0, 1), 0.01, "Same within a cluster, p", "How often two of a kind are called the same.")
    q = _number(0.25, (0, 1), 0.01, "Same across clusters, q", "How often two others are called the same.")
    random_share = _number(
        0.1, (0, 0.9), 0.01, "Share of random clickers", "The share of workers who do not look."
    )

    view = param.Selector(objects={"Misplaced items": "misplaced", "VI": "vi"}, doc="The score to draw.")
    design = param.Selector(
        objects={"As advised": "advised", "Pairs": "pairs", "Triangles": "triangles"},
        label="Ask about",
        doc="The kind of question in the first batch.",
    )
    first_share = param.Integer(
        50,
        bounds=(1, 100),
        softbounds=(10, 100),
        step=10,
        label="Ask first, %",
        doc="The share of the plan in the first batch. The rest can then be chosen from its answers.",
    )
    question = param.String("", label="Your question (optional)", doc="What workers read above the items.")

    items, features = Fact(), Fact()

    page, with_own_answers = "plan", {"crowd": PILOT}
    reads = ("items", "images", "batches", "features")

    def __init__(self, **values: Any) -> None:
        self._pilots: dict[tuple[Any, ...], Crowd] = {}
        super().__init__(**values)
        if self.items is not None:
            self.n = self.suggested()["n"]

    @property
    def pilot(self) -> Answers | None:
        """The project's answers, which `crowd` calls your pilot."""
        return self.project.answers and self.project.answers.answers

    @property
    def study(self) -> Study:
        """The inputs as `explorer.experiments.plan` takes them."""
        return Study(self.n, self.k, self.budget, self.wage, self.fee / 100, self.target / 100)

    def use_items(self, items: Any) -> None:
        """Plan for your own items. This sets `n`.

        Parameters
        ----------
        items : a list of ids, or what `read_items` takes or gives
            At least three items.
        """
        items = items if isinstance(items, Items) else as_item_table(items)
        if len(items) < 3:
            raise InputError(f"A study needs at least 3 items, and this file has {len(items)}.")
        self.load_items(items)

    def use_pilot(
        self,
        answers: AnswersLike,
        name: str = "The pilot",
        *,
        read_options: dict[str, Any] | None = None,
        new_project: bool | None = None,
    ) -> None:
        """Forecast for the crowd that gave these answers.

        Parameters
        ----------
        answers : Answers
            A small trial. No truth is needed.
        name, read_options, new_project : optional
            As for `AnswersModel.use`. Your items go along into a new project.
        """
        answers = as_answers(answers)
        batch, bring = (
            AnswersBatch(answers, name, read_options or {}),
            [] if self.items is None else ["items"],
        )
        self.load_answers(batch, new_project, bring, n=self.n)

    def suggested(self) -> dict[str, Any]:
        defaults, known = type(self).param, self._known_ids()
        return {
            "crowd": PILOT if self.project.batches else defaults.crowd.default,
            "n": max(len(known), 3) if known else defaults.n.default,
        }

    def inputs(self) -> dict[str, Any]:
        shown_only = ("view", "design", "first_share", "question")
        return without(super().inputs(), *shown_only) | self.facts("items", "batches", "features")

    def ignored(self) -> set[str]:
        guesses = set() if self.crowd == GUESS else {"p", "q", "random_share"}
        return guesses | (set() if self.items is None else {"n"})

    def shareable(self) -> dict[str, Any]:
        return {n: value for n, value in super().shareable().items() if (n, value) != ("crowd", PILOT)}

    def file_lines(self) -> list[str]:
        lines = []
        if self.items is not None:
            lines.append(f"model.use_items({table_call('items', self.items)})  # your file")
        if self.crowd == PILOT:
            lines.append('model.use_pilot(files.read_answers("pilot.csv"))  # your file')
        return lines + table_lines({"features": self.features})

    def job(self) -> Job:
        if self.crowd == PILOT:
            if self.pilot is None:
                raise InputError("There is no pilot yet: upload its answers with the button in the sidebar.")
            return partial(
                iter_plan_from_pilot,
                self.study,
                self.pilot,
                self._ids(),
                self.features,
                self.seed,
                self._pilots,
            )
        guessed = self.crowd == GUESS
        crowd = Crowd.guess(self.p, self.q, self.random_share) if guessed else CROWD_PRESETS[self.crowd]
        study, seed = self.study, self.seed
        return lambda progress: iter_plan(study, crowd, seed=seed, progress=progress)

    def choice(self, plan: Plan) -> Choice:
        """What the steps and the first batch buy.

        Parameters
        ----------
        plan : Plan
            The forecast for the current inputs.

        Returns
        -------
        Choice
            That of the chosen `design`, with its `queries`, `dollars` and `sessions`.
        """
        return plan.choices.get(self.design, plan.choice)

    def first_count(self, plan: Plan) -> int:
        """The number of queries in the first batch."""
        return first_count(plan, self.choice(plan), self.first_share / 100)

    def hosted_study(self, plan: Plan | None = None) -> dict[str, Any]:
        """The plan as a paid study: settings for a `CollectModel`, which also needs the items."""
        choice = self.choice(plan or self.result)
        design, sessions = choice.design, choice.sessions
        people = {
            "people": min(sessions.people, MAX_PARTICIPANTS),
            "quota": sessions.questions,
            "practice": PRACTICE,
            "checks": CHECKS,
        }
        wording = {"question": self.question.strip()} if self.question.strip() else {}
        pay = {"platform": "prolific", "reward": sessions.reward, "minutes": sessions.minutes}
        return {"ask": design, "k": self.k, "title": "Which belong together?"} | people | pay | wording

    def _known_ids(self) -> Sequence[str]:
        items = self.project.items
        return list(self.project.item_ids) if items is None else as_items(items).ids

    def _ids(self) -> list[str]:
        """The project's own, as far as it has any."""
        if not (known := self._known_ids()):
            return [str(number) for number in range(1, self.n + 1)]
        return [*known[: self.n], *(f"new item {number + 1}" for number in range(self.n - len(known)))]

    def questions(self, plan: Plan | None = None) -> pd.DataFrame:
        """The first batch.

        Parameters
        ----------
        plan : Plan, optional
            The forecast for the current inputs; by default `result`.

        Returns
        -------
        DataFrame
            `item_a,item_b[,item_c]`. Without items or a pilot the ids are 1 to n.
        """
        plan = plan or self.result
        if plan.study != self.study:
            raise InputError("The forecast is for earlier settings. Wait for the new one, then download.")
        choice, count = self.choice(plan), self.first_count(plan)
        check_something_to_ask(choice, count)
        return first_queries(self._ids(), count, choice.design, plan.crowd.pilot, self.k, self.seed)

    def task_files(self, platform: str = "table", plan: Plan | None = None) -> dict[str, bytes]:
        """The first batch, ready to post.

        Parameters
        ----------
        platform : {"table", "label-studio"}
        plan : Plan, optional
            The forecast for the current inputs; by default `result`.

        Returns
        -------
        dict
            The content of each file, by its name.
        """
        question = self.question.strip() or None
        items = self.items.to_frame() if isinstance(self.items, Items) else self.items
        return task_files(self.questions(plan), platform, items=items, question=question, seed=self.seed)
