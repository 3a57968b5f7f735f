import io
from functools import partial

import numpy as np
import pandas as pd
import pytest

from explorer.core import no_progress
from explorer.crowd import recover
from explorer.models import RecoveryModel
from explorer.pages import RecoveryPage


def words(page):
    return " ".join(card._words.object for card in page._cards)


def test_the_answers_come_first_and_then_each_solve():
    stages = list(RecoveryModel(n=60, triangles="T_E").job()(no_progress))
    assert [list(stage.solved) for stage in stages] == [[], ["E"], ["E", "T_E"]]
    assert ["olving" in stage.headline for stage in stages] == [True, True, False]


def test_the_settings_reach_the_solver_and_errors_are_counted_against_the_truth():
    result = RecoveryModel(n=100, k=2, lam_scale=2, region_scale=0.8).result
    truth = np.kron(np.eye(2), np.ones((50, 50))) - np.eye(100)
    for attempt in result.attempts.values():
        assert (attempt.recovery.lam, attempt.recovery.region) == (0.2, 4000)
        rounded = (attempt.recovery.low_rank > 0.5) * (1 - np.eye(100))
        assert attempt.error == pytest.approx(np.abs(rounded - truth).mean())


def test_the_default_is_as_its_preset_says():
    result = RecoveryModel().result
    assert result["E"].error > 0.05 and result["T_B"].error < 0.01
    assert all(attempt.interval.empty for attempt in result.attempts.values())


@pytest.mark.parametrize("seed", range(3))
def test_recovery_is_exact_inside_the_guarantees(seed):
    result = RecoveryModel(preset="Inside the guarantees", seed=seed).result
    assert all(result.lam in a.interval and a.error == 0 for a in result.attempts.values())


def test_the_way_to_a_setting_does_not_change_its_numbers():
    moved = RecoveryModel(n=90)
    for p in (0.6, 0.9, 0.75):
        moved.p = p
        table = moved.result.to_frame()
    pd.testing.assert_frame_equal(table, RecoveryModel(n=90, p=0.75).result.to_frame(), check_exact=True)


@pytest.mark.parametrize(
    "extreme",
    [
        {"k": 1, "region_scale": 2},
        {"k": 15, "n": 15},
        {"r": 0},
        {"r": 1, "p": 1, "q": 0},
        {"p": 0, "q": 0},
        {"p": 1, "q": 1},
        {"region_scale": 0, "lam_scale": 0.05},
        {"lam_scale": 6, "outliers": 10, "imbalance": 0.9},
        {"model": "one-coin", "zeta": 1},
        {"backend": "cvxpy", "n": 12},
    ],
    ids=str,
)
@pytest.mark.slow
def test_the_page_shows_and_downloads_a_result_at_every_extreme(extreme):
    page = RecoveryPage(**{"n": 30} | extreme)
    assert (page.bar.state, page.bar.problem) == ("ready", "")
    assert "nan" not in words(page) and "inf" not in words(page)
    for chart in (card.chart(page.result) for card in page._cards):
        assert np.isfinite(chart.limits(facet := chart.facets[0])).all()
        assert all(np.isfinite(mark[:2]).all() for mark in (*facet.points, *facet.boxes))
    files = {label: make() for label, (name, make) in page.downloads(page.result).items() if ".csv" in name}
    low_rank = pd.read_csv(io.BytesIO(files["L of T_B"]), index_col="item")
    np.testing.assert_allclose(low_rank, page.result["T_B"].recovery.low_rank, atol=1e-5)


def test_an_unfinished_solve_is_not_called_certified(monkeypatch):
    monkeypatch.setattr("explorer.analysis.recoveries.recover", partial(recover, max_iter=2))
    page = RecoveryPage(n=60)
    assert "not certified" in page.result.headline
    assert "Not certified: E and T_B" in words(page)


def test_the_card_says_where_the_guarantee_fails_or_does_not_apply():
    from explorer.plots.guarantees import guarantee_words

    assert "λ is inside, yet 4.0% is wrong" in guarantee_words(RecoveryModel(r=0.4, lam_scale=0.8).result)
    wrong_region = RecoveryModel(r=0.4, lam_scale=0.8, region_scale=0.5).result
    assert (
        "inside" not in guarantee_words(wrong_region) and not wrong_region.to_frame()["lambda_is_valid"].any()
    )
