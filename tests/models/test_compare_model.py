import math

import numpy as np
import pytest

from explorer import InputError
from explorer.models import CompareModel
from explorer.models.scenario import CUSTOM


def test_budget_and_r_are_one_quantity():
    model = CompareModel(n=100, r=0.2)
    assert model.budget == 990
    for budget in (0, 1, 777, 4950):
        model.budget = budget
        assert (model.budget, model.r) == (budget, budget / 4950)
        assert model.scenario.designs["E"].count == budget
    model.n = 200
    assert (model.r, model.budget) == (1, math.comb(200, 2))
    assert CompareModel(n=100, budget=495).r == 0.1


def test_one_change_is_one_revision_and_view_options_are_none():
    model = CompareModel(n=60)
    result, revision = model.result, model._revision
    model.order = "shuffled"
    assert model.result is result
    model.budget = 500
    assert model._revision == revision + 1
    assert model.result["E"].design.count == 500


@pytest.mark.parametrize("preset", CompareModel.presets)
def test_presets_apply_whatever_came_before(preset):
    model = CompareModel(q=0.4, outliers=10, seed=3)
    assert model.preset == CUSTOM
    model.preset = preset
    assert model.inputs() == CompareModel(seed=3, **CompareModel.presets[preset]).inputs()
    assert model.preset == preset
    assert model.budget == model.scenario.designs["E"].count
    model.q = 0.01
    assert model.preset == CUSTOM


def test_a_small_move_of_p_changes_few_cells():
    model = CompareModel()
    before = model.result
    model.p = 0.71
    for design in ("E", "T_E", "T_B"):
        one, other = (result[design].adjacency.to_numpy(-1) for result in (before, model.result))
        assert 0 < np.sum(one != other) < 0.04 * np.sum(one >= 0)


def test_bad_inputs_are_named():
    with pytest.raises(TypeError, match="no input called pp"):
        CompareModel(pp=1)
    with pytest.raises(InputError, match="too few"):
        CompareModel(n=10, k=12).result  # noqa: B018
