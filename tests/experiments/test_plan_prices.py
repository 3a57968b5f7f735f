"""A plan's headline and its steps name one price, in the library, on the page and from the command."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.cli import main
from explorer.crowd import Answers, sample_queries
from explorer.datasets import sample_path
from explorer.experiments import CROWD_PRESETS, Crowd, Study, plan
from explorer.experiments.planning.plans import Forecast
from explorer.experiments.planning.sessions import FEES, Pricing
from explorer.files import read_answers
from explorer.models import CollectModel, PlanModel
from explorer.plots.plan import steps_card


def named_price(verdict):
    price = re.search(r"(?:cheapest way to .*? is|which takes) [\d,]+ \w+ for \$([\d,]+(?:\.\d\d)?)", verdict)
    return price and float(price[1].replace(",", ""))


def pilot_of(items, size, count):
    queries = sample_queries(items, size, count, 0).astype(str).tolist()
    return Answers.from_groupings(queries, ["l" * size] * count)


def test_sessions_are_the_best_that_a_search_of_all_finds():
    rng = np.random.default_rng(0)
    people, questions = (each.ravel() for each in np.mgrid[1:400, 1:200])
    for _ in range(40):
        seconds, wage, fee, budget = rng.uniform([3, 8, 0, 1], [40, 30, 0.5, 100])
        distinct = rng.choice([3, 45, 10**6])
        minutes = np.ceil((60 + (3 + 2 + questions) * seconds) / 60)
        pay = (people * np.ceil(100 * wage * minutes / 60) / 100).round(2)
        totals, queries = (pay + (pay * fee).round(2)).round(2), people * questions
        allowed = (minutes <= 10) & (questions <= distinct) & ((people >= 10) | (questions <= 20))
        pricing, wanted = Pricing(seconds, wage, fee, distinct), int(rng.integers(1, 1000))
        assert pricing.within(budget).queries == queries[allowed & (totals <= budget)].max(initial=0)
        sessions = pricing.cheapest(wanted)
        assert sessions.total == totals[allowed & (queries >= wanted)].min() and sessions.queries >= wanted
        assert (
            pricing.within(sessions.total).queries >= wanted > pricing.within(sessions.total - 0.005).queries
        )


@pytest.mark.parametrize("seed", [*range(2), *(pytest.param(s, marks=pytest.mark.slow) for s in range(2, 5))])
def test_the_named_price_buys_the_target_and_a_shortfall_is_told(seed):
    rng = np.random.default_rng(seed)
    n, k = int(rng.choice([8, 60, 500, 3000])), int(rng.integers(2, 5))
    wage, fee = round(rng.uniform(6, 25), 2), float(rng.choice([0, 0.2, *FEES.values()]))
    study = Study(n, k, round(10 ** rng.uniform(0, 3.5), 2), wage, fee, rng.uniform(0.1, 0.2))
    crowd = [*CROWD_PRESETS.values(), Crowd.guess(0.85, 0.1)][seed % 3]
    crowd = replace(crowd, pair_seconds=rng.uniform(2, 10), triangle_seconds=rng.uniform(5, 25))
    first = plan(study, crowd)
    price = named_price(first.verdict)
    exact, short = (plan(replace(study, budget=budget), crowd) for budget in (price, price - 0.01))
    assert exact.choice.reaches_target and exact.choice.dollars == price and not short.choice.reaches_target

    for result in (first, exact, short):
        assert named_price(result.verdict) == price
        assert ("cannot be expected" in result.verdict) != result.choice.reaches_target
        for design, choice in result.choices.items():
            hosted = PlanModel(design=design).hosted_study(result)
            people, quota = choice.sessions.people, hosted["quota"]
            assert hosted["people"] == min(people, 2000) and quota <= math.comb(n, choice.size)
            assert people * hosted["reward"] * (1 + fee) <= result.study.budget + 0.005
            work = (quota + hosted["practice"] + hosted["checks"]) * crowd.seconds(choice.size)
            assert not people or 60 + work <= 60 * hosted["minutes"] <= 3600 * hosted["reward"] / wage + 1e-6
            misplaced = Forecast(crowd, n, k, choice.size).at(people * quota).misplaced
            steps = steps_card(result, choice, "", True)
            assert ("misses your target" in steps) == (misplaced > study.target) != choice.reaches_target
            assert hosted["checks"] >= 2 and (people <= 2000 or "A hosted study takes at most" in steps)


def test_220_dollars_fall_short_and_the_plan_says_so():
    model = PlanModel(budget=220)
    assert model.result.verdict.startswith("This budget cannot be expected to reach 10% misplaced")
    assert named_price(model.result.verdict) == 250.60  # 94 people at $2, and a third on top
    study = CollectModel(**model.hosted_study())
    assert (study.people, study.quota, study.reward) == (82, 73, 2)


@pytest.mark.slow
def test_a_pilot_comes_off_the_price_as_far_as_it_covers_the_items():
    study, crowd = Study(100, 3, 500, fee=0), CROWD_PRESETS["dogs3"]

    def triangles(pilot):
        return plan(study, replace(crowd, pilot=pilot)).choices["triangles"]

    whole = triangles(None).queries
    assert triangles(pilot_of(100, 3, 600)).queries == pytest.approx(whole - 600, abs=25)
    assert triangles(pilot_of(20, 3, 600)).queries == pytest.approx(0.8 * whole, abs=25)
    assert whole - 550 < triangles(pilot_of(100, 2, 600)).queries < whole - 200
    enough = plan(study, replace(crowd, pilot=pilot_of(100, 3, whole)))
    assert enough.verdict.startswith("No more answers") and enough.choice.dollars == 0
    assert enough.plot() is not None
    with pytest.raises(InputError, match="needs no more answers"):
        PlanModel(n=100, fee=0).questions(enough)


@pytest.mark.slow
@pytest.mark.parametrize("own_items", [0, 60])
def test_page_command_and_library_agree_after_a_pilot(own_items, tmp_path, capsys):
    file = sample_path("triangles.csv")
    pilot, model = read_answers(file), PlanModel(k=4, n=300, budget=40)
    items = ["--n", "300"]
    if own_items:
        ids = [*pilot.items[-own_items:], *(f"new{number}" for number in range(240))]
        pd.DataFrame({"item": ids}).to_csv(tmp_path / "items.csv", index=False)
        items = [str(tmp_path / "items.csv"), "--tasks", str(tmp_path / "tasks")]
        model.use_items(ids)
    model.use_pilot(pilot, new_project=False)
    with pytest.raises(SystemExit, match="0"):
        main(["plan", *items, "--k", "4", "--budget", "40", "--pilot", str(file)])
    said, choice = capsys.readouterr().err, model.result.choice
    assert model.result.verdict in said and str(choice.sessions) in said
    if own_items:
        assert f"Wrote {len(model.questions()):,} {choice.design}" in said
    else:
        assert plan(model.study, Crowd.from_pilot(pilot, 4)).verdict == model.result.verdict
