"""Items, money and a crowd in; a forecast and the first questions out."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
import param

from explorer.core import MAX_ITEMS, InputError, Progress, progress_between
from explorer.crowd import Answers, first_batch
from explorer.crowd.methods import MAX_CLUSTERS
from explorer.experiments.planning import CROWD_PRESETS, Crowd, Plan, Study, iter_plan
from explorer.experiments.planning.plans import SIZES
from explorer.files import task_files
from explorer.models.base import Job, Model

GUESS, PILOT = "guess", "pilot"
MOST_FIRST_QUERIES = 1_000_000


def _number(default: float, bounds: tuple[float, float], step: float, label: str, doc: str) -> Any:
    return param.Number(default, bounds=bounds, step=step, label=label, doc=doc)


class PlanModel(Model):
    """The model behind the `plan` page; `result` is a Plan, and `questions` its first batch."""

    n = param.Integer(500, bounds=(3, MAX_ITEMS), label="Items, n", doc="An items file sets this.")
    items = param.DataFrame(None, allow_None=True, doc="Your items by id, as `read_items` gives them.")
    k = param.Integer(3, bounds=(2, MAX_CLUSTERS), label="Clusters, K", doc="How many you expect.")
    budget = _number(500.0, (1, 10_000_000), 50, "Budget, $", "All that you can spend, with the fee.")
    target = _number(
        10.0, (0.1, 50), 1, "Target, % wrong", "The share of misplaced items that you can accept."
    )
    wage = _number(12.0, (0.5, 1000), 1, "Pay, $ an hour", "What a worker earns.")
    fee = _number(20.0, (0, 100), 5, "Fee, %", "What the platform adds to the pay.")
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
    pilot = param.ClassSelector(class_=Answers, doc="The answers that `crowd` calls your pilot.")

    view = param.Selector(objects={"Misplaced items": "misplaced", "VI": "vi"})
    design = param.Selector(
        objects={"As advised": "advised", "Pairs": "pairs", "Triangles": "triangles"},
        label="Ask about",
        doc="The kind of question in the first batch.",
    )
    first_share = param.Integer(
        50,
        bounds=(1, 100),
        step=10,
        label="Ask first, %",
        doc="The share of the plan in the first batch. The rest can then be chosen from its answers.",
    )
    question = param.String("", label="Your question (optional)", doc="What workers read above the items.")

    view_options = ("items", "view", "design", "first_share", "question")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._pilots: dict[tuple[Any, ...], Crowd] = {}

    @property
    def study(self) -> Study:
        return Study(self.n, self.k, self.budget, self.wage, self.fee / 100, self.target / 100)

    def use_items(self, items: pd.DataFrame) -> None:
        if len(items) < 3:
            raise InputError(f"A study needs at least 3 items, and this file has {len(items)}.")
        self.param.update(items=items, n=len(items))

    def use_pilot(self, answers: Answers) -> None:
        self.param.update(pilot=answers, crowd=PILOT)

    def ignored(self) -> set[str]:
        guesses = set() if self.crowd == GUESS else {"p", "q", "random_share"}
        return guesses | (set() if self.items is None else {"n"})

    def shareable(self) -> dict[str, Any]:
        return {n: value for n, value in super().shareable().items() if (n, value) != ("crowd", PILOT)}

    def file_lines(self) -> list[str]:
        items = ['model.use_items(files.read_items("items.csv"))  # your file'] * (self.items is not None)
        return items + ['model.use_pilot(files.read_answers("pilot.csv"))  # your file'] * (
            self.crowd == PILOT
        )

    def job(self) -> Job:
        if self.crowd == PILOT:
            if self.pilot is None:
                raise InputError("There is no pilot yet: upload its answers with the button in the sidebar.")
            return partial(_from_pilot, self.study, self.pilot, self.seed, self._pilots)
        guessed = self.crowd == GUESS
        crowd = Crowd.guess(self.p, self.q, self.random_share) if guessed else CROWD_PRESETS[self.crowd]
        study, seed = self.study, self.seed
        return lambda progress: iter_plan(study, crowd, seed=seed, progress=progress)

    def first_step(self, plan: Plan) -> tuple[str, int, float]:
        """The first batch's design, queries and dollars. Against the advice, the plan is the whole budget."""
        design, queries, dollars = plan.choice.design, plan.choice.queries, plan.choice.dollars
        if self.design not in ("advised", design):
            row = plan.at_budget.set_index("design").loc[self.design]
            design, queries, dollars = self.design, int(row["queries"]), float(row["dollars"])
        wanted = max(math.ceil(queries * self.first_share / 100), math.ceil(self.n / SIZES[design]))
        count = min(wanted, queries, math.comb(self.n, SIZES[design]), MOST_FIRST_QUERIES)
        return design, count, dollars * count / max(queries, 1)

    def questions(self, plan: Plan | None = None) -> pd.DataFrame:
        """The first batch, as `item_a,item_b[,item_c]`. Without an items file the ids are 1 to n."""
        plan = plan or self.result
        if plan.study != self.study:
            raise InputError("The forecast is for earlier settings. Wait for the new one, then download.")
        design, count, _ = self.first_step(plan)
        if count == 0:
            raise InputError("This budget does not pay for a single question.")
        ids = range(1, self.n + 1) if self.items is None else self.items.index
        return first_batch(list(map(str, ids)), count, SIZES[design], self.seed)

    def task_files(self, platform: str = "table", plan: Plan | None = None) -> dict[str, bytes]:
        """The first batch as files for "table", "mturk" or "label-studio", by name."""
        question = self.question.strip() or None
        return task_files(self.questions(plan), platform, items=self.items, question=question, seed=self.seed)

    @param.depends("items", watch=True, on_init=True)
    def _count_items(self) -> None:
        if self.items is not None:
            self.n = len(self.items)


def _from_pilot(
    study: Study, pilot: Answers, seed: int, known: dict[tuple[Any, ...], Crowd], progress: Progress
) -> Iterator[Plan]:
    """`known` keeps the last fit, so that another budget does not fit the pilot again."""
    key = (pilot, study.k, seed)
    if (crowd := known.get(key)) is None:
        crowd = Crowd.from_pilot(pilot, study.k, seed=seed, progress=progress_between(progress, 0, 0.3))
        known.clear()
        known[key] = crowd
    yield from iter_plan(study, crowd, seed=seed, progress=progress_between(progress, 0.3, 1))
