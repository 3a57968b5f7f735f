"""The steps around a forecast: a pilot before it, and the first batch after it."""

import math
from collections.abc import Iterator
from typing import Any

from explorer.core import Progress, progress_between
from explorer.data.answers import Answers
from explorer.data.features import Features
from explorer.experiments.planning import Crowd, Plan, Study, iter_plan
from explorer.experiments.planning.plans import SIZES

MOST_FIRST_QUERIES = 1_000_000


def iter_plan_from_pilot(
    study: Study,
    pilot: Answers,
    features: Features | None,
    seed: int,
    known: dict[tuple[Any, ...], Crowd],
    progress: Progress,
) -> Iterator[Plan]:
    """`known` keeps the last fit, so that another budget does not fit the pilot again."""
    key = (pilot, features, study.k, seed)
    if (crowd := known.get(key)) is None:
        crowd = Crowd.from_pilot(
            pilot, study.k, seed=seed, progress=progress_between(progress, 0, 0.3), features=features
        )
        known.clear()
        known[key] = crowd
    yield from iter_plan(study, crowd, seed=seed, progress=progress_between(progress, 0.3, 1))


def first_step(plan: Plan, design: str, percent: int) -> tuple[str, int, float]:
    """The design, queries and dollars of a batch that is `percent` of the plan, but shows every item."""
    n, queries, dollars = plan.study.n, plan.choice.queries, plan.choice.dollars
    if design in ("advised", plan.choice.design):
        design = plan.choice.design
    else:
        row = plan.at_budget.set_index("design").to_dict("index")[design]
        queries, dollars = int(row["queries"]), float(row["dollars"])
    wanted = max(math.ceil(queries * percent / 100), math.ceil(n / SIZES[design]))
    count = min(wanted, queries, math.comb(n, SIZES[design]), MOST_FIRST_QUERIES)
    return design, count, dollars * count / max(queries, 1)
