"""The steps around a forecast: a pilot before it, and the first batch after it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from explorer.collect.records import MAX_PARTICIPANTS, MAX_STUDY_ITEMS
from explorer.core import InputError, Progress, counted, progress_between
from explorer.crowd import first_batch, next_queries
from explorer.data.answers import Answers
from explorer.data.features import Features
from explorer.experiments.planning import Choice, Crowd, Plan, Study, iter_plan
from explorer.experiments.planning.plans import SIZES

MOST_FIRST_QUERIES = 1_000_000


def iter_plan_from_pilot(
    study: Study,
    pilot: Answers,
    ids: Sequence[str],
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
    crowd = for_items(crowd, ids)
    yield from iter_plan(study, crowd, seed=seed, progress=progress_between(progress, 0.3, 1))


def for_items(crowd: Crowd, ids: Sequence[str]) -> Crowd:
    """The same crowd, but only its answers about these items count as bought."""
    return replace(crowd, pilot=own_answers(crowd.pilot, ids))


def first_count(plan: Plan, choice: Choice, share: float) -> int:
    """The queries in a batch that is this share of the choice, but shows every item and repeats no query."""
    n, pilot = plan.study.n, plan.crowd.pilot
    wanted = max(math.ceil(round(choice.queries * share, 6)), math.ceil(n / choice.size))
    asked = (
        set() if pilot is None else set(map(frozenset, pilot.queries[pilot.sizes == choice.size].tolist()))
    )
    return min(wanted, choice.queries, math.comb(n, choice.size) - len(asked), MOST_FIRST_QUERIES)


def check_something_to_ask(choice: Choice, count: int) -> None:
    if count:
        return
    if choice.queries:
        why = f"The pilot has asked about all {choice.design}. Give its questions to more people."
    elif choice.reaches_target:
        why = "The target needs no more answers."
    else:
        why = "This budget does not pay for one person."
    raise InputError(f"The first batch would have no query. {why}")


def hiring(choice: Choice) -> str:
    sessions = choice.sessions
    people = "1 person, with" if sessions.people == 1 else f"{sessions.people:,} people, each with"
    return f"{people} {counted(sessions.questions, choice.design[:-1])} in {sessions.minutes} minutes"


def hosting_limits(plan: Plan, choice: Choice) -> Iterator[str]:
    """Where one hosted study cannot carry out the choice."""
    if plan.study.n > MAX_STUDY_ITEMS:
        yield f"A hosted study takes at most {MAX_STUDY_ITEMS:,} items, so post these questions as tasks."
    elif (studies := math.ceil(choice.sessions.people / MAX_PARTICIPANTS)) > 1:
        yield f"A hosted study takes at most {MAX_PARTICIPANTS:,} people, so this takes {studies:,} studies."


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
