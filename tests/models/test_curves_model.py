import io
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from explorer import InputError
from explorer.analysis.limits import detectability_limits
from explorer.analysis.winners import SYMBOLS, verdict, winners
from explorer.experiments import Scenario
from explorer.experiments.figures import FIGURES
from explorer.experiments.measures import signal_ratio
from explorer.experiments.sweeps import Sweep
from explorer.models import CompareModel, CurvesModel
from explorer.pages import CurvesPage
from explorer.pages.url import apply_query, to_query
from explorer.plots import curves, phase_diagram
from explorer.server.runner import Update

SMALL = {"n": 45, "r": 0.5, "points": 2, "repeats": 2}


def runs(points, ari=0.5):
    rows = [
        (p, d, vi, ari) for p, designs in points.items() for d, values in designs.items() for vi in values
    ]
    return pd.DataFrame(rows, columns=["p", "design", "vi", "ari"])


def test_winners_agree_with_scipys_welch_test():
    rng = np.random.default_rng(0)
    points = {p: {"E": rng.normal(5, 1, 4), "T_B": rng.normal(rng.uniform(1, 9), 2, 6)} for p in range(60)}
    tests = [ttest_ind(point["E"], point["T_B"], equal_var=False) for point in points.values()]
    expected = ["tie" if t.pvalue > 0.05 else "E" if t.statistic < 0 else "T_B" for t in tests]
    assert winners(runs(points), ["p"])["winner"].tolist() == expected
    assert set(expected) == {"tie", "E", "T_B"}


def test_the_headline_names_wins_and_losses_but_not_ties_or_chance():
    gaps = {0.1: -1, 0.2: 0.001, 0.3: 1, 0.4: 1}
    points = {p: {"E": [1, 1], "T_B": [1 - gap] * 2} for p, gap in gaps.items()}
    assert verdict(runs(points), ["p"], "vi").endswith("win at p = 0.3–0.4 and lose at p = 0.1.")
    assert set(winners(runs(points, ari=0.0), ["p"])["winner"]) == {"all fail"}
    assert (
        winners(runs({0.1: {"E": [1, 1], "T_E": [0, 0], "T_B": [0, 0]}}), ["p"])["winner"][0] == "T_E = T_B"
    )


def test_the_headline_counts_failures_apart_from_ties():
    win, tie = {"E": [1, 1], "T_B": [0, 0]}, {"E": [1, 1], "T_B": [1, 1]}
    failing = runs({0.1: tie, 0.2: win}, ari=0.0)
    table = pd.concat([failing, runs({0.3: tie, 0.4: win})]).assign(r=0.1)
    assert verdict(table, ["p", "r"], "vi").endswith(
        "win at 1 of 4 points, lose at 0 and tie at 1; both fail at 2."
    )
    assert verdict(table, ["p"], "vi").endswith("win at p = 0.4 and lose nowhere; both fail at p = 0.1–0.2.")
    assert verdict(failing, ["p"], "vi").endswith("triangles and edges both fail at every point.")


def test_a_cancelled_sweep_downloads_as_partial_unless_it_is_of_earlier_settings(monkeypatch):
    page, sent = CurvesPage(**SMALL), {}
    monkeypatch.setattr(page, "_send", sent.__setitem__)
    page.bar.state = "busy"
    page.bar.receive({"action": "cancel"})
    page.bar.receive({"action": "download", "label": "Every run"})
    assert not sent and "Not saved" in page.bar.problem

    page._on_update(Update(replace(page.result, table=page.result.table[:5]), fresh=True))
    page.bar.receive({"action": "cancel"})
    for label in ("Every run", "Figure as SVG"):
        page.bar.receive({"action": "download", "label": label})
    table = pd.read_csv(io.BytesIO(sent["simulated-sweep-partial.csv"]))
    assert table["partial"].tolist() == ["5 of 12 simulations"] * 5
    assert b"Partial: 5 of 12 simulations" in sent["simulated-sweep-partial.svg"]


