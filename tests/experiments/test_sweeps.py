import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explorer import InputError
from explorer.experiments import Scenario, Trial, summarise_sweep, sweep
from explorer.experiments.figures import FIGURES, against_edges
from explorer.experiments.measures import signal_ratio
from explorer.experiments.sweeps import Sweep, iter_sweep
from explorer.plots.export import curves_image

SMALL = Scenario(n=45, r=0.4)


@pytest.fixture(scope="module")
def table():
    return sweep(SMALL, {"model": ["tbm", "cbm"], "p": np.array([0.6, 0.9])}, repeats=3, seed=4, jobs=1)


def test_a_row_is_the_trial_with_that_seed(table):
    assert len(table) == 2 * 2 * 3 * 3
    row = table.query("model == 'cbm' and p == 0.6 and design == 'T_E' and repeat == 2").squeeze()
    trial = Trial.simulate(replace(SMALL, model="cbm", p=0.6), "T_E", 6).clustered("spectral")
    assert (row.vi, row.ari, row.queries) == (trial.scores.vi, trial.scores.ari, trial.design.count)
    assert math.isnan(row.recovery_error)


def test_tables_grow_from_the_first_result():
    tables = list(iter_sweep(Sweep(SMALL, {"p": [0.9, 0.6]}, designs=["E"], repeats=2), jobs=1))
    assert len(tables[0]) == 1
    assert tables[-1][["p", "repeat"]].to_numpy().tolist() == [[0.9, 0], [0.9, 1], [0.6, 0], [0.6, 1]]


def test_an_undefined_point_does_not_fail_the_sweep():
    found = sweep(replace(SMALL, model="cbm", q=1.0), {"p": [0, 0.5]}, designs=["T_B"], repeats=1, jobs=1)
    assert found.vi.isna().tolist() == [True, False]
    assert "CBM is undefined" in found.problem[0] and found.problem[1] == ""


def test_a_budget_buys_exactly_that_many_edges():
    found = sweep(SMALL, {"n": [31, 47], "budget": [7, 333]}, designs=["E"], repeats=1, jobs=1)
    assert found.queries.tolist() == [7, 333, 7, 333]


def test_recovery_is_exact_on_clean_answers():
    clean = Scenario(n=45, p=1.0, q=0.0)
    found = sweep(clean, {"r": [0.02, 0.9]}, designs=["E"], methods=["recovery"], repeats=1, jobs=1)
    assert found.recovery_error[0] > 0.1
    assert (found.recovery_error[1], found.vi[1]) == (0, 0)


@pytest.mark.parametrize(
    ("vary", "options", "cause"),
    [
        ({}, {}, "at least one"),
        ({"pp": [1]}, {}, "not 'pp'"),
        ({"p": []}, {}, "list of one or more"),
        ({"p": 0.5}, {}, "list of one or more"),
        ({"p": [math.nan]}, {}, "takes numbers"),
        ({"k": [2.5]}, {}, "whole numbers"),
        ({"r": [0.1], "budget": [5]}, {}, "only one"),
        ({"zeta": [0.1]}, {"zeta_follows_p": True}, "follows p"),
        ({"p": [0.5]}, {"methods": ["best"]}, "not 'best'"),
        ({"p": [0.5]}, {"repeats": 10**7}, "the limit"),
    ],
)
def test_bad_sweeps_name_the_cause(vary, options, cause):
    with pytest.raises(InputError, match=cause):
        Sweep(SMALL, vary, **options)


def test_intervals_are_students_clipped_to_the_range(table):
    summary = summarise_sweep(table, "vi")
    for row in summary.itertuples():
        runs = table[(table.model == row.model) & (table.p == row.p) & (table.design == row.design)].vi
        low, high = stats.t.interval(0.95, 2, runs.mean(), runs.sem() + 1e-15)
        assert (row.low, row.high, row.repeats) == pytest.approx((max(low, 0), high, 3), abs=1e-9)
    assert summarise_sweep(table[table.repeat == 0], "vi").low.isna().all()


def test_verdicts_follow_the_metrics_direction():
    scores = {"E": [0.5, 0.6, 0.7], "T_E": [0.9, 0.2, 0.7], "T_B": [0.1, 0.21, 0.3]}
    runs = pd.DataFrame(
        {"p": 0.7, "design": design, "method": "spectral", "repeat": repeat, "vi": value, "ari": value}
        for design, values in scores.items()
        for repeat, value in enumerate(values)
    )
    assert against_edges(runs, "vi").verdict.tolist() == ["no clear difference", "better"]
    assert against_edges(runs, "ari").verdict.tolist() == ["no clear difference", "worse"]


def test_the_figures_have_the_papers_settings():
    at = FIGURES[5].sweep.scenario_at({"model": "one-coin", "r": 0.2, "k": 7})
    assert (at.population.sizes, at.zeta) == ((171,) * 7, 0.3)
    assert FIGURES[4].sweep.scenario_at({"p": 0.55}).zeta == 0.45


def test_signal_ratio():
    assert signal_ratio(Scenario(), "E") == pytest.approx(15154 / 2400)
    for change in ({"outliers": 5}, {"imbalance": 0.5}, {"densities": "dogs3"}, {"k": 1}, {"p": 2}):
        assert math.isnan(signal_ratio(Scenario(**change), "E"))


def test_images_are_labelled_and_split_by_every_varied_setting(table):
    summary = summarise_sweep(table, "vi")
    svg = curves_image(summary, "p", "vi", title="From $5 to $^")
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert all(text in svg.decode() for text in ("Simulated", "TBM", "CBM", "VI (nats", "From $5 to $^"))
    assert curves_image(summary, "model", "vi", format="png").startswith(b"\x89PNG")
    with pytest.raises(InputError, match="not 'q'"):
        curves_image(summary, "q", "vi")
