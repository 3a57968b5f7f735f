import io

import pandas as pd
from playwright.sync_api import expect

from explorer.datasets import sample_path
from explorer.files import read_features, read_hints
from explorer.perception.methods import perceive


def _open_view(visitor, name):
    with visitor.recomputing():
        visitor.page.get_by_role("button", name=name, exact=True).click()


def _type_seeds(visitor, name, words, items=None):
    if items:
        visitor.page.get_by_label("Chosen items").fill(items)
    visitor.page.get_by_label("Group name").fill(name)
    visitor.page.get_by_label("Your words").fill(words)
    with visitor.recomputing():
        visitor.page.get_by_role("button", name="Add seeds").click()


def test_seeds_picked_on_the_map_and_dragged_in_figure_1_go_into_the_link(visitor):
    page = visitor.open("page=perception")
    expect(visitor.headline).to_contain_text("with F = ")
    expect(page.locator(".seed:is(img, [role=img])")).to_have_count(6)

    _open_view(visitor, "Pick seeds")
    _type_seeds(visitor, "typed", "round", "d001, d002")
    box = page.locator(".bk-Canvas").first.bounding_box()
    for step, (x, y) in enumerate([(0.2, 0.2), (0.55, 0.2), (0.55, 0.55), (0.2, 0.55)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if step == 0:
            page.mouse.down()
    page.mouse.up()
    expect(page.get_by_label("Chosen items")).not_to_have_value("")
    _type_seeds(visitor, "lassoed", "straight")
    expect(visitor.headline).to_contain_text("in 2 groups for you")
    page.wait_for_url("**lassoed**")

    _open_view(visitor, "Figure 1: drag seeds")
    twin = page.get_by_role("button", name="Seed 1,").last
    before = twin.get_attribute("style")
    seed = page.get_by_role("button", name="Seed 1,").first
    box = seed.bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] - 110, box["y"] + 40, steps=3)
    # The same seed in the last panel follows by way of the server, before the button is let go.
    expect(twin).not_to_have_attribute("style", before)
    page.mouse.up()
    page.wait_for_url("**dragged=**")
    dragged = page.url
    for _ in range(4):
        seed.press("ArrowRight")
    expect(page).not_to_have_url(dragged)

    _open_view(visitor, "Pick seeds")
    expect(page.locator(".bk-Canvas").first).to_be_visible()
    expect(page.locator("h3", has_text="lassoed")).to_be_visible()


def test_files_come_in_any_order_stay_text_and_a_bad_one_changes_nothing(visitor, tmp_path):
    page = visitor.open("page=perception")
    name, seeds, texts = "<img src=x onerror=window.ran=1>", tmp_path / "seeds.csv", tmp_path / "texts.csv"
    table = pd.read_csv(sample_path("perception-seeds.csv")).replace({"soup": name, "sweet": name})
    table.to_csv(seeds, index=False)
    texts.write_text(sample_path("perception-texts.csv").read_text().replace("Red lentils", name))
    visitor.upload("Seeds or constraints", seeds)
    expect(visitor.alert).to_contain_text("Now upload the features")
    page.mouse.move(700, 20)  # the last button's help covers the next one
    visitor.upload("Features", texts)
    expect(page.get_by_text("seeds were held out in turn")).to_be_visible()
    expect(page.locator("h3", has_text=name)).to_be_visible()
    expect(page.locator(".text", has_text=name).first).to_be_visible()

    (tmp_path / "other.csv").write_text("group,item\na,nobody\n")
    visitor.upload("Seeds or constraints", tmp_path / "other.csv")
    expect(visitor.alert).to_contain_text("'nobody'")
    downloaded = pd.read_csv(io.BytesIO(visitor.download("Memberships")), keep_default_na=False)
    expected = perceive(read_features(texts), read_hints(seeds)).to_frame()
    assert downloaded.to_numpy().tolist() == expected.to_numpy().tolist()
    assert visitor.download("Template: truth") == sample_path("perception-truth.csv").read_bytes()

    with visitor.recomputing():
        visitor.upload("Truth (optional)", sample_path("perception-truth.csv"))
    _open_view(visitor, "Comparison")
    expect(page.locator("td.f", has_text=".")).to_have_count(16)
    _open_view(visitor, "Words")
    expect(page.locator("h3", has_text="broth")).to_be_visible()
    assert page.evaluate("window.ran") is None


def test_another_encoding_makes_the_seeds_fit_the_features(visitor, tmp_path):
    page = visitor.open("page=perception")
    texts, seeds = tmp_path / "texts.csv", tmp_path / "seeds.csv"
    texts.write_text("item,text\nборщ,горячий суп\nщи,суп\nторт,сладкий крем\nэклер,крем\n", encoding="utf-8")
    seeds.write_text("group,item\nсупы,борщ\nдесерты,торт\n", encoding="cp1251")
    with visitor.recomputing():
        visitor.upload("Features", texts)
    visitor.upload("Seeds or constraints", seeds)
    expect(visitor.alert).to_contain_text("without features")
    with visitor.recomputing():
        visitor.choose("Encoding of seeds.csv", "Cyrillic")
    expect(page.locator("h3", has_text="десерты")).to_be_visible()
    expect(visitor.alert).to_be_hidden()
    assert "десерты,эклер" in visitor.download("Memberships").decode("utf-8-sig")
    page.get_by_role("button", name="Forget my files").click()
    expect(page.get_by_label("Encoding of seeds.csv")).to_have_count(0)
