import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.models import CurvesModel


@pytest.mark.slow
def test_curves_follow_a_slider_and_download(visitor):
    page = visitor.open("page=curves&n=150&r=0.3&points=3&repeats=2")
    assert page.title() == "Where do triangles win? · Cluster Explorer"
    expect(visitor.slider("cluster, p")).to_be_disabled()
    box = page.locator(".bk-Canvas").first.bounding_box()
    assert box["height"] > 350 and box["y"] + box["height"] <= 768

    before = visitor.picture()
    with visitor.recomputing():
        visitor.slider("clusters, q").press("ArrowRight")
    assert visitor.picture() != before
    expected = CurvesModel(n=150, r=0.3, q=0.26, points=3, repeats=2).result
    expect(visitor.headline).to_contain_text(expected.headline)
    table = pd.read_csv(io.BytesIO(visitor.download("Every run")))
    pd.testing.assert_series_equal(table["vi"], expected.table["vi"], atol=1e-4)
    assert b"<svg" in visitor.download("Figure as SVG")

    with visitor.recomputing():
        visitor.choose("Show", "Phase diagram")
    expect(page.locator(".legend")).to_contain_text("detectability limit of E")
    expect(visitor.slider("asked, r")).to_be_disabled()
    expect(page).to_have_url(re.compile("view=phase"))


@pytest.mark.slow
def test_a_long_figure_leaves_room_for_others_and_keeps_its_points_when_cancelled(visit):
    patient, other = visit(), visit()
    page = patient.page
    page.goto(f"{patient.url}?page=curves&view=figure5&repeats=50")
    expect(page.locator(".bk-Canvas")).to_have_count(6)
    other.open("page=curves&n=90&points=2&repeats=2")
    expect(other.page.locator(".notes")).to_contain_text("12 of 12 simulations")

    page.get_by_role("button", name="Cancel").click()
    expect(patient.alert).to_contain_text("Cancelled")
    expect(page.get_by_text("old or incomplete")).to_be_visible()
    expect(page.locator(".bk-Canvas")).to_have_count(6)
    page.locator("summary", has_text="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Every run").click()
    assert download.value.suggested_filename == "simulated-sweep-partial.csv"
    table = pd.read_csv(download.value.path())
    assert set(table["partial"]) == {f"{len(table):,} of 9,900 simulations"}
    expect(page.get_by_role("row", name="Equal clusters, K")).to_contain_text("2 to 12")
    expect(page.get_by_role("slider")).to_have_count(0)
