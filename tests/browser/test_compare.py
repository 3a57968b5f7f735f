import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer.models import CompareModel


@pytest.mark.slow
def test_every_slider_changes_the_plots(visitor):
    page = visitor.open()
    assert page.title() == "Edges or triangles? · Cluster Explorer"
    expect(visitor.slider("ζ")).to_be_disabled()
    last_card = page.locator(".card").last.bounding_box()
    assert last_card["y"] + last_card["height"] <= 768
    expect(visitor.slider("Items, n")).to_be_hidden()
    page.get_by_text("More settings").click()

    for label in (
        "cluster, p",
        "clusters, q",
        "asked, r",
        "Budget",
        "Clusters, K",
        "Items, n",
        "Outliers",
        "Unequal",
        "ζ",
    ):
        if label == "ζ":
            with visitor.recomputing():
                visitor.choose("Answer model", "One-coin")
            expect(visitor.slider("cluster, p")).to_be_disabled()
        before = visitor.picture(), page.locator(".cards").inner_text()
        with visitor.recomputing():
            # One step of inequality rounds to the same cluster sizes.
            visitor.slider(label).press("PageUp" if label == "Unequal" else "ArrowRight")
        assert visitor.picture() != before[0], label
        assert page.locator(".cards").inner_text() != before[1] or label == "Unequal", label


@pytest.mark.slow
def test_budget_and_r_move_each_other(visitor):
    visitor.open("n=100&r=0.2")
    expect(visitor.slider("Budget")).to_have_value("990")
    visitor.slider("Budget").press("End")
    expect(visitor.slider("asked, r")).to_have_value("1")
    visitor.slider("asked, r").press("Home")
    expect(visitor.slider("Budget")).to_have_value("0")
    expect(visitor.headline).to_contain_text("With no budget")


@pytest.mark.slow
def test_the_grid_sets_sizes_and_densities_and_the_link_keeps_them(visitor):
    page = visitor.open("n=90&k=2&r=0.3")
    page.get_by_text("Cluster sizes and P").click()
    for name, value in (("Size of cluster 2", "20"), ("P 1, 2", "0.4")):
        with visitor.recomputing():
            page.get_by_role("spinbutton", name=name).fill(value)
            page.keyboard.press("Enter")
    expect(visitor.slider("cluster, p")).to_be_disabled()
    page.wait_for_url(re.compile("densities="))
    page.reload()
    expect(page.get_by_role("spinbutton", name="P 2, 1")).to_have_value("0.4")
    model = CompareModel(sizes=[45, 20], densities=[[0.7, 0.4], [0.4, 0.7]], r=0.3)
    expect(visitor.headline).to_contain_text(model.result.headline)
    page.get_by_role("button", name="Back to the sliders").click()
    expect(page.get_by_role("spinbutton", name="Size of cluster 2")).to_have_value("45")


def test_a_link_carries_the_state_and_survives_bad_values(visitor):
    page = visitor.open("page=compare&p=7&q=0.3&model=cbm&seed=4")
    expect(visitor.alert).to_contain_text("p=7 was ignored")
    history = page.evaluate("history.length")
    with visitor.recomputing():
        visitor.slider("Clusters, K").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"\?page=compare&seed=4&model=cbm&q=0.3&k=4$"))
    assert page.evaluate("history.length") == history

    expected = CompareModel(q=0.3, model="cbm", seed=4, k=4).result
    page.reload()
    expect(visitor.headline).to_contain_text(expected.headline)
    scores = pd.read_csv(io.BytesIO(visitor.download("Scores of the designs")))
    pd.testing.assert_frame_equal(scores, expected.to_frame())


@pytest.mark.slow
def test_a_drag_ends_on_its_last_value_and_leaves_others_alone(visit):
    dragging, watching = visit(), visit()
    page = dragging.open()
    watching.open()
    unchanged = watching.headline.inner_text()
    box = dragging.slider("cluster, p").bounding_box()
    page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 10, steps=25)
    page.mouse.up()
    p = float(dragging.slider("cluster, p").input_value())
    assert p < 0.6
    expect(dragging.headline).to_contain_text(CompareModel(p=p).result.headline)
    expect(dragging.slider("cluster, p")).to_have_value(str(p))
    assert watching.headline.inner_text() == unchanged


@pytest.mark.slow
def test_hover_order_presets_and_an_impossible_setting(visitor):
    page = visitor.open()
    box = page.locator(".bk-Canvas").first.bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 100, steps=3)
    expect(page.get_by_text(re.compile(r"items \d+ and \d+: (same|different|not asked)"))).to_be_visible()
    page.get_by_text("More settings").click()
    visitor.choose("Item order", "Shuffled")
    expect(page).to_have_url(re.compile("order=shuffled"))
    with visitor.recomputing():
        visitor.choose("Preset", "Dogs3")
    expect(visitor.headline).to_contain_text("of 473")

    page.goto(f"{visitor.url}?n=10&outliers=10")
    expect(visitor.alert).to_contain_text("leave too few")
    with visitor.recomputing():
        visitor.slider("Outliers").press("Home")
    expect(visitor.alert).to_be_hidden()


@pytest.mark.slow
def test_the_menu_fits_a_projector_and_an_old_result_is_dimmed(visitor):
    page = visitor.open("n=10")
    last = page.get_by_role("group", name="Your study").get_by_role("link").last.bounding_box()
    assert last["x"] + last["width"] <= 1366 and last["y"] < 46
    expect(page.locator(".result")).to_have_css("opacity", "1")
    visitor.slider("Outliers").press("End")
    expect(page.locator(".result")).to_have_css("opacity", "0.35")