@pytest.mark.parametrize("vary", [{"p": (0.3, 0.9)}, {"p": (0.3, 0.9), "r": (0.02, 0.2)}])
def test_limits_lie_where_the_signal_ratio_is_one(vary):
    sweep = Sweep(Scenario(r=0.1), vary, designs=["E"])
    (limit,) = detectability_limits(sweep)
    for point in zip(*[limit.x, limit.y][: len(vary)], strict=True):
        assert signal_ratio(sweep.scenario_at(dict(zip(vary, point, strict=True))), "E") == pytest.approx(
            1, abs=0.05
        )


def test_a_point_is_what_compare_gives():
    table = CurvesModel(**SMALL, seed=3).result.table.query("p == 0.3 and design == 'T_B' and repeat == 0")
    assert table["vi"].item() == pytest.approx(
        CompareModel(n=45, r=0.5, p=0.3, seed=3).result["T_B"].scores.vi
    )


@pytest.mark.parametrize("preset", CurvesModel.presets)
def test_presets_survive_in_a_link(preset):
    model, copy = CurvesModel(preset=preset), CurvesModel()
    assert apply_query(copy, dict(parse_qsl(to_query("curves", model)))) == []
    assert (model.preset, copy.preset, copy.sweep) == (preset, preset, model.sweep)
    if preset.startswith("Figure"):
        assert model.sweep == FIGURES[int(preset.split()[1])].sweep


@pytest.mark.slow
def test_choosing_an_axis_never_leads_to_a_dead_end():
    model, rng = CurvesModel(), np.random.default_rng(0)
    for name in rng.choice(["x", "y", "model", "view"], 1000):
        choices = ["curves", "phase"] if name == "view" else list(model.param[name].objects)
        choice = choices[rng.integers(len(choices))]
        setattr(model, name, choice)
        assert list(model.sweep.vary) == model.axes


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"p_from": 0.9}, "two different ends"),
        ({"methods": []}, "one method"),
        ({"densities": "dogs3"}, "no effect"),
    ],
)
def test_impossible_sweeps_say_why(inputs, cause):
    with pytest.raises(InputError, match=cause):
        CurvesModel(**inputs).job()


@pytest.mark.slow
def test_every_axis_and_measure_is_drawn():
    page = CurvesPage(**SMALL, budget_from=200, budget_to=900)
    for name, value in [*(("x", x) for x in SYMBOLS), ("metric", "ari"), ("metric", "recovery_error")]:
        setattr(page.model, name, value)
        assert (page.bar.state, page.bar.problem) == ("ready", ""), value
        assert page.result.summary["mean"].notna().all()


@pytest.mark.slow
def test_the_phase_diagram_downloads_and_draws_in_a_notebook():
    page = CurvesPage(**SMALL, view="phase")
    files = {label: make() for label, (_, make) in page.downloads(page.result).items()}
    assert len(pd.read_csv(io.BytesIO(files["Winners"]))) == 4
    assert b"<svg" in files["Figure as SVG"] and files["Figure as PNG"].startswith(b"\x89PNG")

    import holoviews as hv

    heatmap, panels = phase_diagram(page.result.table, "p", "r"), curves(page.result.table, "p")
    assert len(panels) == 2 and len(heatmap.HeatMap.I) == 4
    assert hv.render(heatmap).xaxis[0].axis_label.endswith(", p") and hv.render(panels).children


@pytest.mark.parametrize("number", FIGURES)
def test_reset_gives_a_figure_the_paper_s_settings_in_one_step(number):
    preset = f"Figure {number} of the paper"
    model = CurvesModel(preset=preset, repeats=2, seed=7, p=0.55)
    revision = model._revision
    model.reset()
    assert (model.preset, model.sweep, model._revision) == (preset, FIGURES[number].sweep, revision + 1)
    model.reset()
    assert (model.preset, model._revision) == (preset, revision + 1)
