import re
from dataclasses import replace

import numpy as np
import pytest

from explorer import InputError
from explorer.crowd import AnswerModel, Answers, cluster, sample_queries
from explorer.crowd.population import Population
from explorer.crowd.workers import simulate_crowd
from explorer.experiments import CROWD_PRESETS, Crowd, Study, plan
from explorer.experiments.planning import iter_plan
from explorer.experiments.planning.evolution import Behaviour
from explorer.experiments.planning.plans import Forecast
from explorer.files import read_answers, read_truth
from explorer.metrics import score


def simulated(n, k, size, count, p=0.8, q=0.15, seed=0):
    truth = np.random.default_rng(seed).permutation(Population.of(n, k).labels())
    queries = sample_queries(n, size, count, seed)
    return simulate_crowd(truth, queries, AnswerModel("cbm", p, q), random_share=0.1, seed=seed), truth


@pytest.mark.parametrize("k", [2, 3, 7])
def test_a_pair_is_worth_its_hellinger_distance(k):
    p, q = 0.7, 0.25
    distance = 1 - np.sqrt(p * q) - np.sqrt((1 - p) * (1 - q))
    assert Behaviour.of(2, p, q, 0).worth(k) == pytest.approx(4 * 2 / k * distance)


def test_a_triangles_worth_agrees_with_a_sum_over_all_partners():
    k, model = 5, AnswerModel("cbm", 0.7, 0.25)
    partners = np.indices((k, k)).reshape(2, -1).T
    one, other = (model.answer_probabilities(np.insert(partners, 0, own, axis=1)) for own in (0, 1))
    expected = 4 * (1 - np.sqrt(one * other).sum(axis=1).mean())
    assert Behaviour.of(3, 0.7, 0.25, 0).worth(k) == pytest.approx(expected)


@pytest.mark.parametrize(("size", "count"), [(2, 2400), (3, 900)])
def test_the_forecast_is_close_to_what_clustering_achieves(size, count):
    runs = [simulated(300, 3, size, count, seed=seed) for seed in range(4)]
    actual = np.mean([score(truth, cluster(answers, 3).labels).misplaced / 300 for answers, truth in runs])
    outcome = Forecast(Crowd.guess(0.8, 0.15, ideal=True), 300, 3, size).at(count)
    assert 0.02 < actual == pytest.approx(outcome.misplaced, abs=0.04)


@pytest.mark.parametrize(("n", "k", "budget"), [(3, 2, 0.01), (500, 3, 500), (10**6, 5000, 1e9)])
def test_tables_are_ordered_and_fall_with_money(n, k, budget):
    (result,) = iter_plan(Study(n, k, budget), CROWD_PRESETS["birds5"])
    table = result.table
    assert table.notna().all().all() and table.dollars.max() > budget >= result.choice.dollars
    assert list(result.at_budget.design) == ["pairs", "triangles"]
    for name in ("misplaced", "vi"):
        assert (table[f"{name}_low"] <= table[name]).all() and (table[name] <= table[f"{name}_high"]).all()
    assert (table.groupby("design").misplaced.diff().dropna() <= 1e-9).all()


def test_the_choice_is_the_cheapest_and_priced_by_time():
    crowd = Crowd.guess(0.8, 0.15, pair_seconds=6, triangle_seconds=9, ideal=True)
    result = plan(Study(500, 3, 500, wage=10, fee=0.2), crowd)
    choice = result.choice
    assert choice.reaches_target and choice.design == "triangles"
    # Ten minutes cost $1.67 and the fee. They hold one of reading, 5 questions that don't count, and 55 that do.
    assert result.study.price(9) == pytest.approx(1.67 * 1.2 / 55)
    assert choice.dollars == pytest.approx(choice.queries * 1.67 * 1.2 / 55, abs=1.67 * 1.2)
    assert (result.table[result.table.dollars < 0.99 * choice.dollars].misplaced > 0.05).all()
    assert plan(result.study, replace(crowd, triangle_seconds=60)).choice.design == "pairs"


@pytest.mark.slow
def test_the_verdict_tells_a_small_budget_from_a_weak_crowd():
    assert plan(Study(500, 3, 20), Crowd.guess(0.8, 0.15, ideal=True)).verdict.startswith(
        "This budget cannot"
    )
    for crowd in (CROWD_PRESETS["dogs3"], Crowd.guess(0.5, 0.5, ideal=True), Crowd.guess(0.9, 0.1, 1)):
        result = plan(Study(500, 3, 1e5, target=0.01), crowd)
        assert "at any price" in result.verdict and not result.choice.reaches_target


@pytest.mark.parametrize(("size", "k"), [(2, 3), (3, 3), (3, 2)])
def test_a_pilot_on_few_items_measures_the_crowd(size, k):
    answers, _ = simulated(90, k, size, 2000)
    crowd = Crowd.from_pilot(answers, k)
    assert crowd.informative and crowd.varied < Crowd.guess(0.8, 0.15).varied  # these items are alike
    assert (crowd.p, crowd.q) == pytest.approx((0.8, 0.15), abs=0.06)
    assert crowd.seconds(size) == pytest.approx(answers.seconds.mean())
    assert crowd.doubts[size - 2] < crowd.doubts[3 - size]


def test_a_small_pilot_gets_no_figure_and_advice_that_works():
    crowd = Crowd.from_pilot(simulated(500, 3, 3, 300, 0.69, 0.22)[0], 3)
    result = plan(Study(500, 3, 5000), crowd)
    assert not crowd.informative and not result.choice.reaches_target
    assert "too little structure" in result.verdict
    assert (result.at_budget.misplaced_high - result.at_budget.misplaced_low > 0.5).all()
    advice = re.search(r"about ([\d,]+) triangles on (\d+) items", result.notes[0].replace(",", ""))
    assert Crowd.from_pilot(simulated(int(advice[2]), 3, 3, int(advice[1]), 0.69, 0.22)[0], 3).informative


@pytest.mark.parametrize("marks", ["ll", "lm"])
def test_a_pilot_of_one_answer_is_uninformative(marks):
    assert not Crowd.from_pilot(Answers.from_groupings([("a", "b")], [marks]), 3).informative


@pytest.mark.parametrize(
    "make",
    [
        lambda: Study(500, 500, 10),
        lambda: Study(500, 3, float("nan")),
        lambda: Study(500, 3, 10, fee=20),
        lambda: Study(500, 3, 10, target=5),
        lambda: Crowd.guess(0.2, 0.7),
        lambda: Crowd.guess(0.7, 0.2, pair_seconds=0),
    ],
)
def test_bad_input_is_refused(make):
    with pytest.raises(InputError):
        make()


@pytest.mark.slow
def test_a_real_pilot_forecasts_the_whole_study(real_data):
    folder = real_data / "crowd" / "birds5-drag-triangles"
    answers = read_answers(folder / "answers.csv")
    crowd = Crowd.from_pilot(answers.take(answers.workers < 100), 6)
    outcome = Forecast(crowd, answers.n_items, 6, 3).at(len(answers))
    actual = cluster(answers, 6).score(read_truth(folder / "truth.csv")).misplaced / answers.n_items
    assert outcome.misplaced == pytest.approx(actual, abs=0.05)
    assert Crowd.from_pilot(answers, 6).varied > 0.95
