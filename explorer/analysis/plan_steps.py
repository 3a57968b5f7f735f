"""The steps around a forecast: a pilot before it, and the first batch after it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from explorer.core import Progress, progress_between
from explorer.crowd import first_batch, next_queries
from explorer.data.answers import Answers
from explorer.data.features import Features
from explorer.experiments.planning import Crowd, Plan, Study, iter_plan
from explorer.experiments.planning.plans import SIZES
from explorer.experiments.planning.sessions import Sessions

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


def first_step(
    plan: Plan, design: str, percent: float, pilot: Answers | None = None
) -> tuple[str, int, float]:
    """The design, queries and dollars of a batch that is `percent` of the plan, but shows every item.

    The answers of a `pilot` on the plan's items come off the plan, but not off the share of items that it never showed.
    """
    choice, n = plan.choices.get(design, plan.choice), plan.study.n
    wanted = max(math.ceil(choice.queries * percent / 100), math.ceil(n / choice.size))
    left = min(choice.queries, math.comb(n, choice.size))
    if pilot is not None:
        left = max(left - len(pilot), math.ceil(left * (pilot.times_shown[:n] == 0).mean()))
    count = min(wanted, left, MOST_FIRST_QUERIES)
    return choice.design, count, choice.dollars * count / max(choice.queries, 1)


def own_answers(pilot: Answers | None, ids: Sequence[str]) -> Answers | None:
    """The pilot's answers about these items, if it has any."""
    if pilot is None:
        return None
    listed = pilot.with_items(ids)
    own = listed.take((listed.queries < len(ids)).all(axis=1))
    return own.only_asked().with_items(ids) if len(own) else None


def first_queries(
    ids: Sequence[str], count: int, design: str, pilot: Answers | None, k: int, seed: int
) -> pd.DataFrame:
    """After a pilot on these items, only new queries, chosen by its answers."""
    if (own := own_answers(pilot, ids)) is None:
        return first_batch(ids, count, SIZES[design], seed)
    return next_queries(own, count, k, SIZES[design], seed=seed).to_frame()


def sessions_for(plan: Plan, design: str, queries: int) -> Sessions:
    study = plan.study
    return Sessions.of(queries, plan.crowd.seconds(SIZES[design]), study.wage, study.fee, study.budget)
