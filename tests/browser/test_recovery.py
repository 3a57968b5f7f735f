import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.models import RecoveryModel


@pytest.mark.slow
def test_sliders_move_both_rows_and_the_link_repeats_the_numbers(visitor):
    page = visitor.open("page=recovery")
    assert page.title() == "Convex recovery · Cluster Explorer"
    guarantees = page.locator(".card").first
    expect(guarantees).to_contain_text(re.compile("Empty.*Empty.*asymptotic"))
    box = guarantees.bounding_box()
    assert box["y"] + box["height"] <= 768

    for label in ("Penalty", "Cluster area", "cluster, p"):
        before = visitor.picture(0), visitor.picture(1)
        with visitor.recomputing():
            visitor.slider(label).press("ArrowRight")
        assert visitor.picture(0) != before[0] and visitor.picture(1) != before[1], label
    expect(guarantees).to_contain_text("It does not apply")

    expected = RecoveryModel(lam_scale=1.05, region_scale=1.05, p=0.81).result
    expect(visitor.headline).to_contain_text(expected.headline)
    expect(page).to_have_url(re.compile("p=0.81"))
    page.reload()
    expect(visitor.headline).to_contain_text(expected.headline)
    figures = pd.read_csv(io.BytesIO(visitor.download("Figures of the designs")))
    pd.testing.assert_frame_equal(figures, expected.to_frame(), check_dtype=False, atol=1e-4)


@pytest.mark.slow
def test_the_guarantees_hover_and_a_solver_that_refuses(visitor):
    page = visitor.open("page=recovery")
    with visitor.recomputing():
        visitor.choose("Preset", "Inside the guarantees")
    expect(visitor.headline).to_contain_text("every entry right")
    expect(page.locator(".card").first).to_contain_text(
        re.compile("condition 4.2.*inside.*Theorem 1.*inside")
    )

    box = page.locator(".bk-Canvas").first.bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 30, steps=3)
    expect(page.get_by_text(re.compile(r"items \d+ and \d+: (1\.00|0\.9\d)"))).to_be_visible()

    visitor.choose("Solver", "cvxpy")
    expect(visitor.alert).to_contain_text("cvxpy")
    expect(visitor.headline).not_to_contain_text("Solving")
    with visitor.recomputing():
        visitor.choose("Solver", "ADMM")
    expect(visitor.alert).to_be_hidden()


@pytest.mark.slow
def test_the_guarantees_fit_a_projector_in_present(visitor):
    page = visitor.open("page=recovery&present=1")
    expect(page.get_by_text("The conditions are asymptotic")).to_be_in_viewport(ratio=1)
