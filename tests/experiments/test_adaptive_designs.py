import numpy as np
import pytest

from explorer.analysis.sweep_curves import is_quick
from explorer.crowd.sampling import is_repeat
from explorer.experiments import Scenario, sweep
from explorer.experiments.adaptive import ADAPTIVE, simulate_design
from explorer.experiments.sweeps import Sweep
from explorer.models import CurvesModel
from explorer.pages import CurvesPage


@pytest.mark.parametrize(("design", "twin"), ADAPTIVE.items())
def test_an_adaptive_design_costs_as_much_as_its_twin_and_shares_its_first_half(design, twin):
    scenario = Scenario(n=45, p=0.85, q=0.1, r=0.4)
    chosen, random = (simulate_design(scenario, name, seed=2).answers for name in (design, twin))
    half = len(random) // 2
    assert len(chosen) == len(random) and not is_repeat(chosen.queries).any()
    np.testing.assert_array_equal(chosen.queries[:half], random.queries[:half])
    np.testing.assert_array_equal(chosen.groups[:half], random.groups[:half])
    assert (chosen.queries[-half:] != random.queries[-half:]).any(axis=1).mean() > 0.9


def test_the_smallest_and_largest_budgets_are_spent_exactly():
    table = sweep(Scenario(n=8), {"budget": [0, 1, 3, 28]}, designs=["E", "E_A"], repeats=1, jobs=1)
    queries = table.pivot(index="budget", columns="design", values="queries")
    np.testing.assert_array_equal(queries["E_A"], queries["E"])


def test_adaptive_and_likelihood_sweeps_count_as_slower():
    assert is_quick(CurvesModel().sweep)
    assert not is_quick(CurvesModel(methods=["likelihood"]).sweep)
    assert not is_quick(CurvesModel(designs=["T_A"]).sweep)
    assert not set(Sweep(Scenario(), {"p": [0.7]}).designs) & set(ADAPTIVE)


def test_curves_compare_adaptive_with_random():
    page = CurvesPage(n=24, r=0.5, points=2, repeats=2, p_from=0.8, designs=["T_B", "T_A"])
    assert "adaptive triangles" in page.result.headline and page.result.summary["mean"].notna().all()
    assert b"{A}$ adaptive triangles" in page.downloads(page.result)["Figure as SVG"][1]()
